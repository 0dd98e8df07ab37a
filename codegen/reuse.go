package codegen

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/debuginfo"
	"github.com/secc-lang/secc/internal/dwarfwrite"
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/stored"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/ssa"
)

// planKey covers what the code of every function depends on.
func (c *compilation) planKey() memo.Key {
	key := memo.NewKey("plan")
	// What has no position counts as being in the first file.
	facts := []string{c.plan.BuildKey(), c.options.Stored.FileName(0)}
	memo.Fields(key, &facts)
	return key.Sum()
}

// reusing compiles a function, unless an earlier build has.
func (w *worker) reusing(symbol ssa.Symbol) error {
	bodies, u := w.options.Stored, &w.units[symbol]
	if bodies == nil || u.thunk || w.options.Listing != nil {
		bodies.Open(w.module.Symbols[symbol].Func)
		return w.compile(symbol)
	}
	ingredients := memo.NewKey("code", w.key)
	bodies.Hash(ingredients, symbol)
	for _, other := range bodies.Mentions(symbol) {
		bodies.HashHeading(ingredients, other)
	}
	key := ingredients.Sum()
	var found unit
	record := memo.NewReader(bodies.Table.Get(key))
	found.codeWith(record, bodies.Spelled(record))
	if bodies.Compiled.Count(!record.Failed()) {
		u.code, u.externals = found.code, found.externals
		u.code.Bytes = slices.Clone(u.code.Bytes)
		return nil
	}
	bodies.Open(w.module.Symbols[symbol].Func)
	if err := w.compile(symbol); err != nil {
		return err
	}
	record = memo.NewWriter()
	u.codeWith(record, bodies.Spelled(record))
	bodies.Table.Put(key, record)
	return nil
}

func (u *unit) codeWith(c *memo.Coder, names stored.Names) {
	memo.Each(c, &u.externals, func(external *mach.External) {
		bare := *external
		bare.File = 0
		memo.Fields(c, &bare)
		if c.Reading() {
			*external = bare
		}
		if external.Kind == mach.ExternalFile || external.Kind == mach.ExternalThunk {
			names.File(&external.File)
		}
	})
	rest := u.code
	rest.Relocations, rest.Lines, rest.Scopes = nil, nil, nil
	memo.Fields(c, &rest)
	if c.Reading() {
		u.code = rest
	}
	memo.Each(c, &u.code.Relocations, func(relocation *obj.Relocation) { codeRelocation(c, relocation, names) })
	var previous dwarfwrite.LineRow
	memo.Each(c, &u.code.Lines, func(row *dwarfwrite.LineRow) {
		memo.Near(c, &row.Offset, previous.Offset)
		memo.Near(c, &row.Line, previous.Line)
		memo.Number(c, &row.Column)
		names.File(&row.File)
		c.Flag(&row.PrologueEnd)
		previous = *row
	})
	memo.Each(c, &u.code.Scopes, func(scope *debuginfo.Scope) { codeScope(c, scope, names) })
}

func codeScope(c *memo.Coder, scope *debuginfo.Scope, names stored.Names) {
	codeRange := func(code *debuginfo.Range) {
		memo.Number(c, &code.Start)
		memo.Near(c, &code.End, code.Start)
	}
	// Without a line, the file is none of the function's.
	codeLine := func(file, line *int32) {
		memo.Number(c, line)
		if *line != 0 {
			names.File(file)
		}
	}
	memo.Number(c, &scope.Depth)
	memo.Each(c, &scope.Ranges, codeRange)
	c.Flag(&scope.IsCall)
	if scope.IsCall {
		names.Symbol((*ssa.Symbol)(&scope.Callee))
		codeLine(&scope.File, &scope.Line)
		memo.Number(c, &scope.Column)
	}
	memo.Each(c, &scope.Variables, func(variable *debuginfo.Variable) {
		c.Text(&variable.Name)
		c.Text(&variable.TypeKey)
		codeLine(&variable.File, &variable.Line)
		c.Flag(&variable.IsParameter)
		memo.Each(c, &variable.Locations, func(location *debuginfo.Location) {
			codeRange(&location.Range)
			memo.Each(c, &location.Pieces, func(piece *debuginfo.Piece) {
				memo.Number(c, &piece.Place)
				for _, number := range [...]*int64{&piece.Offset, &piece.Size, &piece.Value, &piece.Displacement} {
					memo.Number(c, number)
				}
			})
		})
	})
}

func codeRelocation(c *memo.Coder, relocation *obj.Relocation, names stored.Names) {
	memo.Number(c, &relocation.Offset)
	memo.Number(c, &relocation.Type)
	memo.Number(c, &relocation.Addend)
	ref := mach.Ref(relocation.Symbol)
	inModule := relocation.Symbol != obj.NoSymbol && ref.Kind() == mach.RefSymbol
	c.Flag(&inModule)
	if !inModule {
		memo.Number(c, &relocation.Symbol)
		return
	}
	symbol := ssa.Symbol(ref.Index())
	names.Symbol(&symbol)
	if c.Reading() {
		relocation.Symbol = obj.SymbolIndex(mach.NewRef(mach.RefSymbol, int32(symbol)))
	}
}
