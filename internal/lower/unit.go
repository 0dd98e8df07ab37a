package lower

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// entityKind is a sort of thing that has a symbol.
type entityKind uint8

// The kinds, with the fields of entity that each uses.
const (
	declaredFunction entityKind = iota // function; when evaluating, as text, why it may not be called
	foreignSymbol                      // function: an extern with the C convention
	foreignEntry                       // function: where C calls it
	callableThunk                      // function, inFrame
	callableRelease                    // the same
	retainGlue                         // typ, byAddress
	dropGlue                           // the same
	equalGlue                          // the same
	nameGlue                           // the same

	staticStorage      // static
	staticInitial      // static: a read-only copy of a mutable one's first value
	constantBytes      // text, alignment
	errorDescriptor    // typ
	callableDescriptor // function, inFrame, and its callableKind as text
	methodTable        // table
)

// isData reports whether the symbols of a kind are not functions.
func (k entityKind) isData() bool { return k >= staticStorage }

// entity identifies a symbol in a way that holds in every unit.
type entity struct {
	kind      entityKind
	byAddress bool
	inFrame   bool
	alignment int64
	function  *typed.Func
	typ       *types.Type
	static    *typed.Static
	table     *typed.Table
	text      string
}

// isExtern reports whether an entity is a function that is defined elsewhere.
func (e entity) isExtern() bool {
	return (e.kind == declaredFunction || e.kind == foreignSymbol) && e.function.Extern
}

func functionEntity(function *typed.Func) entity { return entity{function: function} }

func typeEntity(kind entityKind, t *types.Type) entity { return entity{kind: kind, typ: t} }

func textEntity(text string) entity { return entity{kind: constantBytes, text: text, alignment: 1} }

func staticEntity(static *typed.Static, initial bool) entity {
	if initial && static.Mutable {
		return entity{kind: staticInitial, static: static}
	}
	return entity{kind: staticStorage, static: static}
}

// unit is one module under construction. The output and compile-time evaluation each have their
// own, so that nothing that is evaluated shows in the output.
type unit struct {
	*Lowerer
	program *mir.Program
	module  *ssa.Module
	word    ssa.Type

	evaluating, debug, optimized bool

	symbols     map[entity]ssa.Symbol
	entities    []entity // by symbol
	helperNames map[*typed.Func]ssa.Helper
	fileIndices map[string]int32
	clashes     map[string]int // how many entities have wanted each name that is taken
	chunk       []ssa.Value
	debugTypes  debugTypes

	namesErrors bool                         // some code asks for the name in an `error`
	spans       map[ssa.Symbol][]source.Span // by ssa.Pos, when evaluating
	nesting     int                          // evaluations in progress
	failure     error

	transcript  *transcript // of the function being lowered, if it can be reused
	transcripts []*transcript
}

func (l *Lowerer) newUnit(program *mir.Program) *unit {
	module := ssa.NewModule(int(l.wordBytes))
	return &unit{
		Lowerer: l, program: program, module: module, word: module.Word(),
		symbols: map[entity]ssa.Symbol{}, helperNames: map[*typed.Func]ssa.Helper{},
		fileIndices: map[string]int32{}, clashes: map[string]int{},
	}
}

func (u *unit) fail(err error) {
	if u.failure == nil || errors.Is(err, errReported) {
		u.failure = err
	}
}

func (u *unit) fileIndex(name string) int32 {
	u.transcript.mentionFile(name)
	index, known := u.fileIndices[name]
	if !known {
		index = int32(len(u.module.Files))
		u.module.Files, u.fileIndices[name] = append(u.module.Files, name), index
	}
	return index
}

// symbol declares an entity. Its definition comes later.
func (u *unit) symbol(e entity) ssa.Symbol {
	symbol, known := u.symbols[e]
	if !known {
		symbol = u.declare(e)
	}
	u.transcript.mention(e, symbol)
	return symbol
}

// declare alone makes names unique, in an order that does not depend on what has been checked or reused.
func (u *unit) declare(e entity) ssa.Symbol {
	definition := u.declaration(e)
	// Several externs may name one foreign function; any other clash is between distinct things.
	if isLinked := e.isExtern() || e.kind == foreignEntry && e.function.Exported; !isLinked {
		if _, taken := u.module.Lookup(definition.Name); taken {
			u.clashes[definition.Name]++
			definition.Name += "#" + strconv.Itoa(u.clashes[definition.Name]+1)
		}
	}
	symbol := u.module.Declare(definition)
	if int(symbol) == len(u.entities) {
		u.entities = append(u.entities, e)
	}
	u.symbols[e] = symbol
	return symbol
}

var entityPrefixes = [...]string{
	foreignEntry: "entry:", callableThunk: "call:", callableRelease: "release:", callableDescriptor: "callable:",
	retainGlue: "retain:", dropGlue: "drop:", equalGlue: "equal:", nameGlue: "name:",
	staticInitial: "initial:", constantBytes: "constant:", errorDescriptor: "error:", methodTable: "table:",
}

