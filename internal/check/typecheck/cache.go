package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A function is closed if checking it finds nothing to report, and neither reads nor adds to what is
// known of the whole program. As long as its module and all that this imports are unchanged, a closed
// function need not be checked again. It is then treated as the library is: its body is checked only
// if some analysis asks for it. The instances that it needs are demanded from its record instead.

// closedFunc is the record of a closed function.
type closedFunc struct {
	rank    int // among its module's functions
	mutates bool
	demands []byte
}

// demands is what checking a body has set going beyond itself.
type demands struct {
	instances []*typed.Func
	isOpen    bool // it has made a method table or a static
}

func (d *demands) note(inst *instance) {
	if (inst.Library || len(inst.arguments) > 0) && !slices.Contains(d.instances[max(0, len(d.instances)-64):], inst.Func) {
		d.instances = append(d.instances, inst.Func)
	}
}

func codeClosed(c *memo.Coder, records *[]closedFunc) {
	memo.Each(c, records, func(record *closedFunc) {
		memo.Number(c, &record.rank)
		c.Flag(&record.mutates)
		c.Bytes(&record.demands)
	})
}

// RecordKey returns the key under which a check of the module is kept.
func (m *Module) RecordKey() memo.Key { return memo.NewKey("checked", m.Fingerprint).Sum() }

// Recall marks the functions that earlier builds found closed. It must come before any checking.
func (c *Checker) Recall(table *memo.Table) {
	c.fingerprints = map[*module]memo.Key{}
	for _, input := range c.Modules {
		m := c.modules[input.Path]
		c.fingerprints[m] = input.Fingerprint
		if !input.Recalled {
			continue
		}
		var records []closedFunc
		codeClosed(memo.NewReader(table.Get(input.RecordKey())), &records)
		for i, record := range records {
			m.funcs[record.rank].closed, m.funcs[record.rank].isRecalled = &records[i], true
		}
	}
}

// IsRecalled reports whether a function was found closed by an earlier build.
func (c *Checker) IsRecalled(fn *typed.Func) bool {
	inst := c.instances[fn]
	return inst != nil && inst.decl != nil && inst.decl.isRecalled
}

// Recalled returns all such functions. They must have been through CheckUserCode.
func (c *Checker) Recalled() (funcs []*typed.Func) {
	for _, decl := range c.userFuncs {
		if decl.isRecalled {
			funcs = append(funcs, decl.only.Func)
		}
	}
	return funcs
}

// recallMode gives a recalled method the receiver that checking it would.
func (c *Checker) recallMode(inst *instance) {
	inst.mutates, inst.modeKnown = inst.decl.closed.mutates, true
	inst.setReceiver(c, inst.mutates)
}

func (inst *instance) setReceiver(c *Checker, mutable bool) {
	if inst.Kind == typed.Method {
		inst.Params[0].Type = c.Types.Reference(inst.Params[0].Type.Element, mutable)
	}
}

// recallDemands stands in for checking a recalled function, and reports whether it could.
func (c *Checker) recallDemands(inst *instance) bool {
	if !inst.decl.isRecalled {
		return false
	}
	var instances []*typed.Func
	var destroyed []*types.Type
	reader := memo.NewReader(inst.decl.closed.demands)
	c.codeDemands(reader, inst, &instances, &destroyed)
	for _, t := range destroyed {
		t.RunsOwnFree() // forms the types in it, and so demands their destructors
	}
	return !reader.Failed()
}

func (c *Checker) codeDemands(coder *memo.Coder, inst *instance, instances *[]*typed.Func, destroyed *[]*types.Type) {
	memo.Each(coder, instances, func(fn **typed.Func) { c.codeInstance(coder, fn, inst) })
	c.codeTypes(coder, destroyed)
}

// Judge says whether the flow analyses found a function closed, given the text that it spans,
// and lists the types of its values that have a `free`.
type Judge func(fn *typed.Func, text source.Span) (destroyed []*types.Type, isClosed bool)

// Remember records the closed functions of the modules that have been checked in this build.
func (c *Checker) Remember(table *memo.Table, judge Judge) {
	for _, input := range c.Modules {
		if input.Library || input.Recalled || input.Fingerprint == (memo.Key{}) {
			continue
		}
		var records []closedFunc
		for rank, decl := range c.modules[input.Path].funcs {
			decl.closed = c.recordOf(decl, judge)
			if decl.closed != nil {
				decl.closed.rank = rank
				records = append(records, *decl.closed)
			}
		}
		writer := memo.NewWriter()
		codeClosed(writer, &records)
		table.Put(input.RecordKey(), writer)
	}
}

func (c *Checker) recordOf(decl *funcDecl, judge Judge) *closedFunc {
	inst := decl.only
	if inst == nil || inst.Body == nil || inst.isOpen || len(inst.lambdas) > 0 || decl.body == nil {
		return nil
	}
	destroyed, isClosed := judge(inst.Func, decl.text())
	if !isClosed {
		return nil
	}
	writer := memo.NewWriter()
	c.codeDemands(writer, inst, &inst.instances, &destroyed)
	if writer.Failed() {
		return nil
	}
	return &closedFunc{mutates: inst.Kind == typed.Method && c.isMutating(inst), demands: writer.Written()}
}

// ClosedKey returns a key for all that a closed function's flow graph depends on.
func (c *Checker) ClosedKey(fn *typed.Func) (*memo.Coder, bool) {
	inst := c.instances[fn]
	if inst == nil || inst.decl == nil || inst.decl.closed == nil {
		return nil, false
	}
	key := memo.NewKey("function", c.fingerprints[inst.decl.file.module])
	memo.Number(key, &inst.decl.closed.rank)
	return key, true
}
