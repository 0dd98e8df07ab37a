package interp_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

func parse(t testing.TB, text string) *ssa.Module {
	t.Helper()
	return (&irtest.Case{Name: "in.ssa", Text: text}).Module(t)
}

func symbol(m *ssa.Module, name string) ssa.Symbol {
	found, _ := m.Lookup(name)
	return found
}

func stopOf(t *testing.T, err error) *interp.Error {
	t.Helper()
	var stop *interp.Error
	if !errors.As(err, &stop) {
		t.Fatalf("got %v, want an *interp.Error", err)
	}
	return stop
}

func TestFiles(t *testing.T) {
	for _, c := range irtest.Load(t, "testdata/*.txtar") {
		c.Check(t, c.Module(t))
	}
}

func TestErrors(t *testing.T) {
	const prelude = `
		data text bytes "abcd"
		data counter writable size 4 align 4
		data absent
		func external()
		func escape() ptr { slot s size 4; return &s }
		func f() { slot s size 8 align 4; `
	for body, want := range map[string]interp.ErrorKind{
		"jump again; again: jump again; end:": interp.StepLimit,
		"call f()":                            interp.DepthLimit,
		"p = heap_alloc 2000000":              interp.MemoryLimit,
		"p = heap_alloc -1":                   interp.MemoryLimit,
		"x = load i8 null+8":                  interp.NullPointer,
		"x = load i8 0x20000000":              interp.InvalidAddress,
		"x = load i8 @f":                      interp.InvalidAddress,
		"x = load i32 &s+8":                   interp.OutOfBounds,
		"x = load i8 &s-1":                    interp.OutOfBounds,
		"fill_bytes &s, 0, -1":                interp.OutOfBounds,
		"panic @text, 5; end:":                interp.OutOfBounds,
		"x = load i32 &s+1":                   interp.Misaligned,
		"p = call escape(); q = call escape(); x = load i8 p":               interp.UseAfterFree,
		"p = heap_alloc 4; heap_free p, 4; q = heap_alloc 4; store p, 1:i8": interp.UseAfterFree,
		"p = heap_alloc 4; heap_free p, 4; heap_free p, 4":                  interp.UseAfterFree,
		"p = heap_alloc 4; heap_free p, 5":                                  interp.InvalidFree,
		"heap_free &s, 8":                                                   interp.InvalidFree,
		"store @text, 1:i8":                                                 interp.ReadOnly,
		"p = ptr_add &s, 1; copy_bytes p, &s, 2":                            interp.Overlap,
		"x = div_u i8 1, 0":                                                 interp.BadDivision,
		"x = rem_s i64 -0x8000000000000000, -1":                             interp.BadDivision,
		"x = div_s i128 1, 0":                                               interp.BadDivision,
		"unreachable; end:":                                                 interp.Unreachable,
		"call_indirect @text() as ()":                                       interp.BadCall,
		"call_indirect @escape() as ()":                                     interp.BadCall,
		"call_indirect null() as ()":                                        interp.NullPointer,
		"x = load i32 @counter":                                             interp.WritableData,
		"x = load i32 &s volatile":                                          interp.VolatileAccess,
		`asm "nop" ()`:                                                      interp.InlineAssembly,
		"call external()":                                                   interp.UndefinedSymbol,
		"x = load i8 @absent":                                               interp.UndefinedSymbol,
	} {
		for _, word := range []string{"word 4", "word 8"} {
			m := parse(t, word+prelude+body+"; return }")
			machine := interp.New(m, interp.Options{MaxSteps: 100_000, MaxDepth: 50, MaxMemory: 1 << 20, CompileTime: true})
			_, err := machine.Call(symbol(m, "f"))
			if stop := (*interp.Error)(nil); !errors.As(err, &stop) || stop.Kind != want || len(stop.Stack) == 0 {
				t.Errorf("%s, %s: got %v, want kind %d with a call chain", word, body, err, want)
			}
		}
	}
}

