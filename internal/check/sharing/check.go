// Package sharing checks the statics that interrupt handlers share with other code.
//
// Each function is summarised by its accesses and its calls, each of them inside a critical section
// or not. Each context, which is a handler or all the ordinary code, then follows the calls from its
// entry points, and so finds the accesses that it can make with interrupts unmasked. The plan says
// which contexts preempt which.
package sharing

import (
	"github.com/secc-lang/secc/internal/check/borrow"
	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

// Handler is a function that the processor enters, and returns from.
type Handler struct {
	Func *typed.Func
	Root execution.Root
}

// Input is a program that has handlers.
type Input struct {
	Plan     *platform.Plan
	Graph    *calls.Graph
	Borrows  *borrow.Findings
	Ordinary []*typed.Func // the other entry points
	Handlers []Handler
}

type checker struct {
	Input
	diagnostics *diag.List
	summaries   map[*typed.Func]*summary
	held        map[*typed.Static][]borrow.StaticLoan
	users       map[*typed.Static][]*context // the handlers that touch each static
	writers     map[uint64][]writer          // by the address of the register
	reported    map[offence]bool             // code may run in several contexts, and for several instances
}

type offence struct {
	span   source.Span
	static *typed.Static
}

// Check reports the accesses that a handler can overlap. It returns whether some handler can copy or
// destroy what the heap holds, so that counts and the allocator need protection.
func Check(input Input, diagnostics *diag.List) (sharesHeap bool) {
	c := &checker{
		Input: input, diagnostics: diagnostics, summaries: map[*typed.Func]*summary{},
		held: map[*typed.Static][]borrow.StaticLoan{}, users: map[*typed.Static][]*context{}, writers: map[uint64][]writer{},
		reported: map[offence]bool{},
	}
	contexts := []*context{c.explore(execution.Root{Context: execution.OrdinaryContext}, input.Ordinary...)}
	for _, handler := range input.Handlers {
		found := c.explore(handler.Root, handler.Func)
		found.handler, contexts = handler.Func, append(contexts, found)
		for static := range found.uses {
			c.users[static] = append(c.users[static], found)
		}
		c.noteWriter(found)
		sharesHeap = sharesHeap || found.touchesHeap
	}
	for _, each := range contexts {
		c.judge(each)
		c.judgeStores(each)
	}
	return sharesHeap
}

// judge reports what a context does without the protection that it needs.
func (c *checker) judge(victim *context) {
	for _, at := range victim.visits {
		s := c.summaries[at.fn]
		for _, own := range s.accesses {
			if rival, theirs := c.rivalFor(victim, own.static, at.isMasked || own.isMasked); rival != nil {
				c.reportAccess(victim, at, own, rival, theirs)
			}
		}
		if !at.isMasked {
			for _, loan := range c.Borrows.Outlasting(at.fn) {
				if rival, theirs := c.rivalFor(victim, loan.Static, false); rival != nil {
					c.reportOutlasting(victim, at, loan, rival, theirs)
				}
			}
		}
		for _, operation := range s.calls {
			switch {
			case c.Plan.Execution().IsMaskable(victim.root):
			case operation.callee.Role != typed.NoRole && !at.fn.Library:
				c.reportChannel(victim, at, operation)
			case c.summaries[operation.callee].masksForAtomic && at.fn.Role == typed.NoRole:
				c.reportMasking(victim, at, operation)
			}
		}
	}
}

// rivalFor returns a handler that can get at a static in the middle of an access by another context,
// with an access of its own that shows the conflict.
func (c *checker) rivalFor(victim *context, static *typed.Static, isMasked bool) (rival *context, theirs *access) {
	execution, own := c.Plan.Execution(), victim.uses[static]
	for _, other := range c.users[static] {
		use, isMaskable := other.uses[static], execution.IsMaskable(other.root)
		if other == victim || isMasked && isMaskable || !execution.MayPreempt(other.root, victim.root) {
			continue
		}
		if (use.writes || own != nil && own.writes) && (rival == nil || !isMaskable) {
			rival, theirs = other, use
		}
	}
	return rival, theirs
}
