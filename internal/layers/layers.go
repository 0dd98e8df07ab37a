// Package layers picks the files of the run time that a plan uses.
//
// They lie in <layer>/<import path>/*.sec. A module is the union of its folders in the layers
// that a plan lists, but a file replaces those of its name in the more general layers. A layer's
// assembly files lie in the layer's own folder.
package layers

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/secc-lang/secc/runtime"
)

// File is a source file of the run time. Its Name is its path from the run time's root.
type File struct{ Name, Text string }

// Sources returns the files of a library module, by layer and then by name; none if there is no such module.
func Sources(importPath string, layers []string) []File {
	return collect(layers, "/"+importPath, ".sec")
}

// Assembly returns the assembly files of the layers, by layer and then by name. A line
// `.include "PATH"` is replaced by that file of the run time.
func Assembly(layers []string) []File {
	files := collect(layers, "", ".s")
	for i := range files {
		files[i].Text = withIncludes(files[i].Text)
	}
	return files
}

// withIncludes leaves a line that names no file for the assembler to refuse.
func withIncludes(text string) string {
	var whole strings.Builder
	for line := range strings.Lines(text) {
		if name, ok := strings.CutPrefix(line, ".include "); ok {
			if included, err := fs.ReadFile(runtime.Files(), strings.Trim(name, "\"\n")); err == nil {
				line = string(included)
			}
		}
		whole.WriteString(line)
	}
	return whole.String()
}

func collect(layers []string, folder, extension string) []File {
	var files []File
	for _, layer := range layers {
		// A layer need not have the folder, and a path that is not clean names none.
		entries, _ := fs.ReadDir(runtime.Files(), layer+folder)
		for _, entry := range entries {
			name := layer + folder + "/" + entry.Name()
			if path.Ext(name) != extension {
				continue
			}
			if text, err := fs.ReadFile(runtime.Files(), name); err == nil {
				files = slices.DeleteFunc(files, func(general File) bool { return path.Base(general.Name) == entry.Name() })
				files = append(files, File{Name: name, Text: string(text)})
			}
		}
	}
	return files
}
