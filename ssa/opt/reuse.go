package opt

import (
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/ssa"
)

// What the early passes make of a function depends on all that it leads to, and on who else
// mentions those symbols. So a key covers a group of the symbol graph, and includes the keys of the
// groups that this mentions. The late passes depend on that and on two facts about the callers.

// findKeys gives every symbol that is reached its key. It must run before anything is changed.
func (p *program) findKeys() {
	bodies, g := p.options.Stored, p.graph
	if bodies == nil {
		return
	}
	bodies.StoreAll(p.options.Workers)
	p.keys = make([]memo.Key, len(p.module.Symbols))
	for number, group := range g.groups {
		key := memo.NewKey("group")
		memo.Number(key, &p.options.Level)
		key.Flag(&p.options.InlineLocally)
		key.Flag(&p.options.OutlivesPanics)
		key.Flag(&p.options.KeepsClosures)
		for _, symbol := range group {
			bodies.Hash(key, symbol)
			referrer := min(g.referrer[symbol], 0)
			memo.Number(key, &referrer)
			if referrer == 0 {
				key.Text(&p.module.Symbols[g.referrer[symbol]].Name)
				memo.Number(key, &p.module.Symbols[g.referrer[symbol]].Kind)
			}
			for _, other := range g.mentions[symbol] {
				if g.groupOf[other] != int32(number) {
					key.Key(&p.keys[other])
				}
			}
		}
		shared := key.Sum()
		for i, symbol := range group {
			own := memo.NewKey("early", shared)
			memo.Number(own, &i)
			p.keys[symbol] = own.Sum()
		}
	}
}

func (p *program) lateKey(symbol ssa.Symbol) memo.Key {
	key := memo.NewKey("late", p.keys[symbol])
	key.Flag(&p.movesBytes[symbol])
	memo.Each(key, &p.arguments[symbol], func(argument *cell) {
		memo.Number(key, &argument.state)
		if argument.state == isConstant {
			memo.Number(key, &argument.value)
		}
	})
	return key.Sum()
}

// reusing optimises a function, unless an earlier build has.
func (w *worker) reusing(f *ssa.Func, s stage) error {
	bodies, symbol := w.options.Stored, f.Symbol
	if bodies == nil {
		return w.optimize(f, s.passes)
	}
	key := w.keys[symbol]
	if !s.isEarly {
		key = w.lateKey(symbol)
	}
	var found findings
	record := memo.NewReader(bodies.Table.Get(key))
	found.code(record)
	isReused := !record.Failed() && bodies.Adopt(record, symbol, bodies.Spelled(record))
	if s.isEarly {
		bodies.Optimised.Count(isReused)
	}
	if isReused {
		if s.isEarly {
			w.summaries[symbol], w.extents[symbol], w.allBindings[symbol] = found.summary, found.extents, found.bindings
		}
		return nil
	}
	if err := w.optimize(bodies.Open(f), s.passes); err != nil {
		return err
	}
	found, record = findings{}, memo.NewWriter()
	if s.isEarly {
		found = findings{w.summaries[symbol], w.extents[symbol], w.allBindings[symbol]}
	}
	found.code(record)
	bodies.Write(record, symbol, bodies.Spelled(record))
	bodies.Table.Put(key, record)
	return nil
}

// findings is what the early passes leave besides the function.
type findings struct {
	summary  summary
	extents  []savedExtent
	bindings []ssa.Value
}

func (f *findings) code(c *memo.Coder) {
	s := &f.summary
	c.Flag(&s.known)
	c.Flag(&s.callsItself)
	c.Flag(&s.growsStack)
	memo.Number(c, &s.cost)
	memo.Number(c, &s.frame)
	memo.Numbers(c, &s.params)
	memo.Number(c, &s.others)
	memo.Numbers(c, &f.bindings)
	memo.Each(c, &f.extents, func(e *savedExtent) {
		memo.Number(c, &e.access)
		memo.Number(c, &e.root)
		memo.Number(c, &e.low)
		memo.Number(c, &e.high)
	})
}
