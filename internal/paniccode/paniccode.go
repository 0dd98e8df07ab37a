// Package paniccode gives meaning to the numbers that small firmware prints in place of a panic's text.
//
// The high bits of a code choose a Group, counting from 1, and the low bits hold the low bits of
// the line and of the column. Group 0 is the vectors of interrupts that have no handler. The table
// lies in a section of the ELF file that is not loaded.
package paniccode

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Section is the name of the section. It holds one table for each object.
const Section = ".secc.panics"

const version = 1

// StackOverflow is the code for running out of stack. It is a vector that no processor takes.
const StackOverflow = 1

// Group is the checks that fail for one reason in one part of a file.
type Group struct {
	Reason       uint8
	File         string
	Line, Column int32 // their high bits
}

// Table is the meaning of the codes of one object.
type Table struct {
	Version      int
	PositionBits int // how many bits lie below the group's number
	ColumnBits   int // how many of those hold the column
	Groups       []Group
	Vectors      []string
}

// Add returns the first code of a new group, unless the codes have run out.
func (t *Table) Add(group Group) (first uint32, ok bool) {
	code := uint64(len(t.Groups)+1) << t.PositionBits
	if code>>32 != 0 {
		return 0, false
	}
	t.Groups = append(t.Groups, group)
	return uint32(code), true
}

// Bytes returns the table's part of the section.
func (t Table) Bytes() ([]byte, error) {
	t.Version = version
	return json.Marshal(t)
}

// Parse reads a code as firmware prints it, with or without its `0x`.
func Parse(text string) (code uint32, ok bool) {
	value, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(text), "0x"), 16, 32)
	return uint32(value), err == nil
}

// Explain returns the line that a build with text would have printed, less any message. If
// several objects have the code, it has a line for each.
func Explain(image []byte, code uint32) (string, error) {
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return "", errors.New("it is not an ELF file")
	}
	section := file.Section(Section)
	if section == nil {
		return "", errors.New("it has no panic codes; only firmware in the `size` profile prints them")
	}
	var lines string
	for decoder := json.NewDecoder(section.Open()); ; {
		var table Table
		err := decoder.Decode(&table)
		switch {
		case err == io.EOF && lines == "":
			return "", fmt.Errorf("it has no panic with the code %#08x; the firmware may be another build", code)
		case err == io.EOF:
			return lines, nil
		case err != nil || table.Version != version || table.ColumnBits < 0 || table.PositionBits < table.ColumnBits || table.PositionBits > 31:
			return "", errors.New("its panic codes are damaged, or from another version of secc")
		}
		if line := table.explain(code); !strings.Contains(lines, line) {
			lines += line
		}
	}
}

// reasons are the names of Sec's reasons, as the library's `_ReasonName` has them.
var reasons = [...]string{
	1: "arithmetic-overflow", 2: "division-by-zero", 3: "invalid-shift", 4: "bounds", 5: "contract", 6: "assertion-failed",
	7: "unreachable-reached", 8: "explicit", 10: "foreign-abort", 11: "string-materialization", 13: "out-of-memory",
}

const (
	firstLineVector = 16
	maxVectors      = firstLineVector + 1024
)

func (t *Table) explain(code uint32) string {
	switch number, position := uint64(code>>t.PositionBits), int32(code&(1<<t.PositionBits-1)); {
	case code == StackOverflow:
		return "panic: stack overflow\n"
	case uint64(code) < uint64(len(t.Vectors)) && t.Vectors[code] != "":
		return fmt.Sprintf("panic: unhandled interrupt %s\n", t.Vectors[code])
	case code >= firstLineVector && code < maxVectors:
		return fmt.Sprintf("panic: unhandled interrupt %d\n", code-firstLineVector)
	case number > 0 && number <= uint64(len(t.Groups)):
		group := t.Groups[number-1]
		reason := strconv.Itoa(int(group.Reason))
		if int(group.Reason) < len(reasons) {
			reason = reasons[group.Reason]
		}
		return fmt.Sprintf("panic: panic.%s at %s:%d:%d\n", reason, group.File, group.Line+position>>t.ColumnBits, group.Column+position&(1<<t.ColumnBits-1))
	}
	return ""
}
