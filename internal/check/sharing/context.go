package sharing

import (
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// A visit is a function as it runs with interrupts masked, or not, from its start.
type visit struct {
	fn       *typed.Func
	isMasked bool
}

// An arrival is the last call in the user's code on a shortest way to a visit.
type arrival struct {
	from visit // the zero visit for an entry point
	span source.Span
}

// A context is all that one handler, or the ordinary code, may run.
type context struct {
	root        execution.Root
	handler     *typed.Func // nil for the ordinary code
	visits      []visit     // the nearest first
	arrivals    map[visit]arrival
	uses        map[*typed.Static]*access // the first write, or else the first access
	stores      []store
	touchesHeap bool
}

func (c *checker) explore(root execution.Root, entries ...*typed.Func) *context {
	x := &context{root: root, arrivals: map[visit]arrival{}, uses: map[*typed.Static]*access{}}
	arrive := func(at visit, way arrival) {
		if _, isKnown := x.arrivals[at]; !isKnown {
			x.arrivals[at], x.visits = way, append(x.visits, at)
		}
	}
	for _, entry := range entries {
		arrive(visit{fn: entry}, arrival{})
	}
	for i := 0; i < len(x.visits); i++ {
		at := x.visits[i]
		s := c.summaryOf(at.fn)
		x.touchesHeap = x.touchesHeap || s.touchesHeap
		for k, next := range s.accesses {
			if known := x.uses[next.static]; known == nil || next.writes && !known.writes {
				x.uses[next.static] = &s.accesses[k]
			}
		}
		for _, next := range s.calls {
			way := arrival{at, next.span}
			if at.fn.Library {
				way = x.arrivals[at]
			}
			arrive(visit{next.callee, at.isMasked || next.isMasked}, way)
		}
	}
	c.followInstances(x)
	return x
}
