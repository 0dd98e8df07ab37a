package asm

import (
	"debug/elf"
	"errors"
	"fmt"
	"iter"
	"strings"
)

// Error is a mistake in assembly text.
type Error struct {
	File      string // "" for a template
	Line      int    // from 1
	Statement string
	Err       error
}

func (e *Error) Error() string {
	message := e.Err.Error()
	if e.Statement != "" {
		message = fmt.Sprintf("`%s`: %s", e.Statement, message)
	}
	if e.File != "" {
		message = fmt.Sprintf("%s:%d: %s", e.File, e.Line, message)
	}
	return message
}

func (e *Error) Unwrap() error { return e.Err }

// Template is the text of an inline assembly statement, with the options that widen what it may do.
type Template struct {
	Text       string
	NoReturn   bool
	StackBytes int64
}

// AssembleTemplate appends a template to b. Its labels are its own.
func AssembleTemplate(b *Buffer, template Template, dialect *Dialect, platform Platform) error {
	_, err := assembleTemplate(b, template, dialect, platform)
	return err
}

// CheckTemplate returns the first mistake in a template, a branch out of range included.
func CheckTemplate(template Template, dialect *Dialect, platform Platform) error {
	c, err := assembleTemplate(new(Buffer), template, dialect, platform)
	if err == nil {
		_, err = c.finish()
	}
	return err
}

func assembleTemplate(b *Buffer, template Template, dialect *Dialect, platform Platform) (*Context, error) {
	c := newContext(b, dialect, platform)
	c.template = &template
	for where := range statements("", template.Text) {
		if err := c.statement(where); err != nil {
			return nil, err
		}
	}
	return c, c.end()
}

type location struct {
	file string
	line int
	text string
}

func (l location) wrap(err error) error {
	if err == nil {
		return nil
	}
	return &Error{File: l.file, Line: l.line, Statement: l.text, Err: err}
}

type fixupLocation struct {
	end   int // the statement made the items before this one
	where location
}

// statements yields the statements of a text that are not blank, with their labels.
func statements(file, text string) iter.Seq[location] {
	return func(yield func(location) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			line, _, _ = strings.Cut(line, "//")
			for part := range strings.SplitSeq(line, ";") {
				part = strings.TrimSpace(part)
				if part != "" && !yield(location{file, number, part}) {
					return
				}
			}
		}
	}
}

func newContext(b *Buffer, dialect *Dialect, platform Platform) *Context {
	return &Context{
		Buffer: b, Platform: platform, dialect: dialect, parser: dialect.NewParser(),
		backward: map[string]Label{}, forward: map[string]int{},
	}
}

func (c *Context) statement(where location) error {
	c.where = where
	items := len(c.Buffer.items)
	if err := c.labelledStatement(where.text); err != nil {
		return where.wrap(err)
	}
	if end := len(c.Buffer.items); end > items {
		c.fixups = append(c.fixups, fixupLocation{end, where})
	}
	return nil
}

func (c *Context) labelledStatement(text string) error {
	for {
		name, rest, found := strings.Cut(text, ":")
		name = strings.TrimSpace(name)
		if found && IsSymbol(name) {
			return errors.New("a label must be a number")
		} else if !found || !isNumber(name) {
			break
		}
		if err := c.parser.Boundary(); err != nil {
			return err
		}
		c.define(name)
		text = rest
	}
	s, err := ParseStatement(text)
	switch {
	case err != nil || s.Mnemonic == "":
		return err
	case s.Mnemonic[0] == '.' && !strings.HasPrefix(s.Mnemonic, ".inst"):
		if err := c.parser.Boundary(); err != nil {
			return err
		}
		return c.directive(s)
	}
	if err := c.resumeCode(); err != nil {
		return err
	}
	return c.parser.Instruction(c, s)
}

func (c *Context) resumeCode() error {
	c.Buffer.EndData()
	if unit := c.dialect.InstructionAlignment; unit > 1 && c.dataBytes%unit != 0 {
		return fmt.Errorf("the data leaves the next instruction misaligned; add `.balign %d`", unit)
	}
	return nil
}

func (c *Context) directive(s Statement) error {
	switch s.Mnemonic {
	case ".byte":
		return c.data(s, 1)
	case ".short":
		return c.data(s, 2)
	case ".long":
		return c.data(s, 4)
	case ".quad":
		return c.data(s, 8)
	case ".balign":
		return c.align(s)
	case ".compact":
		c.Compact = c.file != nil
		if c.Compact {
			return nil
		}
	case ".stack":
		if c.file != nil {
			return c.file.declareStack(s)
		}
	}
	return fmt.Errorf("the directive `%s` is not allowed", s.Mnemonic)
}

func (c *Context) data(s Statement, size int) error {
	if len(s.Operands) == 0 {
		return errors.New("expected an integer")
	}
	addressBytes := 4
	if c.dialect.Class == elf.ELFCLASS64 {
		addressBytes = 8
	}
	c.Buffer.BeginData()
	for _, operand := range s.Operands {
		if name, _ := cutAddend(operand); size == addressBytes && IsSymbol(name) {
			symbol, addend, err := c.Address(operand)
			if err != nil {
				return err
			}
			c.Buffer.Relocate(0, c.dialect.AddressRelocation, symbol, addend)
			operand = "0"
		}
		value, err := ParseBits(operand, 8*size)
		if err != nil {
			return err
		}
		for i := range size {
			c.Buffer.Emit(byte(value >> (8 * i)))
		}
		c.dataBytes += size
	}
	return nil
}

func (c *Context) align(s Statement) error {
	const limit = 4096
	alignment, err := ParseInteger(s.Rest)
	if err != nil || alignment < 1 || alignment > limit || alignment&(alignment-1) != 0 {
		return fmt.Errorf("expected a power of two up to %d", limit)
	}
	c.Buffer.Align(int(alignment), c.dialect.Padding)
	c.dataBytes += -c.dataBytes & (int(alignment) - 1)
	return nil
}

// end reports what the last statement has left open.
func (c *Context) end() error {
	for _, reference := range c.references {
		if !c.Buffer.Bound(reference.label) {
			return reference.where.wrap(fmt.Errorf("there is no label `%s:` after this statement", reference.name))
		}
	}
	if err := c.parser.Boundary(); err != nil {
		return c.where.wrap(err)
	}
	return c.where.wrap(c.resumeCode())
}

// finish lays out a buffer that holds nothing but this context's statements.
func (c *Context) finish() (Code, error) {
	code, err := c.Buffer.Finish()
	if outOfRange, ok := errors.AsType[*RangeError](err); ok {
		for _, fixup := range c.fixups {
			if outOfRange.item < fixup.end {
				return Code{}, fixup.where.wrap(err)
			}
		}
	}
	return code, c.where.wrap(err)
}
