package codegen

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// operationCase gathers small functions that each do one operation in one shape.
type operationCase struct {
	text   strings.Builder
	runs   []irtest.Run
	random *rand.Rand
	edges  [ssa.Tuple][]interp.Value
	count  int
}

// pick returns an edge value, or now and then any value.
func (c *operationCase) pick(t ssa.Type) interp.Value {
	if c.edges[t] == nil {
		c.edges[t] = irtest.EdgeValues(t)
	}
	if edges := c.edges[t]; c.random.IntN(4) > 0 {
		return edges[c.random.IntN(len(edges))]
	}
	return irtest.RandomValue(c.random, t)
}

// operand writes one in a shape: a parameter, a load, a literal, or a register with dirty upper bits.
func operand(name string, shape int, literal interp.Value) (setUp, text string) {
	t := literal.Type
	switch {
	case shape == 1:
		return fmt.Sprintf("slot %[1]s_slot size 8 align 8; store &%[1]s_slot, %[1]s; call nothing()\n", name),
			fmt.Sprintf("%[1]s_loaded = load %[2]v &%[1]s_slot\n", name, t)
	case shape == 2:
		return "", fmt.Sprintf("%s_loaded = const %v %v\n", name, t, literal)
	case shape == 3 && t.IsInteger() && t > ssa.I1 && t < ssa.I64:
		return "", fmt.Sprintf("%[1]s_wide = zero_extend i64 %[1]s; %[1]s_dirty = or %[1]s_wide, %[3]d; %[1]s_loaded = truncate %[2]v %[1]s_dirty\n",
			name, t, int64(-0x5b)<<t.Bits())
	}
	return "", ""
}

// add adds functions that end in body, which defines r from $a and $b, with runs that allowed accepts.
func (c *operationCase) add(from, to ssa.Type, body string, allowed func(a, b interp.Value) bool) {
	for _, shapes := range [][2]int{{0, 0}, {0, 1}, {1, 0}, {0, 2}, {0, 2}, {0, 2}, {1, 2}, {2, 0}, {3, 3}, {3, 2}} {
		name, literals := fmt.Sprint("f", c.count), [2]interp.Value{c.pick(from), c.pick(from)}
		if c.count++; !strings.Contains(body, "$b") && shapes[1] == 2 {
			continue
		}
		var setUps, texts string
		shaped := body
		for i, parameter := range []string{"a", "b"} {
			setUp, text := operand(parameter, shapes[i], literals[i])
			if setUps, texts = setUps+setUp, texts+text; text != "" {
				shaped = strings.ReplaceAll(shaped, "$"+parameter, parameter+"_loaded")
			}
		}
		fmt.Fprintf(&c.text, "func %s(a %[2]v, b %[2]v) %v {\n%s%s%s\nreturn r\n}\n", name, from, to, setUps, texts, strings.ReplaceAll(shaped, "$", ""))
		for range 10 {
			args := []interp.Value{c.pick(from), c.pick(from)}
			for i := range args {
				if shapes[i] == 2 {
					args[i] = literals[i]
				}
			}
			if c.random.IntN(8) == 0 && shapes[0] != 2 {
				args[0] = args[1]
			}
			if allowed == nil || allowed(args[0], args[1]) {
				c.runs = append(c.runs, irtest.Run{Function: name, Args: args})
			}
		}
	}
}

// addTest uses the i1 of an operation as a value, and to choose, branch and check.
func (c *operationCase) addTest(op ssa.Op, t ssa.Type) {
	test := fmt.Sprintf("c = %v $a, $b\n", op)
	c.add(t, ssa.I32, test+"r = zero_extend i32 c", nil)
	c.add(t, t, test+"r = select c, a, b", nil)
	c.add(t, ssa.I8, test+"branch c, yes, no\nyes:\nreturn 7\nno:\nr = const i8 9", nil)
	c.add(t, t, test+"d = not c; check d reason 3; r = select c, b, a", nil)
}

