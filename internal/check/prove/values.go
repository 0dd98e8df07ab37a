package prove

import (
	"math/big"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

func isNumber(t *types.Type) bool {
	stored := t.Stored()
	return stored != nil && stored.Kind == types.Integer
}

func isText(t *types.Type) bool { return t.Is(types.String) || t.Is(types.StringView) }

// holdsLength reports whether a slice, a collection or text can be found in a value.
func holdsLength(t *types.Type) bool { return t.HoldsReference() || t.IsCounted() || !t.IsTrivial() }

// limits returns what the storage of a number can hold.
func limits(t *types.Type) interval {
	low, high := t.Stored().Limits()
	return interval{low, high}
}

// unknown returns a new value, of which only the type is known.
func (a *analysis) unknown(t *types.Type) value {
	if !isNumber(t) {
		return a.define(definition{fact: a.lengths})
	}
	f := a.bounds[t]
	if f == nil {
		f = &fact{}
		f.low, f.high = t.Bounds()
		if f.isEmpty() {
			f.interval = limits(t)
		}
		a.bounds[t] = f
	}
	return a.define(definition{fact: f})
}

func (a *analysis) local(id mir.LocalID) value {
	if a.escapes[id] {
		return a.unknown(a.body.Locals[id].Type)
	}
	v := a.locals.get(int32(id))
	if v == 0 {
		v = a.unknown(a.body.Locals[id].Type)
		a.locals = a.locals.with(int32(id), v)
	}
	return v
}

// A part is one step into a value.
type part struct {
	whole value
	kind  mir.StepKind
	index int64
	// owner is the local through which the elements of a slice are seen. Its value stands only for its length.
	owner mir.LocalID
}

// read returns the value in a place. The parts of a local are followed only for the lengths in them.
func (a *analysis) read(place *mir.Place) value {
	var v value
	var at *types.Type
	switch static := place.Static; {
	case static == nil:
		v, at = a.local(place.Local), a.body.Locals[place.Local].Type
	case static.Mutable:
		return a.unknown(place.Type)
	default:
		if a.statics[static] == 0 {
			a.statics[static] = a.unknown(static.Type)
		}
		v, at = a.statics[static], static.Type
	}
	for _, step := range place.Steps {
		key := part{whole: v, kind: step.Kind, index: step.Index}
		isLength := a.isLengthField(at, step)
		switch {
		case !isLength && !holdsLength(step.Type), at.Is(types.RawPointer), step.Kind == mir.ErrorValue:
			return a.unknown(place.Type)
		case step.Kind == mir.Referent:
			at = step.Type
			continue
		case at.Is(types.Slice):
			key.owner = place.Local
			if at.Carrier().Mutable || !a.isImmutable(place) {
				return a.unknown(place.Type)
			}
		}
		if step.Kind == mir.Element {
			key.index = int64(a.local(mir.LocalID(step.Index)))
		}
		if a.parts[key] == 0 {
			a.parts[key] = a.define(definition{fact: a.lengths})
		}
		v, at = a.parts[key], step.Type
		if isLength {
			return a.asLength(v, at)
		}
	}
	return v
}

func (a *analysis) isImmutable(place *mir.Place) bool {
	local := a.body.Locals[place.Local].Source
	return place.Static != nil || local != nil && !local.Mutable && !local.Type.HoldsMutableReference()
}

// isLengthField reports whether a step reads the size of text or of a variadic parameter, which only the library writes.
func (a *analysis) isLengthField(whole *types.Type, step mir.Step) bool {
	if step.Kind != mir.Field || !isNumber(step.Type) || a.body.Func.Library {
		return false
	}
	return isText(whole) || whole.IsCollection() || whole.Origin != nil && whole.Origin.Name == "_Pack" && whole.Origin.Module == "core"
}

func (a *analysis) operand(operand *mir.Operand) value {
	switch {
	case operand.Kind != mir.Constant:
		return a.read(&operand.Place)
	case operand.Value.Integer != nil && isNumber(operand.Type()):
		return a.number(point(operand.Value.Integer))
	default:
		return a.unknown(operand.Type())
	}
}

// operands returns the values of the arguments of a check.
func (a *analysis) operands(operands []mir.Operand) (values [2]value) {
	for i := range operands {
		values[i] = a.operand(&operands[i])
	}
	return values
}

// evaluate returns the value that an assignment stores, or 0 if nothing is known about it.
func (a *analysis) evaluate(assign *mir.Assign) value {
	t := assign.Place.Type
	if !isNumber(t) {
		return a.carried(assign)
	}
	switch v := assign.Value.(type) {
	case *mir.Use:
		return a.convert(&v.Operand, t)
	case *mir.Length:
		return a.asLength(a.length(&v.Place), t)
	case *mir.Unary:
		if v.Operator == ast.Not && isNumber(v.Operand.Type()) {
			return a.test(a.operand(&v.Operand), equal, a.zero)
		}
	case *mir.Binary:
		return a.binary(v.Operator, &v.Left, &v.Right, v.Exact, t)
	case *mir.Intrinsic:
		switch v.Operation {
		case typed.Cast:
			return a.convert(&v.Arguments[0], t)
		case typed.Remainder: // as in the test of a contract
			return a.binary(ast.Remainder, &v.Arguments[0], &v.Arguments[1], false, t)
		default:
		}
	case *mir.Call:
		return a.asLength(a.call(v), t)
	case *mir.Zero:
		if !a.body.Func.HasErrors {
			return a.zero
		}
	}
	return 0
}

// carried is evaluate for what is not a number.
func (a *analysis) carried(assign *mir.Assign) value {
	if !holdsLength(assign.Place.Type) {
		return 0
	}
	switch v := assign.Value.(type) {
	case *mir.Use:
		if holdsLength(v.Operand.Type()) {
			return a.operand(&v.Operand)
		}
	case *mir.Borrow:
		if assign.Place.Type.Is(types.Slice) {
			return a.length(&v.Place)
		}
		if holdsLength(v.Place.Type) {
			return a.read(&v.Place)
		}
	}
	return 0
}

// asLength adds that a length, which is read as the uint t, fits an int.
func (a *analysis) asLength(v value, t *types.Type) value {
	if v == 0 || !a.narrow(v, interval{zero, shiftRight(limits(t).high, one)}) {
		return a.unknown(t)
	}
	return v
}

func (a *analysis) length(place *mir.Place) value {
	switch carrier := place.Type.Carrier(); carrier.Kind {
	case types.Array:
		return a.number(point(big.NewInt(carrier.Length)))
	case types.Slice:
		return a.read(place)
	default:
		if carrier.IsCollection() {
			stored := *place
			stored.Type = carrier.Fields()[types.LengthField].Type
			stored.Steps = append(slices.Clip(place.Steps), mir.Step{Kind: mir.Field, Index: types.LengthField, Type: stored.Type})
			return a.read(&stored)
		}
		return a.define(definition{fact: a.lengths})
	}
}

// convert keeps the value of a number that fits its new type.
func (a *analysis) convert(operand *mir.Operand, t *types.Type) value {
	if !isNumber(operand.Type()) {
		return 0
	}
	if v := a.operand(operand); a.fact(v).within(limits(t)) {
		return v
	}
	return 0
}

func (a *analysis) binary(operator ast.Operator, left, right *mir.Operand, exact bool, t *types.Type) value {
	if !isNumber(left.Type()) || !isNumber(right.Type()) {
		return 0
	}
	x, y := a.operand(left), a.operand(right)
	if holds := orderOf(operator); holds != 0 {
		return a.test(x, holds, y)
	}
	result, known := a.exactly(operator, x, y)
	room := limits(t)
	if known && exact {
		result = result.meet(room)
	}
	if !known || result.isEmpty() || !result.within(room) {
		result = room
	}
	return a.number(result)
}

// test returns the bool that says whether x compares with y in one of the given ways.
func (a *analysis) test(x value, holds order, y value) value {
	truth, possible := interval{zero, one}, a.compare(x, y)
	if possible&holds == 0 {
		truth.high = zero
	} else if possible&^holds == 0 {
		truth.low = one
	}
	return a.define(definition{fact: &fact{interval: truth}, test: holds, left: x, right: y})
}

// call knows the lengths that the library computes.
func (a *analysis) call(call *mir.Call) value {
	if !call.Func.Library || len(call.Arguments) != 1 {
		return 0
	}
	subject := call.Arguments[0].Type()
	if subject.Kind == types.Reference {
		subject = subject.Element
	}
	switch name := call.Func.Name; {
	case name != "_RuneCount" && !strings.HasSuffix(name, ".Len"):
		return 0
	case isText(subject):
		return a.operand(&call.Arguments[0])
	default:
		return a.define(definition{fact: a.lengths})
	}
}