func TestPanicCarriesCallChain(t *testing.T) {
	m := parse(t, `
		data text bytes "oops"
		func inlined()
		func inner() { site call at "a.sec":5:2; panic @text, 4 reason 9 at "b.sec":1:3 in inlined from call }
		func outer() { call inner() at "a.sec":8:4; return }`)
	_, err := interp.New(m, interp.Options{}).Call(symbol(m, "outer"))
	want := []interp.Frame{
		{Function: 1, File: "b.sec", Line: 1, Column: 3},
		{Function: 2, File: "a.sec", Line: 5, Column: 2},
		{Function: 3, File: "a.sec", Line: 8, Column: 4},
	}
	if stop := stopOf(t, err); !reflect.DeepEqual(stop.Stack, want) || stop.Error() != "b.sec:1:3: panic 9: oops" {
		t.Errorf("got %v at %v", stop, stop.Stack)
	}
}

func TestDefineOnDemand(t *testing.T) {
	m := parse(t, `
		data constant
		data untouched
		func lazy() i32
		func broken()
		func f() i32 { p = symbol_address untouched; a = load i32 @constant; b = load i32 @constant; r = add a, b; return r }`)
	var asked []string
	failure := errors.New("no")
	var options interp.Options
	options.Define = func(s ssa.Symbol) error {
		switch asked = append(asked, m.Symbols[s].Name); m.Symbols[s].Name {
		case "constant":
			results, err := interp.New(m, options).Call(symbol(m, "lazy"))
			m.Symbols[s].Data = &ssa.Data{Size: 4, Alignment: 4, Bytes: []byte{byte(results[0].Uint64())}}
			return err
		case "lazy":
			for i := range 100 {
				m.Declare(ssa.Definition{Name: fmt.Sprint("more", i)})
			}
			b := ssa.NewBuilder(m, s)
			b.Return(b.Int(ssa.I32, 21))
			b.Finish()
			return nil
		}
		return failure
	}
	machine := interp.New(m, options)
	if results, err := machine.Call(symbol(m, "f")); err != nil || results[0].Int64() != 42 || fmt.Sprint(asked) != "[constant lazy]" {
		t.Errorf("got %v, %v after asking for %v", results, err, asked)
	}
	if _, err := machine.Call(symbol(m, "broken")); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func TestResolve(t *testing.T) {
	m := parse(t, `
		data text bytes "abcd"
		func fill(out ptr) {
			slot s size 32 align 8
			p = ptr_add @text, 2
			store &s, p
			block = heap_alloc 3
			number = bitcast i64 block
			moved = add number, 1
			store &s+8, moved
			store &s+16, &s
			store &s+24, p
			store &s+24, 7:i64
			copy_bytes out, &s, 32 align 8
			return
		}`)
	machine := interp.New(m, interp.Options{})
	out, err := machine.Allocate(32, 8)
	if err == nil {
		_, err = machine.Call(symbol(m, "fill"), out)
	}
	if err != nil {
		t.Fatal(err)
	}
	for word, want := range []interp.Pointer{
		{Kind: interp.SymbolObject, Symbol: symbol(m, "text"), Offset: 2},
		{Kind: interp.HeapObject, Offset: 1},
		{Kind: interp.StackObject, Freed: true},
		{Kind: interp.NoObject, Offset: 7},
	} {
		pointer, err := machine.Load(ssa.Ptr, machine.Offset(out, 8*int64(word)))
		if got := machine.Resolve(pointer); err != nil || got != want {
			t.Errorf("word %d is %+v, %v", word, got, err)
		}
	}
	pointer, _ := machine.Load(ssa.Ptr, out)
	if bytes, err := machine.Read(pointer, 2); string(bytes) != "cd" {
		t.Errorf("read %q, %v", bytes, err)
	}
}

const loopText = `
	func step(x i64) i64 { y = mul x, 6364136223846793005; z = add y, 1; return z }
	func f(n i64) i64 {
		slot table size 2048 align 8
		jump loop
	loop:
		i = phi i64 [entry: 0, loop: next]
		sum = phi i64 [entry: 0, loop: mixed]
		index = and sum, 255
		inside = less_u index, 256
		check inside
		offset = shl index, 3
		p = ptr_add &table, offset
		old = load i64 p
		stepped = call step(old)
		store p, stepped
		mixed = xor sum, stepped
		next = add_checked_s i, 1
		more = less_s next, n
		branch more, loop, exit
	exit:
		return mixed
	}`

func BenchmarkSteps(b *testing.B) {
	m := parse(b, loopText)
	machine := interp.New(m, interp.Options{})
	for b.Loop() {
		if _, err := machine.Call(symbol(m, "f"), interp.Int(ssa.I64, 10000)); err != nil {
			b.Fatal(err)
		}
	}
}
