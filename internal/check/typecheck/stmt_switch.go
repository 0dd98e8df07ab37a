package typecheck

import (
	"math/big"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/coverage"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// caseItem is an item of a switch as bounds on the subject; a plain value is both of them.
type caseItem struct {
	span              source.Span
	low, high         typed.Node
	lowOpen, highOpen bool
	isValue, isRange  bool
}

func (i caseItem) isConstant() bool {
	return (i.low == nil || constantOf(i.low) != nil) && (i.high == nil || constantOf(i.high) != nil)
}

// holds tests a constant item against a constant.
func (i caseItem) holds(value *typed.Value, t *types.Type) bool {
	return (i.low == nil || fold.Compare(ast.UpperRelation(i.lowOpen), constantOf(i.low), value, t)) &&
		(i.high == nil || fold.Compare(ast.UpperRelation(i.highOpen), value, constantOf(i.high), t))
}

// interval returns the whole numbers that a constant item takes; Low is above High if there are none.
func (i caseItem) interval(t *types.Type) typed.Range {
	low, high := t.Carrier().Bounds()
	if i.low != nil {
		low = constantOf(i.low).Integer
		if i.lowOpen {
			low = new(big.Int).Add(low, big.NewInt(1))
		}
	}
	if i.high != nil {
		high = constantOf(i.high).Integer
		if i.highOpen {
			high = new(big.Int).Sub(high, big.NewInt(1))
		}
	}
	return typed.Range{Low: low, High: high}
}

// switcher checks the clauses of one switch.
type switcher struct {
	*body
	subject     typed.Node // a place that holds it; nil if there is none
	values      map[string]source.Span
	spans       []caseItem       // the constant ranges and relations so far
	spanned     coverage.Numbers // what those take, if the subject has a Stored form
	taken       coverage.Numbers // the same for all constant items
	allConstant bool
}

func (b *body) switchStatement(statement *ast.Switch) typed.Node {
	s := &switcher{body: b, values: map[string]source.Span{}}
	result := &typed.Switch{Base: b.void(statement.Span)}
	var subject, declaration typed.Node
	if statement.Subject != nil {
		subject = b.expr(statement.Subject, nil)
		t := typeOf(subject)
		if !t.HasEquality() || isValueless(t) || t.Kind == types.Reference {
			b.errorf(diag.TypeMismatch, statement.Subject.Extent(), "cannot `switch` on `%s`", t)
			subject = b.invalid(statement.Subject.Extent())
		}
		s.allConstant = typeOf(subject).Stored() != nil
		if typeOf(subject).IsCopyable() {
			subject = b.value(subject)
			declaration, s.subject = b.hold(subject)
		} else {
			declaration, s.subject = b.hold(b.borrow(subject, forReading))
			s.subject, s.allConstant = referent(s.subject, spanOf(subject)), false
		}
	}
	for i, syntax := range statement.Clauses {
		result.Clauses = append(result.Clauses, s.clause(syntax, i == len(statement.Clauses)-1))
	}
	hasDefault := len(statement.Clauses) > 0 && len(statement.Clauses[len(statement.Clauses)-1].Items) == 0
	result.Exhaustive = hasDefault || s.coversAll(statement)
	var node typed.Node = result
	if s.allConstant {
		result.Subject = subject
	} else if declaration != nil {
		node = &typed.Sequence{Base: result.Base, Steps: []typed.Node{declaration, result}}
	}
	s.settleClauses(result, statement)
	return b.setExit(node, s.exit(result, hasDefault))
}

// settleClauses keeps the one form of test that the switch uses.
func (s *switcher) settleClauses(result *typed.Switch, statement *ast.Switch) {
	for i := range result.Clauses {
		clause := &result.Clauses[i]
		if !s.allConstant {
			clause.Ranges = nil
			continue
		}
		clause.Condition = nil
		if len(clause.Ranges) == 0 && len(statement.Clauses[i].Items) > 0 {
			clause.Ranges = []typed.Range{{Low: big.NewInt(1), High: big.NewInt(0)}} // not the default, though nothing hits it
		}
	}
}

func (s *switcher) exit(result *typed.Switch, hasDefault bool) exit {
	way, next := leaves, continues
	for _, clause := range slices.Backward(result.Clauses) {
		if own := s.exitOf(clause.Body); !clause.FallsThrough || own != continues {
			next = own
		}
		way = min(way, next)
	}
	switch {
	case hasDefault:
		return way
	case result.Exhaustive:
		return min(way, leavesInFlow)
	}
	return continues
}

func (s *switcher) clause(syntax ast.Clause, isLast bool) typed.Clause {
	var clause typed.Clause
	for _, written := range syntax.Items {
		if s.subject == nil {
			if _, isRange := written.Value.(*ast.Range); isRange || written.Relation != ast.NoOperator {
				s.errorf(diag.TypeMismatch, written.Span, "without a subject, each item of a `switch` is a condition")
				clause.Condition = s.invalidOf(s.Types.Bool, written.Span)
				continue
			}
			clause.Condition = s.logical(ast.Or, clause.Condition, s.condition(written.Value))
			continue
		}
		item, test := s.item(written)
		clause.Condition = s.logical(ast.Or, clause.Condition, test)
		if isInvalid(test) || !item.isConstant() {
			s.allConstant = false
			continue
		}
		s.checkOverlap(item)
		if t := typeOf(s.subject); t.Stored() != nil {
			if interval := item.interval(t); interval.Low.Cmp(interval.High) <= 0 {
				clause.Ranges = append(clause.Ranges, interval)
				s.taken.Add(interval)
				if !item.isValue {
					s.spanned.Add(interval)
				}
			}
		}
	}
	statements := syntax.Body
	if n := len(statements); n > 0 && !isLast {
		if jump, ok := statements[n-1].(*ast.Jump); ok && jump.Kind == ast.Fallthrough {
			statements, clause.FallsThrough = statements[:n-1], true
		}
	}
	clause.Body = s.statements(syntax.Span, statements)
	if clause.FallsThrough && s.exitOf(clause.Body) == leaves {
		s.errorf(diag.UnreachableStatement, syntax.Body[len(statements)].Extent(), "this statement can never run")
	}
	return clause
}

// item checks one item, and returns it with the test that it stands for.
func (s *switcher) item(written ast.CaseItem) (caseItem, typed.Node) {
	t, span := typeOf(s.subject), written.Span
	bound := func(expr ast.Expr) typed.Node {
		if expr == nil {
			return nil
		}
		node := s.inUnitOf(s.operand(expr, t), t)
		if s.peek(node) != nil {
			return s.value(node)
		}
		return node
	}
	item := caseItem{span: span}
	if bounds, ok := written.Value.(*ast.Range); ok {
		item.low, item.high, item.highOpen, item.isRange = bound(bounds.Low), bound(bounds.High), bounds.Exclusive, true
		return item, s.inRange(s.subject, item.low, item.high, bounds.Exclusive, span)
	}
	value, relation := bound(written.Value), written.Relation
	switch relation {
	case ast.NoOperator:
		item.low, item.high, item.isValue, relation = value, value, true, ast.Equal
	case ast.Less, ast.LessEqual:
		item.high, item.highOpen = value, relation == ast.Less
	default:
		item.low, item.lowOpen = value, relation == ast.Greater
	}
	return item, s.compare(relation, s.subject, value, span)
}

func (s *switcher) checkOverlap(item caseItem) {
	t := typeOf(s.subject)
	if isText(t) {
		t = s.Types.String
	}
	var earlier source.Span
	if item.isValue {
		key := fold.Key(constantOf(item.low), t)
		earlier = s.values[key]
		for _, other := range s.spansNear(item, t) {
			if other.holds(constantOf(item.low), t) {
				earlier = other.span
			}
		}
		s.values[key] = item.span
	} else {
		earlier = s.overlappedBy(item, t)
		s.spans = append(s.spans, item)
	}
	if earlier.IsValid() {
		d := s.errorf(diag.OverlappingCase, item.span, "an earlier item of this `switch` already covers this")
		if earlier != item.span {
			d.NoteAt(earlier, "it is here")
		}
	}
}

// spansNear returns the earlier ranges and relations, unless an item is plainly apart from them all.
func (s *switcher) spansNear(item caseItem, t *types.Type) []caseItem {
	if len(s.spans) == 0 || t.Stored() != nil && item.low != nil && !s.spanned.Overlaps(item.interval(t)) {
		return nil
	}
	return s.spans
}

// overlappedBy finds a range that overlaps a new one. It gives the item's own span if earlier items together cover it.
func (s *switcher) overlappedBy(item caseItem, t *types.Type) source.Span {
	startsIn := func(a, b caseItem) bool {
		return a.low != nil && b.holds(constantOf(a.low), t) && a.holds(constantOf(a.low), t)
	}
	for _, other := range s.spansNear(item, t) {
		if item.isRange && other.isRange && (startsIn(item, other) || startsIn(other, item) || item.low == nil && other.low == nil) {
			return other.span
		}
	}
	if t.Stored() != nil {
		if own := item.interval(t); own.Low.Cmp(own.High) <= 0 && s.taken.Covers(own) {
			return item.span
		}
	}
	return source.Span{}
}

// coversAll reports whether constant items take every value, and warns of an enum's members that they leave.
func (s *switcher) coversAll(statement *ast.Switch) bool {
	if s.subject == nil || typeOf(s.subject).Stored() == nil {
		return false
	}
	t := typeOf(s.subject)
	if t.Is(types.Enum) {
		var left []string
		for _, member := range t.DistinctMembers() {
			if _, named := s.values[member.Value.String()]; !named {
				left = append(left, "`"+member.Name+"`")
			}
		}
		if len(left) > 0 && s.allConstant {
			s.warningf(diag.IncompleteSwitch, keywordOf(statement.Span, "switch"), "this `switch` has no case for %s", strings.Join(left, ", ")).
				Helpf("add them, or a `default`")
		}
		if t.Carrier().Shape().OpenBits == 0 {
			return len(left) == 0
		}
	}
	low, high := t.Bounds()
	return s.taken.Covers(typed.Range{Low: low, High: high})
}