func (u *unit) declaration(e entity) ssa.Definition {
	definition := ssa.Definition{Name: entityPrefixes[e.kind]}
	if e.kind.isData() {
		definition.Kind = ssa.DataSymbol
	}
	switch e.kind {
	case declaredFunction:
		function := e.function
		definition.Name = function.Symbol
		definition.Signature = u.signature(nil, parameterTypes(function.Params), function.Result)
		definition.Signature.NoReturn = function.Result.Kind == types.Never && !function.Unwinds
		if helper, is := u.helperNames[function]; is {
			definition.Name = string(helper)
		}
		if u.plan.Profile().Debug && sourceName(function) != definition.Name {
			definition.SourceName = sourceName(function)
		}
	case foreignSymbol, foreignEntry:
		definition.Name, definition.Signature = definition.Name+e.function.Symbol, u.foreignLayout(e.function, 0).signature
		definition.Exported = e.function.Exported
		if definition.Exported {
			definition.Name = e.function.Export
		}
	case callableThunk:
		definition.Name, definition.Signature = definition.Name+e.function.Symbol, u.thunkSignature(e.function)
	case callableRelease:
		definition.Name, definition.Signature = definition.Name+e.function.Symbol, takesAddress()
	case retainGlue, dropGlue, equalGlue, nameGlue:
		definition.Name, definition.Signature = definition.Name+e.typ.Symbol(), u.glueSignature(e)
	case staticStorage, staticInitial:
		definition.Name += e.static.Symbol
	case constantBytes:
		definition.Name += contentName(e.text)
	case errorDescriptor:
		definition.Name += e.typ.Symbol()
	case callableDescriptor:
		definition.Name += e.function.Symbol
	case methodTable:
		definition.Name += e.table.Type.Symbol() + ":" + e.table.Interface.Symbol()
	}
	return definition
}

// contentName names a constant the same in every program, so that code that uses it can be reused.
func contentName(content string) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(content)))
}

// needHelper keeps a helper that a back end or the optimiser may add calls of.
func (u *unit) needHelper(helper ssa.Helper) {
	if u.evaluating {
		return
	}
	function := u.program.Helper(string(helper))
	if function == nil {
		u.fail(fmt.Errorf("the run time of %s lacks %s", u.plan.Name(), helper))
		return
	}
	u.symbol(functionEntity(function))
}

// define gives a symbol its code or data. It can re-enter the Lowerer.
func (u *unit) define(symbol ssa.Symbol) {
	e := u.entities[symbol]
	if e.kind.isData() {
		data := u.data(e)
		u.module.Symbols[symbol].Data = data
		return
	}
	if e.isExtern() {
		return
	}
	isReused, transcript := u.reuse(symbol)
	if isReused {
		return
	}
	var body *mir.Body
	if e.kind == declaredFunction {
		body = u.program.Body(e.function)
		if body == nil {
			u.fail(errReported)
			return
		}
	}
	u.transcript = transcript
	if transcript != nil {
		u.transcripts = append(u.transcripts, transcript)
		defer func() { u.transcript = nil }()
	}
	f := u.newFunction(symbol)
	switch e.kind {
	case declaredFunction:
		f.lowerBody(body)
		if !u.evaluating {
			u.program.Release(e.function)
		}
	case foreignEntry:
		f.foreignEntry(e.function)
	case callableThunk:
		f.thunk(e.function, e.inFrame)
	case callableRelease:
		f.releaseBlock(e.function, e.inFrame)
	default:
		f.glue(e)
	}
	f.finish()
}

func (u *unit) data(e entity) *ssa.Data {
	switch e.kind {
	case staticStorage, staticInitial:
		return u.staticData(e)
	case constantBytes:
		return &ssa.Data{Size: max(int64(len(e.text)), 1), Alignment: e.alignment, Bytes: []byte(e.text)}
	case errorDescriptor:
		data := u.newTable(errorEntries)
		if e.typ.IsCounted() {
			u.setCode(data, errorKind, errorRetain, entity{kind: retainGlue, typ: e.typ, byAddress: true})
			u.setCode(data, errorKind, errorRelease, entity{kind: dropGlue, typ: e.typ, byAddress: true})
		}
		if u.evaluating {
			u.setErrorName(data, e.typ)
		}
		return data
	case callableDescriptor:
		data := u.newTable(descriptorRelease + 1)
		u.setCode(data, e.text, descriptorCall, entity{kind: callableThunk, function: e.function, inFrame: e.inFrame})
		if closure := e.function.Closure(); u.hasBlock(closure) && (!e.inFrame || closure.NeedsCleanup()) {
			u.setCode(data, e.text, descriptorRelease, entity{kind: callableRelease, function: e.function, inFrame: e.inFrame})
		}
		return data
	default:
		methods := len(e.table.Methods)
		data := u.newTable(max(methods+len(e.table.Parents), 1))
		for i, method := range e.table.Methods {
			u.setCode(data, interfaceKind(e.table.Interface), i, functionEntity(method))
		}
		for i, parent := range e.table.Parents {
			u.setEntry(data, methods+i, entity{kind: methodTable, table: parent})
		}
		return data
	}
}

func (u *unit) newTable(entries int) *ssa.Data {
	return &ssa.Data{Size: int64(entries) * u.wordBytes, Alignment: u.wordBytes}
}

func (u *unit) setEntry(table *ssa.Data, index int, target entity) {
	table.Addresses = append(table.Addresses, ssa.Address{Offset: int64(index) * u.wordBytes, Symbol: u.symbol(target)})
}

func (u *unit) setErrorName(descriptor *ssa.Data, t *types.Type) {
	u.setCode(descriptor, errorKind, errorName, entity{kind: nameGlue, typ: t, byAddress: true})
}
