// Package svd turns a vendor's CMSIS-SVD file into a device file and Sec modules.
//
// The XML becomes a tree of elements (tree.go), in which `derivedFrom` is followed (derive.go). The
// tree becomes flat lists of registers (chip.go, fields.go), from which the device file (device.go)
// and the modules (modules.go, source.go) are written. The package touches no file.
package svd

import (
	"fmt"
	"io"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
)

// The limits, all far above what real files need.
const (
	maxBytes       = 128 << 20 // after decompression
	maxElements    = 4_000_000
	maxNesting     = 32
	maxDerivation  = 64 // links in a chain of `derivedFrom`
	maxDim         = 65_536
	maxItems       = 1_000_000 // peripherals, registers, fields and values, with arrays expanded
	bytesPerItem   = 200       // of text
	maxNameBytes   = 128
	maxDescription = 2_000 // bytes; the rest is cut off
	maxWarnings    = 100
)

// Memory is a range of addresses. One of size 0 is absent.
type Memory struct{ Base, Size uint64 }

// Options give what an SVD file lacks.
type Options struct {
	Name, CPU  string // "" for the file's
	Flash, RAM Memory
	Like       *platform.Device // gives whatever the rest leaves open; may be nil
}

// File is a file of a module, by its path from the folder of the device's modules.
type File struct{ Path, Text string }

// Result is an imported device.
type Result struct {
	Name       string // of the device
	Module     string // the name of the module whose folder holds the others
	DeviceFile string
	Files      []File

	Peripherals, Registers, Interrupts int
	HasConsole                         bool
	Example                            Example
}

// Example names one register, to show how all are used. It is zero if none can be read.
type Example struct{ Module, Binding string }

// Import reads an SVD file, which may be compressed with gzip. The name is the one that
// diagnostics show. The result is nil if there are errors.
func Import(name string, input io.Reader, options Options, problems *config.Problems) *Result {
	r := &reader{problems: problems, warned: map[flaw]bool{}}
	root := r.parse(name, input)
	if root == nil {
		return nil
	}
	defer r.countUnshown()
	d := r.newDevice(root, options)
	if r.failed {
		return nil
	}
	if d.place(r.readPeripherals(root)); r.failed {
		return nil
	}
	result := &Result{
		Name: d.name, Module: moduleName(d.name), DeviceFile: d.text(), HasConsole: d.like.Console != nil,
		Peripherals: len(d.peripherals), Interrupts: len(d.interrupts),
	}
	for _, p := range d.peripherals {
		result.Registers += len(p.registers)
	}
	d.writeModules(result)
	return result
}

// reader holds the state of one import.
type reader struct {
	file     *source.File
	problems *config.Problems
	failed   bool
	items    int
	warned   map[flaw]bool
	notice   string // the comment before the root element, where vendors put their licence

	descendants map[descendant]*element
}

// flaw identifies a warning, as arrays and derived items meet one element many times.
type flaw struct {
	at     *element
	format string
}

func (r *reader) placeOf(e *element) config.Place {
	if e == nil {
		return config.Place{}
	}
	return config.Place{File: r.file, Start: e.start, End: e.end}
}

func (r *reader) errorf(id diag.ID, at *element, format string, args ...any) *config.Problem {
	r.failed = true
	return r.problems.Errorf(id, r.placeOf(at), format, args...)
}

// exceed reports a limit, unless the import has failed already.
func (r *reader) exceed(at *element, format string, args ...any) {
	if !r.failed {
		r.errorf(diag.SVDLimit, at, format, args...)
	}
}

// spend counts items against their limit, and reports whether to go on.
func (r *reader) spend(at *element, count int) bool {
	if r.items += count; r.items > maxItems {
		r.exceed(at, "the file expands to more than %d registers, fields and values", maxItems)
	}
	return !r.failed
}

// weight returns how many further items the text of one counts for. It bounds the size of the output.
func weight(e *element, name string) int {
	return (len(e.value("description")) + 4*len(name)) / bytesPerItem
}

func (r *reader) warnf(at *element, format string, args ...any) {
	if key := (flaw{at, format}); !r.warned[key] && !r.failed {
		if r.warned[key] = true; len(r.warned) <= maxWarnings {
			r.problems.Warningf(diag.FlawedSVD, r.placeOf(at), format, args...)
		}
	}
}

// omit warns that an item is left out. The reason follows the item's name.
func (r *reader) omit(item *element, reason string, args ...any) {
	r.warnf(item, "%s is left out: "+reason, append([]any{item}, args...)...)
}

func (r *reader) countUnshown() {
	if more := len(r.warned) - maxWarnings; more > 0 {
		r.problems.Warningf(diag.FlawedSVD, config.Place{}, "%d more flaws are not shown", more)
	}
}

// quoted returns text from the file as a message shows it.
func quoted(text string) string { return fmt.Sprintf("`%.60s`", text) }
