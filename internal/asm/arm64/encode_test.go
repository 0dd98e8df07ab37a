package arm64

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/obj"
)

func x(n Register) Operand { return Reg(X0+n, X) }
func w(n Register) Operand { return Reg(X0+n, W) }

// samples returns operands for a slot, on both sides of each of its limits.
func samples(s slot, integer, float View) []Operand {
	switch {
	case s.kind == absentSlot:
		return []Operand{{}}
	case s.kind <= extendedSlot:
		return registerSamples(s, integer, float)
	case s.kind <= extractedWidthSlot:
		return immediateSamples(s)
	case s.kind <= baseSlot:
		return memorySamples(s)
	}
	var operands []Operand
	switch s.kind {
	case floatSlot:
		operands = []Operand{Float(1), Float(-31), Float(32), Float(0.125), Float(0.0625), Float(1.9375), Float(1.03125), Float(2)}
	case floatZeroSlot:
		operands = []Operand{Float(0)}
	case conditionSlot, negatedConditionSlot:
		for c := EQ; c <= AL; c++ {
			operands = append(operands, Cond(c))
		}
	case barrierSlot:
		operands = []Operand{Scope(System), Imm(0), Imm(15), Imm(-1)}
	case systemSlot:
		operands = []Operand{Sys(NZCV), Sys(FPCR), Sys(FPSR), Sys(TPIDREL0), Sys(CNTFRQEL0), Sys(0xFFFF), Sys(0x8001)}
	}
	return operands
}

func registerSamples(s slot, integer, float View) []Operand {
	view, first := s.view, Register(1+s.at%7)
	switch view {
	case wOrX, 0:
		view = integer
	case sOrD:
		view = float
	}
	if view > X {
		return []Operand{Reg(V0+first, view), Reg(V0, view), Reg(V0+31, view)}
	}
	operands := []Operand{Reg(first, view), Reg(X0, view), Reg(LR, view), Reg(ZR, view), Reg(SP, view), Reg(1, view), Reg(9, view)}
	for modifier := ShiftLSL; modifier <= ExtendSXTX && s.kind != registerSlot; modifier++ {
		for _, amount := range []uint8{0, 4, 5, 31, 32, 63, 64} {
			operands = append(operands, Reg(first, W).With(modifier, amount), Reg(first, X).With(modifier, amount))
		}
	}
	return operands
}

func immediateSamples(s slot) []Operand {
	values := []int64{1, 0, -1, 15, 16, 30, 31, 32, 33, 62, 63, 64, 65, 65535, 65536}
	switch s.kind {
	case zeroSlot:
		values = []int64{0, 1}
	case addendSlot, negatedSlot:
		values = []int64{1, 0, -1, 4095, 4096, 4097, -4095, -4096, 0xFFF000, 0x1000000, -0xFFF000}
	case bitmaskSlot, invertedMaskSlot, movzSlot, movnSlot:
		values = append(values, 5, -65536, -65537, 0x12340000, 0x7FFFFFFF, math.MinInt32, 0x55555555, 0xFFFF0000, 0xFFFFFFFF, 0xFFFF1234, 0x80000001)
	}
	var operands []Operand
	for _, value := range values {
		operands = append(operands, Imm(value))
	}
	for _, shift := range []uint8{0, 12, 16, 32, 48, 64} {
		if s.takesModifier() {
			operands = append(operands, Imm(4095).With(ShiftLSL, shift))
		}
	}
	return operands
}

func memorySamples(s slot) []Operand {
	operands := []Operand{Mem(9, 0), Mem(SP, 0), Mem(LR, 0), Mem(ZR, 0)}
	for _, offset := range []int64{1, -1, 255, 257, -256, -257, 63 << s.size, 64 << s.size, -64 << s.size, -65 << s.size, 4095 << s.size, 4096 << s.size} {
		operands = append(operands, Mem(9, offset), MemPre(9, offset), MemPost(SP, offset))
	}
	operands = append(operands, MemPre(1, 16), MemPost(4, 16))
	for modifier := noModifier; modifier <= ExtendSXTX && s.kind == indexedSlot; modifier++ {
		for _, amount := range []uint8{0, s.size, s.size + 1} {
			if modifier != noModifier || amount == 0 {
				operands = append(operands, MemIndexed(9, x(LR).With(modifier, amount)), MemIndexed(SP, w(ZR).With(modifier, amount)))
			}
		}
	}
	return operands
}

