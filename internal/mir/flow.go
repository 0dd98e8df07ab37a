package mir

import (
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// What follows is for the ownership analysis, which removes it, and for the borrow check.
// Before that analysis a Drop destroys only what is still there.
type (
	// Discard destroys what Place still owns, and makes it unavailable whatever its type.
	Discard struct {
		Span  source.Span
		Place Place
	}
	// Mention uses Place without reading it.
	Mention struct {
		Span  source.Span
		Place Place
	}
	// Vacant starts a local that is `empty` or under construction.
	Vacant struct{ Local LocalID }
	// Abandon destroys what a local under construction holds, without its `free`.
	// Fields is the order in which those of a struct go.
	Abandon struct {
		Span   source.Span
		Local  LocalID
		Fields []int
	}
	// Renew precedes an assignment that moves a variable's destruction to a RenewedDrop, if
	// the variable is certain to hold nothing. The ownership analysis then sets Active.
	Renew struct {
		Local  LocalID
		Active bool
	}
	// RenewedDrop is Drop if its Renew is active, and otherwise nothing.
	RenewedDrop struct {
		Renew *Renew
		Drop  Drop
	}
	// Register is where a `defer` is reached.
	Register struct{ Deferral *Deferral }
	// Resume starts the block of a `defer`, whose named places are known to be there.
	Resume struct{ Deferral *Deferral }
	// Retire says that no registration of a `defer` is waiting any longer.
	Retire struct{ Deferral *Deferral }
	// Excuse is on a way out that resolves handles by itself: cancellation, or a failure under `try`.
	Excuse struct{ OnlyTemporaries bool }
	// Covers starts a Match with Missing states, which Local must not be able to have.
	Covers struct {
		Local LocalID
		Match *typed.Match
	}
	// Unmatched is reached when no arm of a match fits Local, which must then not be `empty`.
	Unmatched struct {
		Keyword source.Span
		Local   LocalID
	}

	// Freeze is a void value that forbids changes to Place until the last Mention of its local:
	// any change if it is the subject of a Guard, and otherwise those to the whole.
	Freeze struct {
		Place Place
		Guard bool
	}

	// IfOwned is a terminator that tests whether Place holds all of its value. With Union set it
	// asks if a variable is not `empty`, and so the variable must not have been moved from.
	IfOwned struct {
		Span        source.Span
		Place       Place
		Union       bool
		Explicit    bool // the program asks for `empty` in so many words
		Owned, Else BlockID
	}
)

// Deferral is a `defer` statement.
type Deferral struct {
	Span   source.Span
	InLoop bool
	// Named are the block's accesses to the variables outside it.
	Named []Mention
}

func (*Discard) statement()     {}
func (*Mention) statement()     {}
func (*Vacant) statement()      {}
func (*Abandon) statement()     {}
func (*Renew) statement()       {}
func (*RenewedDrop) statement() {}
func (*Register) statement()    {}
func (*Resume) statement()      {}
func (*Retire) statement()      {}
func (*Excuse) statement()      {}
func (*Covers) statement()      {}
func (*Unmatched) statement()   {}

func (*Freeze) value() {}

// Successors implements Terminator.
func (t *IfOwned) Successors() []BlockID { return []BlockID{t.Owned, t.Else} }