func (c *operationCase) addInteger(t ssa.Type) {
	for op := ssa.OpAdd; op <= ssa.OpLessEqU; op++ {
		body := fmt.Sprintf("r = %v $a, $b", op)
		switch {
		case op == ssa.OpCheck, op == ssa.OpSwapBytes && t == ssa.I8:
		case op == ssa.OpNeg, op == ssa.OpNot, op >= ssa.OpLeadingZeros && op <= ssa.OpReverseBits:
			c.add(t, t, fmt.Sprintf("r = %v $a", op), nil)
		case op >= ssa.OpDivS && op <= ssa.OpRemU:
			c.add(t, t, body, func(a, b interp.Value) bool {
				return b.Int64() != 0 && (b.Int64() != -1 || a.Int64() != -1<<(t.Bits()-1))
			})
		case op >= ssa.OpShl && op <= ssa.OpShrU:
			c.add(t, t, body, func(_, b interp.Value) bool { return b.Uint64() < uint64(t.Bits()) })
			c.add(t, t, fmt.Sprintf("n = and $b, %d; r = %v $a, n", t.Bits()-1, op), nil)
		case op.HasReason():
			c.add(t, t, body+" reason 2", nil)
		case op >= ssa.OpAddOverflowsS:
			c.addTest(op, t)
		case t == ssa.I64:
			c.add(t, t, body, nil)
		default:
			c.add(t, ssa.I64, fmt.Sprintf("x = %v $a, $b; r = zero_extend i64 x", op), nil)
		}
	}
	for _, op := range []ssa.Op{ssa.OpAdd, ssa.OpSub, ssa.OpAnd, ssa.OpXor} {
		c.add(t, ssa.I1, fmt.Sprintf("x = %v $a, $b; r = less_s x, 0", op), nil)
		c.add(t, ssa.I1, fmt.Sprintf("x = %v $a, $b; r = eq x, 0", op), nil)
		c.add(t, t, fmt.Sprintf("slot s size 8 align 8; store &s, a; call nothing(); x = load %v &s; y = %v x, $b; store &s, y; r = load %[1]v &s", t, op), nil)
	}
	for wider := t + 1; wider <= ssa.I64; wider++ {
		c.add(t, wider, fmt.Sprintf("r = zero_extend %v $a", wider), nil)
		c.add(t, wider, fmt.Sprintf("r = sign_extend %v $a", wider), nil)
	}
	c.add(t, ssa.I1, "r = truncate i1 $a", nil)
}

func (c *operationCase) addFloat(t ssa.Type) {
	for op := ssa.OpFloatEq; op <= ssa.OpFloatLessEq; op++ {
		c.addTest(op, t)
	}
	for op := ssa.OpFloatAdd; op <= ssa.OpFloatSqrt; op++ {
		if op < ssa.OpFloatNeg {
			c.add(t, t, fmt.Sprintf("r = %v $a, $b", op), nil)
		} else {
			c.add(t, t, fmt.Sprintf("r = %v $a", op), nil)
		}
	}
	other := ssa.F32 + ssa.F64 - t
	c.add(t, other, fmt.Sprintf("r = float_to_float %v $a", other), nil)
	c.add(t, ssa.IntegerType(t.Bits()), fmt.Sprintf("r = bitcast i%d $a", t.Bits()), nil)
	for integer := ssa.I8; integer <= ssa.I64; integer++ {
		limit := math.Ldexp(1, integer.Bits())
		c.add(integer, t, fmt.Sprintf("r = int_to_float_s %v $a", t), nil)
		c.add(integer, t, fmt.Sprintf("r = int_to_float_u %v $a", t), nil)
		c.add(t, integer, fmt.Sprintf("r = float_to_int_s %v $a", integer), func(a, _ interp.Value) bool { return math.Abs(a.Float()) < limit/2 })
		c.add(t, integer, fmt.Sprintf("r = float_to_int_u %v $a", integer), func(a, _ interp.Value) bool { return a.Float() > -1 && a.Float() < limit })
	}
}

// TestOperations compares each operation with the interpreter, in each shape that selection tells apart.
func TestOperations(t *testing.T) {
	forEachProcessor(t, otherProcessors, func(t *testing.T, m machine) {
		for _, kind := range []ssa.Type{ssa.I8, ssa.I16, ssa.I32, ssa.I64, ssa.F32, ssa.F64} {
			c := operationCase{random: rand.New(rand.NewPCG(*firstSeed, uint64(kind)))}
			if kind.IsFloat() {
				c.addFloat(kind)
			} else {
				c.addInteger(kind)
			}
			whole := &irtest.Case{Name: kind.String(), Text: m.text("func nothing() { return }\n" + c.text.String()), Runs: c.runs}
			module := whole.Module(t)
			oracle := interp.New(module, interp.Options{})
			for i, run := range whole.Runs {
				symbol, _ := module.Lookup(run.Function)
				whole.Runs[i].Want = testtool.Must(irtest.OutcomeOf(oracle.Call(symbol, run.Args...)))(t)
			}
			m.check(t, whole, noneAndAll)
		}
	})
}
