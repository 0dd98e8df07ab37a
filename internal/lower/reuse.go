package lower

import (
	"slices"

	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/stored"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// A transcript is all that lowering one function has done to its unit. Playing it back leaves the
// unit as lowering would, down to the order of its symbols, without the function having been checked.
type transcript struct {
	key         memo.Key
	symbol      ssa.Symbol
	entities    []entity // that it has mentioned, in order
	files       []string
	types       []keyedType // of its variables, in order
	namesErrors bool
	promises    []ssa.Param

	symbols []ssa.Symbol // of the entities
	numbers map[ssa.Symbol]int
	hasType map[*types.Type]bool
}

func (t *transcript) mention(e entity, symbol ssa.Symbol) {
	if t == nil {
		return
	}
	if _, known := t.numbers[symbol]; !known {
		t.numbers[symbol] = len(t.entities)
		t.entities, t.symbols = append(t.entities, e), append(t.symbols, symbol)
	}
}

type keyedType struct {
	typ *types.Type
	key string
}

func (t *transcript) mentionType(mentioned *types.Type, key string) {
	if t == nil || t.hasType[mentioned] {
		return
	}
	if t.hasType == nil {
		t.hasType = map[*types.Type]bool{}
	}
	t.types, t.hasType[mentioned] = append(t.types, keyedType{mentioned, key}), true
}

func (t *transcript) mentionFile(name string) {
	if t != nil && !slices.Contains(t.files, name) {
		t.files = append(t.files, name)
	}
}

// reuse defines a function from the transcript of an earlier build. If there is none but could be, it returns one to fill in.
func (u *unit) reuse(symbol ssa.Symbol) (done bool, fresh *transcript) {
	e := u.entities[symbol]
	if u.stored == nil || u.evaluating || e.kind != declaredFunction {
		return false, nil
	}
	checked, isClosed := u.program.Fingerprint(e.function)
	if !isClosed {
		return false, nil
	}
	key := memo.NewKey("lowered", checked)
	key.Flag(&u.debug)
	key.Flag(&u.optimized)
	t := &transcript{key: key.Sum(), symbol: symbol, numbers: map[ssa.Symbol]int{}}
	if u.playBack(*t) {
		return true, nil
	}
	t.mention(e, symbol)
	return false, t
}

func (u *unit) playBack(t transcript) bool {
	record := memo.NewReader(u.stored.Table.Get(t.key))
	u.codeTranscript(record, &t)
	if record.Failed() || !u.stored.Has(*record) {
		return false
	}
	// Where types share a name, their keys depend on the functions that came before.
	if slices.ContainsFunc(t.types, func(mentioned keyedType) bool { return u.typeKey(mentioned.typ) != mentioned.key }) {
		return false
	}
	for _, e := range t.entities {
		t.symbols = append(t.symbols, u.symbol(e))
	}
	for _, name := range t.files {
		u.fileIndex(name)
	}
	u.namesErrors = u.namesErrors || t.namesErrors
	u.module.Symbols[t.symbol].Signature.Params = t.promises
	u.stored.Grow()
	return u.stored.Adopt(record, t.symbol, u.namesIn(record, &t))
}

// keepTranscripts stores the module's functions, and what it takes to reuse them.
func (u *unit) keepTranscripts(workers int) {
	u.stored.StoreAll(workers)
	for _, t := range u.transcripts {
		t.promises = u.module.Symbols[t.symbol].Signature.Params
		record := memo.NewWriter()
		u.codeTranscript(record, t)
		u.stored.Write(record, t.symbol, u.namesIn(record, t))
		u.stored.Table.Put(t.key, record)
	}
}

func (u *unit) codeTranscript(c *memo.Coder, t *transcript) {
	memo.Each(c, &t.entities, func(e *entity) { u.codeEntity(c, e) })
	memo.Each(c, &t.types, func(mentioned *keyedType) {
		u.program.CodeType(c, &mentioned.typ)
		c.Text(&mentioned.key)
	})
	memo.Fields(c, &t.files)
	memo.Fields(c, &t.promises)
	c.Flag(&t.namesErrors)
}

func (u *unit) codeEntity(c *memo.Coder, e *entity) {
	memo.Number(c, &e.kind)
	switch e.kind {
	case declaredFunction:
		u.program.CodeFunc(c, &e.function)
	case retainGlue, dropGlue, equalGlue, nameGlue, errorDescriptor:
		u.program.CodeType(c, &e.typ)
		c.Flag(&e.byAddress)
	case staticStorage, staticInitial:
		u.program.CodeStatic(c, &e.static)
	case constantBytes:
		c.Text(&e.text)
		memo.Number(c, &e.alignment)
	default: // how C is called depends on which declaration of a symbol came first
		c.Fail()
	}
}

// namesIn codes symbols and files by their place in a transcript.
func (u *unit) namesIn(c *memo.Coder, t *transcript) stored.Names {
	return stored.Names{
		Symbol: func(symbol *ssa.Symbol) {
			number, known := t.numbers[*symbol]
			memo.Number(c, &number)
			if c.Reading() {
				*symbol = t.symbols[number]
			} else if !known {
				c.Fail()
			}
		},
		File: func(file *int32) {
			number := slices.Index(t.files, u.stored.FileName(*file))
			memo.Number(c, &number)
			if c.Reading() {
				*file = u.fileIndex(t.files[number])
			} else if number < 0 {
				c.Fail()
			}
		},
	}
}
