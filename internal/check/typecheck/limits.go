package typecheck

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// A few lines can ask for work without end. These bound it for the whole program; docs/limits.md states them.
const (
	mostDefaultFields  = 250_000
	mostInstances      = 100_000 // of generic functions, and again of generic types
	deepestDeclaration = 20_000  // each level takes some kilobytes of Go's stack
	mostJoinedBytes    = 256 << 20
	mostSpreadElements = 1 << 20

	// mostSuggestions bounds how often all the names in scope are searched for a misspelling.
	mostSuggestions = 200
)

// deepestInstance limits how far generic instances may demand one another.
const deepestInstance = 64

// spending is how much of each limit the program has used.
type spending struct {
	functions, types, declarations, suggestions int
	joinedBytes, spreadElements                 int64
	defaultFields, openDefaults                 int // of the default value that is being spelt out
}

// abandon reports a limit. Going on would only exceed it again.
func (c *Checker) abandon(span source.Span, format string, args ...any) {
	c.Diagnostics.Errorf(diag.ProgramTooLarge, span, format, args...)
	c.Abandon()
}

// openDefault counts the fields of a struct whose default is spelt out, until done is called. Structs
// that each hold two of the one before have exponentially many.
func (c *Checker) openDefault(t *types.Type, span source.Span) (done func()) {
	if c.spent.openDefaults == 0 {
		c.spent.defaultFields = 0
	}
	c.spent.openDefaults++
	c.spent.defaultFields += len(t.Fields())
	if c.spent.defaultFields > mostDefaultFields {
		if span == (source.Span{}) && t.Origin != nil {
			span = t.Origin.Span
		}
		c.abandon(span, "a default value that is not all zeros has more than %d fields", mostDefaultFields)
	}
	return func() { c.spent.openDefaults-- }
}

func (c *Checker) countInstance(count *int, kind, name string, span source.Span) {
	*count++
	if *count > mostInstances {
		c.abandon(span, "with this instance of `%s`, the program has more than %d instances of generic %s", name, mostInstances, kind)
	}
}

// enterDeclaration starts work that the declaration before it waits for. leaveDeclaration ends it.
func (c *Checker) enterDeclaration(span source.Span) {
	c.spent.declarations++
	if c.spent.declarations > deepestDeclaration {
		c.abandon(span, "this ends a chain of more than %d declarations, each of which needs the next", deepestDeclaration)
	}
}

func (c *Checker) leaveDeclaration() { c.spent.declarations-- }

func (c *Checker) countJoined(text string, span source.Span) {
	c.spent.joinedBytes += int64(len(text))
	if c.spent.joinedBytes > mostJoinedBytes {
		c.abandon(span, "with this, the program joins more than %d MiB of constant text", mostJoinedBytes>>20)
	}
}

func (c *Checker) countSpread(elements int64, span source.Span) {
	c.spent.spreadElements += elements
	if c.spent.spreadElements > 2*mostSpreadElements {
		c.abandon(span, "with this, the program's ranges and spreads stand for more than %d elements", 2*mostSpreadElements)
	}
}
