package asm

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"

	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// Platform is the part of a *platform.Plan that assembling text needs.
type Platform interface {
	OS() string
	Has(platform.Feature) bool
	Image() platform.Image
}

// Dialect describes the assembly text of one instruction set.
type Dialect struct {
	// NewParser returns a parser for one template or one function.
	NewParser func() Parser

	Class                elf.Class
	InstructionAlignment int
	FunctionAlignment    int
	FunctionTag          uint64 // added to the value of a function's symbol
	AddressRelocation    uint32 // for a symbol in a data directive of the size of an address
	Padding              Padding
}

// Parser assembles the instructions of one instruction set.
type Parser interface {
	// Instruction appends a statement to c.Buffer. It also gets `.inst` and its variants.
	Instruction(c *Context, s Statement) error

	// Boundary is called before a label or a directive and at the end. It fails if the parser is
	// in the middle of something, such as an IT block.
	Boundary() error
}

// Trait is a set of things that an instruction does and an inline template may not, or not always.
type Trait uint8

// The traits.
const (
	Returns         Trait = 1 << iota // from a function or an exception
	Calls                             // directly or not
	JumpsIndirectly                   // through a register
	ChangesStack                      // writes the stack pointer
	Privileged
)

// Context is what a Parser assembles into, and asks about labels, symbols and permissions.
type Context struct {
	Buffer   *Buffer
	Platform Platform
	Compact  bool // after `.compact` in a file: an instruction may get a shorter encoding than it names

	dialect  *Dialect
	parser   Parser
	template *Template      // nil in a file
	file     *fileAssembler // nil in a template

	where      location
	backward   map[string]Label
	forward    map[string]int // into references
	references []forwardReference
	fixups     []fixupLocation
	dataBytes  int // since the last alignment
}

type forwardReference struct {
	label Label
	name  string
	where location
}

// Allow fails if an instruction with these traits may not be used here.
func (c *Context) Allow(traits Trait) error {
	if c.file != nil && c.file.callerLost == 0 && traits&(Calls|ChangesStack) != 0 {
		c.file.callerLost = c.Buffer.Mark()
	}
	t := c.template
	switch {
	case traits&Privileged != 0 && c.Platform.OS() != "baremetal":
		return errors.New("this instruction is privileged, and the target is hosted")
	case t == nil:
		return nil
	case traits&Returns != 0:
		return errors.New("inline assembly cannot return")
	case traits&Calls != 0:
		return errors.New("inline assembly cannot make a call")
	case traits&JumpsIndirectly != 0 && !t.NoReturn:
		return errors.New("a jump through a register needs the option `noReturn`")
	case traits&ChangesStack != 0 && !t.NoReturn && t.StackBytes == 0:
		return errors.New("changing the stack pointer needs the option `stack(N)`")
	}
	return nil
}

// Require fails if the processor lacks a feature. Every processor has the feature "".
func (c *Context) Require(feature platform.Feature) error {
	if feature != "" && !c.Platform.Has(feature) {
		return fmt.Errorf("this instruction needs the feature `%s`, which the selected processor lacks", feature)
	}
	return nil
}

// Label returns the label that an operand such as `2b` or `2f` refers to.
func (c *Context) Label(operand string) (Label, error) {
	if !IsLabel(operand) {
		return 0, fmt.Errorf("expected a label such as `1b` or `1f`, found `%s`", operand)
	}
	name := labelName(operand[:len(operand)-1])
	if operand[len(operand)-1] == 'b' {
		if label, ok := c.backward[name]; ok {
			return label, nil
		}
		return 0, fmt.Errorf("there is no label `%s:` before this statement", name)
	}
	index, ok := c.forward[name]
	if !ok {
		index = len(c.references)
		c.forward[name] = index
		c.references = append(c.references, forwardReference{c.Buffer.NewLabel(), name, c.where})
	}
	return c.references[index].label, nil
}

// Symbol returns the symbol with a name, for Buffer.Relocate. It fails in an inline template.
func (c *Context) Symbol(name string) (obj.SymbolIndex, error) {
	switch {
	case !IsSymbol(name):
		return 0, fmt.Errorf("`%s` is not a valid operand", name)
	case c.file == nil:
		return 0, fmt.Errorf("`%s` is not a register, and inline assembly cannot name a symbol", name)
	}
	return c.file.symbol(name), nil
}

// Address is Symbol for `name`, `name + bytes` or `name - bytes`.
func (c *Context) Address(operand string) (symbol obj.SymbolIndex, addend int64, err error) {
	name, rest := cutAddend(operand)
	if symbol, err = c.Symbol(name); err != nil || rest == "" {
		return symbol, 0, err
	}
	addend, err = ParseInteger(strings.TrimSpace(rest[1:]))
	if rest[0] == '-' {
		addend = -addend
	}
	return symbol, addend, err
}

// cutAddend splits an operand before its first sign.
func cutAddend(operand string) (name, rest string) {
	if at := strings.IndexAny(operand, "+-"); at >= 0 {
		operand, rest = operand[:at], operand[at:]
	}
	return strings.TrimSpace(operand), rest
}

func (c *Context) define(digits string) {
	name := labelName(digits)
	if index, ok := c.forward[name]; ok {
		c.Buffer.Bind(c.references[index].label)
		delete(c.forward, name)
	}
	c.backward[name] = c.Buffer.Mark()
}

func labelName(digits string) string {
	last := len(digits) - 1
	return strings.TrimLeft(digits[:last], "0") + digits[last:]
}
