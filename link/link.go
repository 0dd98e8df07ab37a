// Package link turns relocatable objects into a static executable, or into one larger object.
//
// The linker defines these symbols if a program refers to them and no object defines them:
// `__NAME_start` and `__NAME_end` for the bounds of text, rodata, data, bss and init_array;
// `__start_NAME` and `__stop_NAME` for a section whose name is a C identifier; and the traditional
// `__executable_start`, `_etext`, `_edata` and `_end`.
package link

import (
	"debug/elf"
	"fmt"
	"io"

	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// Executable links objects into a static ELF executable, with only what the plan's entry reaches.
// It does not change them. Errors about symbols are joined values of *UndefinedError and *DuplicateError,
// and firmware that is too large is an *OverflowError.
func Executable(files []*obj.File, plan *platform.Plan) ([]byte, error) {
	return Link(Request{Objects: files, Image: plan.Image(), Memory: MemoryOf(plan)})
}

// Request is everything that a link can be given.
type Request struct {
	Objects []*obj.File

	// Members are the objects of archives. One is linked only if it defines a symbol that is needed,
	// whatever their order; if several do, the first.
	Members []*obj.File

	Image  platform.Image // from Plan.Image
	Memory *Memory        // from MemoryOf; nil unless it is firmware
	Map    io.Writer      // if not nil, receives the address and origin of every section and symbol
	Strip  bool           // leave out the symbols and the debug information
	// CompressDebug compresses the debug sections with zstd.
	CompressDebug bool

	Footprint *Footprint // may be nil
}

// Link is Executable with every choice open: archives, a map, and what becomes of symbols and debug information.
func Link(request Request) ([]byte, error) {
	l := &linker{Request: request, machine: reloc.ForMachine(elf.Machine(request.Image.ELFMachine))}
	if page := l.Image.PageBytes; l.machine == nil || l.Memory == nil && (page == 0 || page&(page-1) != 0 || l.Image.BaseAddress%page != 0) {
		return nil, fmt.Errorf("cannot link for %v with pages of %d bytes from %#x", elf.Machine(l.Image.ELFMachine), page, l.Image.BaseAddress)
	}
	for _, step := range []func() error{l.load, l.markLive, l.assignOutputs, l.layOut, l.fillOutputs, l.writeMap} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return l.write()
}

type linker struct {
	Request
	machine *reloc.Machine
	symbolTable

	entry    *symbol
	outputs  []*output // in the order of addresses, once laid out
	byName   map[outputKey]*output
	segments []elf.ProgHeader
	marks    marks
	table    chunk     // the global offset table
	slots    []*symbol // its contents
}

// An input is an object that takes part in the link.
type input struct {
	*obj.File
	chunks  []chunk   // by section
	symbols []*symbol // by index; those that are not local are shared between inputs
}

// A chunk is a section of an input, or one that the linker makes.
type chunk struct {
	*obj.Section
	input     *input // nil if it is the linker's
	live      bool
	discarded bool // in favour of another group with the same signature

	output  *output
	offset  uint64 // in the output
	veneers *veneerPool

	// The pieces of a section of mergeable constants lie in another chunk, which all such share.
	mergedInto *chunk
	pieces     []piece
}

func (c *chunk) address() uint64 { return c.output.address + c.offset }

// describe names the code or data at an offset, for messages.
func (c *chunk) describe(offset uint64) Reference {
	reference := Reference{File: c.input.Name, Name: c.Name}
	for i := range c.input.Symbols {
		s := &c.input.Symbols[i]
		if s.Section >= 0 && &c.input.chunks[s.Section] == c && (s.Type == elf.STT_FUNC || s.Type == elf.STT_OBJECT) &&
			offset+1 >= s.Value && offset < s.Value+s.Size {
			reference.Name = s.Name
			break
		}
	}
	return reference
}
