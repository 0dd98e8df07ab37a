// Package paniccode gives meaning to the numbers that small firmware prints in place of a panic's text.
//
// The code of a failed check is FirstCheck plus the return address of the call that reported it, so
// it costs no instruction. Lower codes are the vectors of interrupts that have no handler. The table
// lies in a section of the ELF file that is not loaded.
package paniccode

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Section is the name of the section. For each object it holds a table, and then the address of each of its checks.
const Section = ".secc.panics"

const version = 2

// StackOverflow is the code for running out of stack. It is a vector that no processor takes.
const StackOverflow = 1

const (
	// FirstCheck keeps the codes of checks apart from vectors, where code starts at address 0.
	FirstCheck = 0x10000
	// AddressBytes is the size of an address in the section.
	AddressBytes = 4

	longestCall = 8 // bytes
)

// Check is a place where a program can panic.
type Check struct {
	Reason       uint8
	File         string
	Line, Column int32
}

// Table is the meaning of the codes of one object.
type Table struct {
	Version int
	Checks  []Check
	Vectors []string
}

// Bytes returns the table's part of the section, which its addresses must follow.
func (t Table) Bytes() ([]byte, error) {
	t.Version = version
	return json.Marshal(t)
}

// Parse reads a code as firmware prints it, with or without its `0x`.
func Parse(text string) (code uint32, ok bool) {
	value, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(text), "0x"), 16, 32)
	return uint32(value), err == nil
}

// Explain returns the line that a build with text would have printed, less any message.
func Explain(image []byte, code uint32) (string, error) {
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return "", errors.New("it is not an ELF file")
	}
	section := file.Section(Section)
	if section == nil {
		return "", errors.New("it has no panic codes; only firmware in the `size` profile prints them")
	}
	rest, err := section.Data()
	for err == nil && len(rest) > 0 {
		var table Table
		decoder := json.NewDecoder(bytes.NewReader(rest))
		err = decoder.Decode(&table)
		rest = rest[decoder.InputOffset():]
		if err != nil || table.Version != version || len(rest) < AddressBytes*len(table.Checks) {
			return "", errors.New("its panic codes are damaged, or from another version of secc")
		}
		if line := table.explain(code, rest); line != "" {
			return line, nil
		}
		rest = rest[AddressBytes*len(table.Checks):]
	}
	return "", cmp.Or(err, fmt.Errorf("it has no panic with the code %#08x; the firmware may be another build", code))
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

func (t *Table) explain(code uint32, addresses []byte) string {
	switch {
	case code == StackOverflow:
		return "panic: stack overflow\n"
	case uint64(code) < uint64(len(t.Vectors)) && t.Vectors[code] != "":
		return fmt.Sprintf("panic: unhandled interrupt %s\n", t.Vectors[code])
	case code >= firstLineVector && code < maxVectors:
		return fmt.Sprintf("panic: unhandled interrupt %d\n", code-firstLineVector)
	}
	line, nearest := "", uint32(longestCall)
	for i, check := range t.Checks {
		// The distance is one less than the length of the call.
		address := binary.LittleEndian.Uint32(addresses[AddressBytes*i:])
		if distance := code - FirstCheck - address - 1; distance < nearest {
			line, nearest = check.line(), distance
		}
	}
	return line
}

func (c Check) line() string {
	reason := strconv.Itoa(int(c.Reason))
	if int(c.Reason) < len(reasons) && reasons[c.Reason] != "" {
		reason = reasons[c.Reason]
	}
	return fmt.Sprintf("panic: panic.%s at %s:%d:%d\n", reason, c.File, c.Line, c.Column)
}
