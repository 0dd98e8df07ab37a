package emit

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/debuginfo"
	"github.com/secc-lang/secc/ssa"
)

// placedPiece is a piece of a variable, and the code in which it is there.
type placedPiece struct {
	debuginfo.Range
	debuginfo.Piece
}

var everywhere = debuginfo.Range{End: math.MaxUint32}

// describeVariables joins the records of a scope into variables.
func (e *Emitter) describeVariables(records []int32) (variables []debuginfo.Variable) {
	source := e.Func.Source
	// The legaliser adds the records of words at the end.
	slices.SortStableFunc(records, func(a, b int32) int { return cmp.Compare(source.Variables[a].Pos, source.Variables[b].Pos) })
	for len(records) > 0 {
		first := &source.Variables[records[0]]
		var parts [][]placedPiece
		for ; len(records) > 0 && isSameVariable(first, &source.Variables[records[0]]); records = records[1:] {
			if part := e.placesOf(records[0]); len(part) > 0 {
				parts = append(parts, part)
			}
		}
		declared := &source.Positions[first.Pos]
		variables = append(variables, debuginfo.Variable{
			Name: first.Name, TypeKey: first.TypeName, File: declared.File, Line: declared.Line,
			IsParameter: first.Parameter, Locations: joinParts(parts),
		})
	}
	return variables
}

func isSameVariable(a, b *ssa.Variable) bool { return a.Pos == b.Pos && a.Name == b.Name }

// placesOf returns where a record is, in order of the starts of the ranges, which may overlap.
func (e *Emitter) placesOf(index int32) (places []placedPiece) {
	f := e.Func
	record, binding := &f.Source.Variables[index], f.Bindings[index]
	piece := debuginfo.Piece{Offset: record.Offset, Size: int64(binding.Size), Place: debuginfo.Constant, Value: binding.Constant}
	switch {
	case record.Slot != 0:
		at, isUsed := f.FromCaller(mach.NewRef(mach.RefSlot, record.Slot-1))
		if !isUsed {
			return nil
		}
		piece = (debuginfo.Piece{Place: debuginfo.InFrame, Value: at + record.Offset})
		if record.Indirect {
			piece = debuginfo.Piece{Place: debuginfo.BehindFrame, Value: at, Displacement: record.Offset}
		}
	case record.Constant != "":
		var bytes [8]byte
		piece.Size = int64(copy(bytes[:], record.Constant))
		piece.Value = int64(binary.LittleEndian.Uint64(bytes[:]))
	case !binding.IsConstant:
		for _, s := range e.tracker.stays[binding.Reg] {
			if s.where < mach.PhysCount {
				piece.Place, piece.Value = debuginfo.InRegister, int64(e.description.Unwinding.Numbers[s.where])
			} else {
				piece.Place = debuginfo.InFrame
				piece.Value, _ = f.FromCaller(mach.NewRef(mach.RefSpill, s.where-mach.PhysCount))
			}
			if code := s.code(&e.Buffer); code.Start < code.End {
				places = append(places, placedPiece{code, piece})
			}
		}
		slices.SortStableFunc(places, func(a, b placedPiece) int { return cmp.Compare(a.Start, b.Start) })
		return places
	}
	return []placedPiece{{everywhere, piece}}
}

// joinParts cuts the code wherever some part of a variable moves.
func joinParts(parts [][]placedPiece) (locations []debuginfo.Location) {
	slices.SortStableFunc(parts, func(a, b []placedPiece) int { return cmp.Compare(a[0].Offset, b[0].Offset) })
	var cuts []uint32
	for _, part := range parts {
		for _, p := range part {
			cuts = append(cuts, p.Start, p.End)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	lasting := make([]placedPiece, len(parts)) // of those that have started, the one that ends last
	for i := 1; i < len(cuts); i++ {
		location := debuginfo.Location{Range: debuginfo.Range{Start: cuts[i-1], End: cuts[i]}}
		for j := range parts {
			for ; len(parts[j]) > 0 && parts[j][0].Start <= location.Start; parts[j] = parts[j][1:] {
				if parts[j][0].End > lasting[j].End {
					lasting[j] = parts[j][0]
				}
			}
			if lasting[j].End > location.Start {
				location.Pieces = append(location.Pieces, lasting[j].Piece)
			}
		}
		if last := len(locations) - 1; last >= 0 && locations[last].End == location.Start && slices.Equal(locations[last].Pieces, location.Pieces) {
			locations[last].End = location.End
		} else if len(location.Pieces) > 0 {
			locations = append(locations, location)
		}
	}
	return locations
}

// endLocations keeps the locations within a function of some size.
func endLocations(scopes []debuginfo.Scope, size uint32) {
	for _, scope := range scopes {
		for i, variable := range scope.Variables {
			if len(variable.Locations) == 0 {
				continue
			}
			switch last := &variable.Locations[len(variable.Locations)-1]; {
			case last.Range == everywhere:
				last.Range = debuginfo.Range{}
			case last.Start >= size:
				scope.Variables[i].Locations = variable.Locations[:len(variable.Locations)-1]
			default:
				last.End = min(last.End, size)
			}
		}
	}
}
