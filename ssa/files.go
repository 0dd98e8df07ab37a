package ssa

import "strings"

// FileAndFunction makes an entry of Module.Files for a program whose panics name their function as
// well as their file. The name thus follows a position through inlining, at no cost to other programs.
func FileAndFunction(file, function string) string { return file + "\x00" + function }

// FileName returns the name of the file that a Position's File stands for.
func (m *Module) FileName(index int32) string {
	name, _, _ := strings.Cut(m.Files[index], "\x00")
	return name
}
