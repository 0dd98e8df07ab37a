package ssa

import "github.com/secc-lang/secc/internal/debuginfo"

// What a module tells a debugger of its data. docs/ir.md lists the kinds of type and the fields that each uses.
type (
	// DebugType is a type of the source language.
	DebugType = debuginfo.Type
	// DebugMember is a field, a value of an enum, or a variant.
	DebugMember = debuginfo.Member
	// DebugTypeNumber is one more than an index into Module.Types, or 0 for none.
	DebugTypeNumber = debuginfo.TypeNumber
	// DebugGlobal is a variable in a data symbol, or at a fixed address.
	DebugGlobal = debuginfo.Global
)

// Variable is the debug record of a source variable. Records with one Name and Pos are parts of one.
//
// A record with a Slot lies Offset bytes into that. Any other describes the part that starts at
// Offset: it is Constant if that is set, or else the argument of the record's OpDebugValue, if there is just one.
type Variable struct {
	Name, TypeName string // the latter is the Key of one of Module.Types
	Offset         int64
	Pos            Pos
	Scope          Extent // in the file of Pos; zero for all of the function
	Slot           int32  // one more than an index into Func.Slots, or 0
	Indirect       bool   // the slot holds an address, from which Offset counts
	Parameter      bool
	Constant       string // up to 8 bytes
}

// Extent is the source from one line and column up to another.
type Extent struct{ Line, Column, EndLine, EndColumn int32 }
