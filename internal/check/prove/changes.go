package prove

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// changes is what it takes to tell which locals a statement or a loop may change.
type changes struct {
	escapes []bool // by local: a raw pointer can change it at any time
	// lent maps a temporary to the local that it borrows implicitly. That can still be read until the call.
	lent         map[mir.LocalID]mir.LocalID
	predecessors [][]mir.BlockID
	visited      []mir.BlockID // by block: the head of the loop that last looked at it
}

func (a *analysis) findChanges() {
	a.escapes = make([]bool, len(a.body.Locals))
	a.lent = map[mir.LocalID]mir.LocalID{}
	a.predecessors = make([][]mir.BlockID, len(a.body.Blocks))
	a.visited = make([]mir.BlockID, len(a.body.Blocks))
	for _, id := range a.order {
		block := &a.body.Blocks[id]
		for _, target := range block.Terminator.Successors() {
			a.predecessors[target] = append(a.predecessors[target], id)
		}
		for _, statement := range block.Statements {
			if assign, ok := statement.(*mir.Assign); ok {
				a.noteBorrow(assign)
			}
		}
	}
}

func (a *analysis) noteBorrow(assign *mir.Assign) {
	borrow, ok := assign.Value.(*mir.Borrow)
	if !ok || !a.matters(&borrow.Place) {
		return
	}
	switch access := mir.BorrowAccess(assign.Place.Type); {
	case access == mir.Addresses:
		a.escapes[borrow.Place.Local] = true
	case access == mir.Excludes && borrow.Implicit && !isReborrowedSlice(&borrow.Place, assign):
		a.lent[assign.Place.Local] = borrow.Place.Local
	}
}

// matters reports whether the value of a local depends on what is in a place under it.
func (a *analysis) matters(place *mir.Place) bool {
	if place.Static != nil {
		return false
	}
	at := a.body.Locals[place.Local].Type
	for _, step := range place.Steps {
		if at.Is(types.Slice) || at.Is(types.RawPointer) || !holdsLength(step.Type) {
			return false
		}
		at = step.Type
	}
	return true
}

func isReborrowedSlice(place *mir.Place, assign *mir.Assign) bool {
	return place.Type.Is(types.Slice) && assign.Place.Type.Is(types.Slice)
}

// changedBy visits the locals that may have another value after a statement.
func (a *analysis) changedBy(statement mir.Statement, changed func(mir.LocalID)) {
	assign, _ := statement.(*mir.Assign)
	mir.Visitor(func(place *mir.Place, access mir.Access, _ source.Span) {
		switch access {
		case mir.Writes:
		case mir.Excludes:
			if isReborrowedSlice(place, assign) {
				return
			}
		case mir.Reads, mir.Moves:
			if owner, ok := a.lent[place.Local]; ok && place.Static == nil {
				changed(owner)
			}
			if place.Type.Is(types.Slice) || !place.Type.HoldsMutableReference() {
				return
			}
		default:
			return
		}
		if a.matters(place) {
			changed(place.Local)
			if alias := a.body.Locals[place.Local].Alias; alias != nil && alias.Static == nil && len(place.Steps) > 0 {
				changed(alias.Local)
			}
		}
	}).Statement(statement)
}

func (a *analysis) forget(local mir.LocalID) {
	if a.locals.get(int32(local)) != 0 {
		a.locals = a.locals.with(int32(local), 0)
	}
}

// enterLoop forgets the locals that change on any way from a block back to itself.
func (a *analysis) enterLoop(head mir.BlockID) {
	var pending []mir.BlockID
	reach := func(block mir.BlockID) {
		if a.visited[block] != head {
			a.visited[block], pending = head, append(pending, block)
		}
	}
	for _, from := range a.predecessors[head] {
		if a.rank[from] >= a.rank[head] {
			reach(from)
		}
	}
	for len(pending) > 0 {
		block := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		statements := a.body.Blocks[block].Statements
		if !a.work.spend(1 + len(statements)) {
			a.locals = nil
			return
		}
		for _, statement := range statements {
			a.changedBy(statement, a.forget)
		}
		if block != head {
			for _, from := range a.predecessors[block] {
				reach(from)
			}
		}
	}
}
