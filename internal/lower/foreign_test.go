package lower_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

func TestAnAlignedArgumentAlignsTheStack(t *testing.T) {
	for target, want := range map[string]int64{"linux-amd64": 64, "linux-arm32": 0} {
		m := lowered(t, target, `
extern "C" type Line struct minAlign(64) { first: c::long }
extern "C" fn take(line: Line) void
fn main() int {
    take(Line { first: 1 })
    return 0
}`)
		if got := definition(t, m, "take").Signature.StackAlignment; got != want {
			t.Errorf("%s: the stack is aligned to %d, want %d", target, got, want)
		}
	}
}

// TestApplePacksItsStack has the offsets that clang gives: 0, 2, 4, 8, 16, 24 and 28.
func TestApplePacksItsStack(t *testing.T) {
	var inRegisters string
	var args []interp.Value
	for i := range 16 {
		if i < 8 {
			inRegisters, args = inRegisters+fmt.Sprintf("r%d: int64, ", i), append(args, interp.Int(ssa.I64, 0))
		} else {
			inRegisters, args = inRegisters+fmt.Sprintf("r%d: float64, ", i), append(args, interp.Float(ssa.F64, 0))
		}
	}
	single := func(x float32) int64 { return int64(math.Float32bits(x)) }
	for _, word := range []int64{1 | 2<<16 | 3<<32, single(4), 5, 6 | single(7)<<32, single(8)} {
		args = append(args, interp.Int(ssa.I64, word))
	}
	m := lowered(t, "macos-arm64", `
extern "C" type Byte struct { x: int8 }
extern "C" type Point struct { x: float32, y: float32 }
@export("digits")
fn Digits(`+inRegisters+`a: int8, b: int16, c: int8, d: float32, e: Byte, f: int32, g: Point) int64 {
    let integers := int64(a) + 10 * int64(b) + 100 * int64(c) + 10_000 * int64(e.x) + 100_000 * int64(f)
    if d == 4.0 && g.x == 7.0 && g.y == 8.0 { return integers }
    return 0
}
@link_name("digits")
extern "C" fn Foreign(`+inRegisters+`a: int8, b: int16, c: int8, d: float32, e: Byte, f: int32, g: Point) int64
@export("call")
fn Call() int64 {
    unsafe { return Foreign(`+strings.Repeat("0, ", 8)+strings.Repeat("0.0, ", 8)+`1, 2, 3, 4.0, Byte { x: 5 }, 6, Point { x: 7.0, y: 8.0 }) }
}
fn main() void {}`)
	for name, args := range map[string][]interp.Value{"digits": args, "call": nil} {
		symbol, _ := m.Lookup(name)
		if results, err := interp.New(m, interp.Options{}).Call(symbol, args...); err != nil || results[0].Int64() != 650_321 {
			t.Errorf("%s gives %v, %v", name, results, err)
		}
	}
}