// instructions returns every form with each operand at its limits, and beyond them.
func instructions() []Instruction {
	var all []Instruction
	seen := map[Instruction]bool{}
	add := func(in Instruction) {
		if !seen[in] {
			all, seen[in] = append(all, in), true
		}
	}
	for op := invalidOp + 1; op < opCount; op++ {
		for _, f := range ops()[op].forms {
			if slices.ContainsFunc(f.slots[:], func(s slot) bool { return s.kind == targetSlot }) {
				continue
			}
			for _, view := range [][2]View{{W, S}, {W, D}, {X, S}, {X, D}} {
				base := New(op)
				for i, s := range f.slots {
					base.Operands[i] = samples(s, view[0], view[1])[0]
				}
				for i, s := range f.slots {
					for _, o := range samples(s, view[0], view[1]) {
						in := base
						in.Operands[i] = o
						add(in)
					}
				}
			}
		}
	}
	for size := 2; size <= 64; size *= 2 {
		for run := 1; run < size; run++ {
			for rotation := range size {
				pattern := uint64(1)<<run - 1
				for filled := size; filled < 64; filled *= 2 {
					pattern |= pattern << filled
				}
				add(New(AND, x(0), x(1), Imm(int64(bits.RotateLeft64(pattern, rotation)))))
			}
		}
	}
	for scope := range Barrier(16) {
		add(New(DMB, Scope(scope)))
	}
	for _, value := range []int64{0xFFFF << 32, 0x1234 << 48, ^(0x1234 << 32), 0x1234 << 40, math.MinInt64, 0x0101010101010102} {
		add(New(MOV, x(0), Imm(value)))
	}
	return append(all, New(ADD, Reg(SP, X), Reg(SP, X), x(3).With(ShiftLSL, 4)), New(MRS, x(0), Sys(CNTVCTEL0)))
}

func words(t *testing.T, b *asm.Buffer) ([]uint32, asm.Code) {
	t.Helper()
	code, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	var words []uint32
	for word := range slices.Chunk(code.Bytes, 4) {
		words = append(words, binary.LittleEndian.Uint32(word))
	}
	return words, code
}

// llvm returns the encoding of each line that llvm-mc accepts.
func llvm(t *testing.T, lines []string) map[string]uint32 {
	var complaints bytes.Buffer
	command := exec.Command(testtool.Need(t, "llvm-mc"), "-triple=aarch64", "-mattr=+lse", "-show-encoding")
	command.Stdin, command.Stderr = strings.NewReader(strings.Join(lines, "\n")+"\n"), &complaints
	output, _ := command.Output() // it fails if it rejects any
	rejected := map[int]bool{}
	for _, match := range regexp.MustCompile(`<stdin>:(\d+):\d+: error`).FindAllStringSubmatch(complaints.String(), -1) {
		line, _ := strconv.Atoi(match[1])
		rejected[line-1] = true
	}
	encodings := strings.Split(string(output), "encoding: [")[1:]
	if len(encodings)+len(rejected) != len(lines) {
		t.Fatalf("%d encodings and %d errors for %d lines", len(encodings), len(rejected), len(lines))
	}
	accepted := map[string]uint32{}
	for i, line := range lines {
		if !rejected[i] {
			var b [4]byte
			if _, err := fmt.Sscanf(encodings[0], "0x%x,0x%x,0x%x,0x%x", &b[0], &b[1], &b[2], &b[3]); err != nil {
				t.Fatal(err)
			}
			accepted[line], encodings = binary.LittleEndian.Uint32(b[:]), encodings[1:]
		}
	}
	return accepted
}

