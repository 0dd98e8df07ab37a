package check

import (
	"slices"

	"github.com/secc-lang/secc/internal/check/borrow"
	"github.com/secc-lang/secc/internal/check/effects"
	"github.com/secc-lang/secc/internal/check/typecheck"
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// remember records which functions later builds need not check, if the program has no errors.
func (p *provider) remember(table *memo.Table, borrows *borrow.Findings) {
	if table != nil && p.Diagnostics.ErrorCount() == 0 {
		p.Remember(table, p.judge(borrows))
	}
}

// judge returns what tells the closed functions, whose check neither reads nor adds to what is known of the whole program.
func (p *provider) judge(borrows *borrow.Findings) typecheck.Judge {
	var reported []source.Pos
	for _, d := range p.Diagnostics.Items() {
		reported = append(reported, d.Span.Start)
		for _, related := range d.Related {
			reported = append(reported, related.Span.Start)
		}
	}
	slices.Sort(reported)
	return func(fn *typed.Func, text source.Span) (destroyed []*types.Type, isClosed bool) {
		next, _ := slices.BinarySearch(reported, text.Start)
		body := p.bodies[fn]
		isReported := next < len(reported) && reported[next] <= text.End
		if isReported || body == nil || fn.Foreign || effects.IsRoot(body) || !borrows.IsClosed(fn) {
			return nil, false
		}
		for _, local := range body.Locals {
			if local.Type.RunsOwnFree() && !slices.Contains(destroyed, local.Type) {
				destroyed = append(destroyed, local.Type)
			}
		}
		return destroyed, true
	}
}

// Fingerprint implements a part of mir.Provider.
func (p *provider) Fingerprint(fn *typed.Func) (memo.Key, bool) {
	key, isClosed := p.ClosedKey(fn)
	if !isClosed {
		return memo.Key{}, false
	}
	promises := p.promises.Unaliased(fn)
	memo.Fields(key, &promises)
	return key.Sum(), true
}
