package typecheck

import (
	"math"
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// staticLoan is a borrow that the initializer of one static takes of another. It lasts for the whole run.
type staticLoan struct {
	span    source.Span
	mutable bool
	path    []indexRange // the fields and elements that lead to it
}

// indexRange is a field's index, or the indices that an element or a slice may have.
type indexRange struct{ first, last int64 }

// recordLoans finds the borrows that a static's value is built from, and rejects those that conflict.
func (e *env) recordLoans(value typed.Node) {
	switch node := value.(type) {
	case *typed.Borrow:
		e.recordLoan(node.Place, node.Base, nil)
	case *typed.Subslice:
		covered := indexRange{constantIndex(node.Low, 0), constantIndex(node.High, math.MaxInt64)}
		if !node.Inclusive {
			covered.last--
		}
		e.recordLoan(node.Place, node.Base, []indexRange{covered})
	case *typed.Retype:
		e.recordLoans(node.Operand)
	case *typed.MakeView:
		e.recordLoans(node.Object)
	case *typed.Variant:
		e.recordLoans(node.Payload)
	case *typed.Struct:
		for _, part := range node.Fields {
			e.recordLoans(part.Value)
		}
	case *typed.Array:
		for _, element := range node.Elements {
			e.recordLoans(element)
		}
	}
}

func constantIndex(index typed.Node, otherwise int64) int64 {
	if value := constantOf(index); value != nil && value.Integer.IsInt64() {
		return value.Integer.Int64()
	}
	return otherwise
}

func (e *env) recordLoan(place typed.Node, borrow typed.Base, path []indexRange) {
	switch step := place.(type) {
	case *typed.Field:
		e.recordLoan(step.Place, borrow, slices.Insert(path, 0, indexRange{int64(step.Index), int64(step.Index)}))
	case *typed.Element:
		if typeOf(step.Place).Is(types.Array) {
			e.recordLoan(step.Place, borrow, slices.Insert(path, 0, indexRange{constantIndex(step.Index, 0), constantIndex(step.Index, math.MaxInt64)}))
		}
	case *typed.Global:
		loan := staticLoan{span: borrow.Span, mutable: borrow.Type.Mutable, path: path}
		for _, earlier := range e.staticLoans[step.Static] {
			if (loan.mutable || earlier.mutable) && earlier.span != loan.span && loan.overlaps(earlier) {
				e.errorf(diag.NotMutable, loan.span, "another static borrows this part of `%s` for the whole run, and one of the two is `ref mut`", step.Static.Name).
					NoteAt(earlier.span, "the other borrow is here")
				return
			}
		}
		e.staticLoans[step.Static] = append(e.staticLoans[step.Static], loan)
	}
}

func (l staticLoan) overlaps(other staticLoan) bool {
	for i := range min(len(l.path), len(other.path)) {
		if l.path[i].last < other.path[i].first || other.path[i].last < l.path[i].first {
			return false
		}
	}
	return true
}
