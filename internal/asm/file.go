package asm

import (
	"debug/elf"
	"errors"
	"fmt"

	"github.com/secc-lang/secc/internal/dwarfwrite"
	"github.com/secc-lang/secc/obj"
)

// AssembleFile turns a file of assembly text into an object.
//
// The text is that of a template, with these additions. `.function NAME` starts a global function
// in a section of its own, with labels of its own. `.stack N` declares that it uses N bytes of
// stack, without those of its callees. `.compact` lets the rest of the function be compressed where
// the dialect otherwise is not. Operands may name symbols, and code may call and return.
func AssembleFile(name, text string, dialect *Dialect, platform Platform) (*obj.File, error) {
	a, err := assembleFile(name, text, dialect, platform)
	if err != nil {
		return nil, err
	}
	return a.object, nil
}

// AssembleFileWithFrames is AssembleFile with call-frame information. A function has the frame that
// it was entered with until its first call or change of the stack pointer; from there on, backtraces end in it.
func AssembleFileWithFrames(name, text string, dialect *Dialect, platform Platform, frames dwarfwrite.FrameConvention) (*obj.File, error) {
	a, err := assembleFile(name, text, dialect, platform)
	if err != nil {
		return nil, err
	}
	for _, function := range a.described {
		for i := range function.Frame {
			function.Frame[i].Register = frames.ReturnAddress
		}
	}
	return a.object, dwarfwrite.Add(a.object, &dwarfwrite.Unit{Frames: frames, Functions: a.described})
}

func assembleFile(name, text string, dialect *Dialect, platform Platform) (*fileAssembler, error) {
	image := platform.Image()
	a := &fileAssembler{
		dialect: dialect, platform: platform, symbols: map[string]obj.SymbolIndex{},
		object: &obj.File{Name: name, Class: dialect.Class, Machine: elf.Machine(image.ELFMachine), Flags: image.ELFFlags},
	}
	for where := range statements(name, text) {
		if err := a.statement(where); err != nil {
			return nil, err
		}
	}
	if err := a.endFunction(); err != nil {
		return nil, err
	}
	return a, nil
}

type fileAssembler struct {
	dialect  *Dialect
	platform Platform
	object   *obj.File
	symbols  map[string]obj.SymbolIndex
	buffer   Buffer
	context  *Context // nil before the first function
	function obj.SymbolIndex

	callerLost Label // in this function, or 0
	described  []dwarfwrite.Function
}

func (a *fileAssembler) statement(where location) error {
	if s, err := ParseStatement(where.text); err == nil && s.Mnemonic == ".function" {
		if err := a.endFunction(); err != nil {
			return err
		}
		return where.wrap(a.beginFunction(s.Rest))
	}
	if a.context == nil {
		return where.wrap(errors.New("expected `.function NAME` first"))
	}
	return a.context.statement(where)
}

func (a *fileAssembler) beginFunction(name string) error {
	if !IsSymbol(name) {
		return errors.New("expected the function's name")
	}
	a.function = a.symbol(name)
	if a.object.Symbols[a.function].Section != obj.Undefined {
		return fmt.Errorf("`%s` is already defined", name)
	}
	a.buffer.Reset()
	a.context = newContext(&a.buffer, a.dialect, a.platform)
	a.context.file, a.callerLost = a, 0
	return nil
}

func (a *fileAssembler) endFunction() error {
	if a.context == nil {
		return nil
	}
	if err := a.context.end(); err != nil {
		return err
	}
	code, err := a.context.finish()
	if err != nil {
		return err
	}
	described := dwarfwrite.Function{Symbol: a.function}
	if a.callerLost != 0 {
		described.Frame = []dwarfwrite.FrameRule{{Offset: uint32(a.buffer.Offset(a.callerLost)), Op: dwarfwrite.FrameUndefine}}
	}
	a.described = append(a.described, described)
	symbol := &a.object.Symbols[a.function]
	symbol.Type, symbol.Section = elf.STT_FUNC, obj.SectionIndex(len(a.object.Sections))
	symbol.Value, symbol.Size = a.dialect.FunctionTag, uint64(len(code.Bytes))
	a.object.Sections = append(a.object.Sections, code.Section(symbol.Name, a.dialect.FunctionAlignment))
	return nil
}

func (a *fileAssembler) declareStack(s Statement) error {
	bytes, err := ParseInteger(s.Rest)
	if err != nil || bytes < 0 {
		return errors.New("expected a number of bytes")
	}
	if stacks := a.object.Stacks; len(stacks) > 0 && stacks[len(stacks)-1].Function == a.function {
		return errors.New("the function's stack use is already declared")
	}
	a.object.Stacks = append(a.object.Stacks, obj.StackUse{Function: a.function, Bytes: uint64(bytes)})
	return nil
}

func (a *fileAssembler) symbol(name string) obj.SymbolIndex {
	index, ok := a.symbols[name]
	if !ok {
		index = obj.SymbolIndex(len(a.object.Symbols))
		a.symbols[name] = index
		a.object.Symbols = append(a.object.Symbols, obj.Symbol{Name: name, Binding: elf.STB_GLOBAL, Section: obj.Undefined})
	}
	return index
}