// We must accept what LLVM accepts, with the same encoding, and reject what it rejects.
func TestAgainstLLVM(t *testing.T) {
	all := instructions()
	lines := make([]string, len(all))
	for i, in := range all {
		lines[i] = in.String()
	}
	accepted := llvm(t, lines)
	for i, in := range all {
		want, ok := accepted[lines[i]]
		if in.Operands[0].view == X && slices.ContainsFunc(in.Operands[:], func(o Operand) bool {
			return o.view == W && (o.modifier == ShiftLSL || o.modifier == ExtendUXTX || o.modifier == ExtendSXTX)
		}) {
			ok = false // LLVM 14 takes the W register for an X register
		}
		if e, err := in.match(); ok != (err == nil) || ok && e.word != want {
			t.Errorf("%v: got %08x, %v; want %08x, %v", in, e.word, err, want, ok)
		}
	}
}

func TestDecodesAndParses(t *testing.T) {
	tested := map[Op]bool{}
	for _, in := range instructions() {
		e, err := in.match()
		if err != nil {
			continue
		}
		tested[in.Op] = true
		code := binary.LittleEndian.AppendUint32(nil, e.word)
		f, err := asm.AssembleFile("test.s", ".function f;"+in.String(), Dialect(), processor{os: "baremetal", all: true})
		if err != nil || !bytes.Equal(f.Sections[0].Data, code) {
			t.Errorf("%v does not come back from its text: %v", in, err)
		}
		if decoded, ok := DecodeAtomic(e.word); ok != (in.Op.Feature() == "lse") {
			t.Errorf("%v decodes as the atomic %v: %v", in, decoded, ok)
		} else if again, err := decoded.match(); ok && (err != nil || again.word != e.word) {
			t.Errorf("%v decodes as %v", in, decoded)
		}
		// arm64asm knows neither LSE nor UDF.
		if _, err := arm64asm.Decode(code); err != nil && in.Op.Feature() == "" && in.Op != UDF {
			t.Errorf("%v: %08x: %v", in, e.word, err)
		}
	}
	for op := invalidOp + 1; op < opCount; op++ {
		if !tested[op] && op != ADR && op != ADRP && (op < BRANCH || op > BL) {
			t.Errorf("%v has no valid sample", op)
		}
	}
}

func TestLabels(t *testing.T) {
	for _, c := range []struct {
		in     Instruction
		target int // the operand
		limit  int
		far    string // what it becomes beyond that
	}{
		{New(BCC, Cond(LT)), 1, 1 << 20, "b.ge #8"},
		{New(BCC, Cond(AL)), 1, 1 << 20, "nop"},
		{New(CBZ, x(3)), 1, 1 << 20, "cbnz x3, #8"},
		{New(CBNZ, w(30)), 1, 1 << 20, "cbz w30, #8"},
		{New(TBZ, x(1), Imm(63)), 2, 1 << 15, "tbnz x1, #63, #8"},
		{New(TBNZ, w(1), Imm(31)), 2, 1 << 15, "tbz w1, #31, #8"},
		{New(ADR, x(7)), 1, 1 << 20, ""},
		{New(LDR, x(7)), 1, 1 << 20, ""},
		{New(LDR, w(7)), 1, 1 << 20, ""},
		{New(LDRSW, x(7)), 1, 1 << 20, ""},
		{New(LDR, Reg(V0, S)), 1, 1 << 20, ""},
		{New(LDR, Reg(V0, D)), 1, 1 << 20, ""},
		{New(LDR, Reg(V0, Q)), 1, 1 << 20, ""},
		{New(BRANCH), 0, 1 << 21, "-"},
		{New(BL), 0, 1 << 21, "-"},
	} {
		var lines []string
		var got []uint32
		for _, distance := range []int{c.limit - 4, -c.limit, c.limit, -c.limit - 4} {
			var b asm.Buffer
			in, label := c.in, b.NewLabel()
			if distance < 0 {
				b.Bind(label)
				b.Emit(make([]byte, -distance)...)
			}
			in.Operands[c.target] = ToLabel(label)
			if err := Encode(&b, in); err != nil {
				t.Fatal(err)
			}
			if distance > 0 {
				b.Emit(make([]byte, distance-4)...)
				b.Bind(label)
			}
			at, near := max(-distance, 0)/4, distance >= -c.limit && distance < c.limit || c.far == "-"
			if _, err := b.Finish(); !near && c.far == "" {
				if err == nil {
					t.Errorf("%v reaches %d", in, distance)
				}
			} else if code, _ := words(t, &b); near {
				in.Operands[c.target] = Imm(int64(distance))
				lines, got = append(lines, in.String()), append(got, code[at])
			} else {
				lines, got = append(lines, c.far, fmt.Sprint("b #", b.Offset(label)-4*at-4)), append(got, code[at:at+2]...)
			}
		}
		want := llvm(t, lines)
		for i, line := range lines {
			if got[i] != want[line] {
				t.Errorf("%s: got %08x, want %08x", line, got[i], want[line])
			}
		}
	}
}

