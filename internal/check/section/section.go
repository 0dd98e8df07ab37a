// Package section finds where in a flow graph a critical section is open.
//
// Sections end in the reverse order of their start, so the state at a point is only a depth. Where
// paths share cleanup code it differs between them, and the least and the greatest are kept.
package section

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/types"
)

// The library's names for critical sections.
const (
	Module   = "platform/irq"
	TypeName = "CriticalSection"
)

// IsType reports whether a type is that of a critical section.
func IsType(t *types.Type) bool {
	return t != nil && t.Origin != nil && t.Origin.Name == TypeName && t.Origin.Module == Module
}

func isSection(local mir.Local) bool { return local.Source != nil && IsType(local.Type) }

// In reports whether a body has a critical section.
func In(body *mir.Body) bool { return slices.ContainsFunc(body.Locals, isSection) }

// Depth is how many sections are open before a statement.
type Depth struct{ least, most int }

// IsMasked reports whether a section is open on every path.
func (d Depth) IsMasked() bool { return d.least > 0 }

// MayBeMasked reports whether a section is open on some path.
func (d Depth) MayBeMasked() bool { return d.most > 0 }

// Map has the depths in one graph. The nil map is that of a body with no section.
type Map struct {
	depths [][]Depth // by block, then by statement; the last is for the terminator
	around map[mir.LocalID]Depth
	body   *mir.Body
}

// Find maps one of the graphs of a body.
func Find(body *mir.Body, blocks []mir.Block) *Map {
	if !In(body) {
		return nil
	}
	m := &Map{depths: make([][]Depth, len(blocks)), around: map[mir.LocalID]Depth{}, body: body}
	arrive := func(id mir.BlockID, depth Depth) (isNews bool) {
		if m.depths[id] == nil {
			m.depths[id] = make([]Depth, len(blocks[id].Statements)+1)
			m.depths[id][0] = depth
			return true
		}
		known := m.depths[id][0]
		m.depths[id][0] = Depth{min(known.least, depth.least), max(known.most, depth.most)}
		return m.depths[id][0] != known
	}
	order := mir.ReversePostorder(blocks)
	for isStale := arrive(0, Depth{}); isStale; {
		isStale = false
		for _, id := range order {
			depths := m.depths[id]
			for i, statement := range blocks[id].Statements {
				depths[i+1] = m.after(statement, depths[i])
			}
			for _, successor := range blocks[id].Terminator.Successors() {
				isStale = arrive(successor, depths[len(depths)-1]) || isStale
			}
		}
	}
	return m
}

func (m *Map) after(statement mir.Statement, depth Depth) Depth {
	var ended mir.LocalID
	switch s := statement.(type) {
	case *mir.Assign:
		if !m.holdsSection(&s.Place) {
			return depth
		}
		m.around[s.Place.Local] = depth
		limit := len(m.around) // so that even a loop that never ends its section comes to rest
		return Depth{min(depth.least+1, limit), min(depth.most+1, limit)}
	case *mir.Drop:
		if m.holdsSection(&s.Place) {
			ended = s.Place.Local
		}
	case *mir.Discard:
		if m.holdsSection(&s.Place) {
			ended = s.Place.Local
		}
	case *mir.Dead:
		ended = s.Local
	}
	if around, isKnown := m.around[ended]; isKnown {
		return Depth{min(depth.least, around.least), min(depth.most, around.most)}
	}
	return depth
}

func (m *Map) holdsSection(place *mir.Place) bool {
	return place.IsWhole() && isSection(m.body.Locals[place.Local])
}

// Before returns the depth before a statement of a reachable block, or one past the last, before its terminator.
func (m *Map) Before(block mir.BlockID, index int) Depth {
	if m == nil {
		return Depth{}
	}
	return m.depths[block][index]
}

// Unmasks reports whether a statement can end the outermost section.
func (m *Map) Unmasks(block mir.BlockID, index int) bool {
	before, after := m.Before(block, index), m.Before(block, index+1)
	return after.most < before.most && !after.IsMasked()
}