func TestSymbols(t *testing.T) {
	for _, c := range []struct {
		in   Instruction
		word uint32
		kind elf.R_AARCH64
	}{
		{New(BL, ToSymbol(1, 8)), 0x94000000, elf.R_AARCH64_CALL26},
		{New(BRANCH, ToSymbol(1, 8)), 0x14000000, elf.R_AARCH64_JUMP26},
		{New(ADRP, x(2), ToSymbol(1, 8)), 0x90000002, elf.R_AARCH64_ADR_PREL_PG_HI21},
		{New(ADD, x(2), x(2), Low12(1, 8)), 0x91000042, elf.R_AARCH64_ADD_ABS_LO12_NC},
		{New(LDRH, w(0), MemLow12(2, 1, 8)), 0x79400040, elf.R_AARCH64_LDST16_ABS_LO12_NC},
		{New(STR, Reg(V0, Q), MemLow12(2, 1, 8)), 0x3D800040, elf.R_AARCH64_LDST128_ABS_LO12_NC},
	} {
		var b asm.Buffer
		err := Encode(&b, c.in)
		want := []obj.Relocation{{Type: uint32(c.kind), Symbol: 1, Addend: 8}}
		if got, code := words(t, &b); err != nil || got[0] != c.word || !slices.Equal(code.Relocations, want) {
			t.Errorf("%v: got %08x, %v, %v", c.in, got, code.Relocations, err)
		}
		f, err := asm.AssembleFile("test.s", ".function f;"+c.in.String(), Dialect(), processor{})
		if err != nil || !slices.Equal(f.Sections[0].Relocations, want) {
			t.Errorf("%v does not come back from its text: %v", c.in, err)
		}
	}
}

func TestAppendConstant(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		var value int64
		for range 4 {
			value = value<<16 | []int64{0, 0xFFFF, random.Int64N(1 << 16)}[random.IntN(3)]
		}
		for _, view := range []View{W, X} {
			var got uint64
			for _, in := range AppendConstant(nil, 3, view, value) {
				source := in.Operands[1]
				part := uint64(source.value) << source.amount
				switch in.Op {
				case MOVN:
					part = ^part
				case MOVK:
					part |= got &^ (0xFFFF << source.amount)
				}
				if got = part & (math.MaxUint64 >> (64 - in.Operands[0].view.Bits())); !in.Valid() {
					t.Fatalf("%v is invalid", in)
				}
			}
			if want := uint64(value) & (math.MaxUint64 >> (64 - view.Bits())); got != want {
				t.Fatalf("got %#x, want %#x", got, want)
			}
		}
	}
}

func TestEncodeDoesNotAllocate(t *testing.T) {
	var b asm.Buffer
	var err error
	allocations := testing.AllocsPerRun(10, func() {
		b.Reset()
		err = Encode(&b, New(LDR, Reg(V0, D), MemPost(SP, 16)))
	})
	if allocations != 0 || err != nil {
		t.Errorf("%v allocations, error %v", allocations, err)
	}
}
