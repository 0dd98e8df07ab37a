package amd64

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/obj"
)

func addressSamples(all bool) []Operand {
	samples := []Operand{Mem(RBX, 0), MemIndexed(R13, R12, 8, -129), Mem(RIP, math.MaxInt32), Mem(RSP, 127).in(FS)}
	if !all {
		return samples
	}
	for base := RAX; base <= R15; base++ {
		for _, displacement := range []int32{0, 1, 127, 128, -128, -129, math.MinInt32, math.MaxInt32} {
			samples = append(samples, Mem(base, displacement), MemIndexed(base, RBP, 2, displacement))
		}
		if base != RSP {
			samples = append(samples, MemIndexed(RBP, base, 1, 0), MemIndexed(RSP, base, 4, 0), MemIndexed(NoRegister, base, 8, 0))
		}
	}
	narrow := MemIndexed(RCX, R9, 2, 1)
	narrow.narrow = true
	return append(samples, narrow, Mem(NoRegister, 0x1000).in(GS), Mem(RIP, math.MinInt32))
}

// samples returns operands at the limits of a slot.
func samples(op Op, s slot, size Size) []Operand {
	var operands []Operand
	for _, r := range []Register{RCX, R15, RAX, RDX, RBX, RSP, RBP, RDI, R8, R12, XMM1, XMM15, XMM0, XMM7, XMM8} {
		operands = append(operands, Reg(r))
	}
	operands = append(operands, addressSamples(op == LEA || op == MOVZXB)...)
	for _, value := range []int64{
		2, 1, 0, -1, 127, 128, -128, -129, 255, 256, math.MaxInt16, math.MinInt16, math.MaxUint16,
		math.MaxInt32, math.MinInt32, math.MaxInt32 + 1, math.MaxUint32, math.MaxUint32 + 1, math.MinInt64, math.MaxInt64,
	} {
		operands = append(operands, Imm(value))
	}
	return slices.DeleteFunc(append(operands, Operand{}), func(o Operand) bool { return o.classify(size)&s.accepts == 0 })
}

// instructions returns every form at every size, with each operand at its limits.
func instructions(t *testing.T) []Instruction {
	var all []Instruction
	seen := map[Instruction]bool{}
	for op := invalidOp + 1; op < opCount; op++ {
		for i := range ops[op].forms {
			f, reached := &ops[op].forms[i], false
			for _, in := range variants(op, f) {
				matched, _ := in.match()
				if reached = reached || matched == f; !seen[in] {
					all, seen[in] = append(all, in), true
				}
			}
			if !reached && f.slots[0] != rel {
				t.Errorf("form %d of %v is never chosen", i, op)
			}
		}
	}
	return all
}

func variants(op Op, f *form) []Instruction {
	var all []Instruction
	for size := Byte; size <= Qword && f.slots[0] != rel; size <<= 1 {
		if f.sizes&size == 0 && (f.sizes != unsized || size != Qword) {
			continue
		}
		choices := [3][]Operand{samples(op, f.slots[0], size), samples(op, f.slots[1], size), samples(op, f.slots[2], size)}
		for others := range 2 {
			base := New(op, size)
			for i := range choices {
				base.Operands[i] = choices[i][others%len(choices[i])]
			}
			for i := range choices {
				for _, o := range choices[i] {
					in := base
					in.Operands[i] = o
					all = append(all, in)
					for _, in.Prefix = range []Prefix{Lock, Rep} {
						if in.allowsPrefix() {
							all = append(all, in)
						}
					}
				}
			}
			for c := Overflow; c <= Greater && ops[op].flags&conditional != 0; c++ {
				all = append(all, base.If(c))
			}
		}
	}
	return all
}

func finish(t *testing.T, instructions ...Instruction) asm.Code {
	t.Helper()
	var b asm.Buffer
	for _, in := range instructions {
		if err := Encode(&b, in); err != nil {
			t.Fatal(err)
		}
	}
	code, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// forLLVM spells an instruction so that LLVM 14 chooses the encoding that we do.
func forLLVM(in Instruction) string {
	first, second := in.Operands[0], in.Operands[1]
	if in.Op == MOV && in.Size == Qword && first.kind == registerOperand && second.kind == immediateOperand && second.classify(Qword)&isUint32 != 0 {
		in.Size = Dword
	}
	if in.Op == XCHG && in.Size != Dword && in.Size != Byte && first == Reg(RAX) && second == Reg(RAX) {
		return "" // it makes a nop of these
	}
	return in.String()
}

func TestAgainstLLVM(t *testing.T) {
	all := slices.DeleteFunc(instructions(t), func(in Instruction) bool { return forLLVM(in) == "" })
	var text, complaints bytes.Buffer
	for _, in := range all {
		text.WriteString(forLLVM(in) + "\n")
	}
	command := exec.Command(testtool.Need(t, "llvm-mc"), "-triple=x86_64", "-x86-asm-syntax=intel", "-show-encoding")
	command.Stdin, command.Stderr = &text, &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%.3000s", err, &complaints)
	}
	encodings := strings.Split(string(output), "encoding: [")[1:]
	if len(encodings) != len(all) {
		t.Fatalf("%d encodings for %d instructions", len(encodings), len(all))
	}
	clean := strings.NewReplacer("0x", "", ",", "")
	for i, in := range all {
		list, _, _ := strings.Cut(encodings[i], "]")
		want, _ := hex.DecodeString(clean.Replace(list))
		if got := finish(t, in).Bytes; !bytes.Equal(sortPrefixes(got), sortPrefixes(want)) {
			t.Errorf("%v: got %x, want %x", in, got, want)
		}
	}
}

// sortPrefixes orders the legacy prefixes, whose order means nothing.
func sortPrefixes(code []byte) []byte {
	slices.Sort(code[:len(code)-len(bytes.TrimLeft(code, "\x64\x65\x66\x67\xF0\xF2\xF3"))])
	return code
}

func TestDecodes(t *testing.T) {
	for _, in := range instructions(t) {
		if f, _ := in.match(); f.flags&useVEX != 0 {
			continue // x86asm does not know BMI
		}
		code := finish(t, in).Bytes
		decoded, err := x86asm.Decode(code, 64)
		if err != nil || decoded.Len != len(code) {
			t.Errorf("%v: %x decodes as %v, %v", in, code, decoded, err)
			continue
		}
		want := strings.Fields(Instruction{Op: in.Op, Condition: in.Condition}.String())[0]
		want = strings.NewReplacer("movabs", "mov", "int3", "int").Replace(want)
		if got := strings.TrimSuffix(strings.ToLower(decoded.Op.String()), "_xmm"); got != want {
			t.Errorf("%v: %x decodes as %v", in, code, decoded)
		}
	}
}

func TestTextRoundTrip(t *testing.T) {
	for _, in := range instructions(t) {
		f, err := asm.AssembleFile("test.s", ".function f;"+in.String(), Dialect(), processor{os: "baremetal", all: true})
		if err != nil {
			t.Error(err)
		} else if got, want := f.Sections[0].Data, finish(t, in).Bytes; !bytes.Equal(got, want) {
			t.Errorf("%v: its text gives %x, not %x", in, got, want)
		}
	}
}

func TestSymbols(t *testing.T) {
	for _, c := range []struct {
		in   Instruction
		code string
		want []obj.Relocation
	}{
		{New(CALL, 0, ToSymbol(7)), "e800000000", relocations(1, elf.R_X86_64_PLT32, -4)},
		{New(JMP, 0, ToSymbol(7)), "e900000000", relocations(1, elf.R_X86_64_PLT32, -4)},
		{New(JCC, 0, ToSymbol(7)).If(Less), "0f8c00000000", relocations(2, elf.R_X86_64_PLT32, -4)},
		{New(CMP, Dword, MemSymbol(7, 8), Imm(1000)), "813d00000000e8030000", relocations(2, elf.R_X86_64_PC32, 0)},
		{New(MOV, Qword, Reg(RAX), ImmSymbol(7, 3)), "b800000000", relocations(1, elf.R_X86_64_32, 3)},
		{New(MOVABS, 0, Reg(RAX), ImmSymbol(7, 3)), "48b80000000000000000", relocations(2, elf.R_X86_64_64, 3)},
		{New(ADD, Qword, Reg(RCX), ImmSymbol(7, 1)), "4881c100000000", relocations(3, elf.R_X86_64_32S, 1)},
		{New(JMP, 0, MemIndexed(NoRegister, RCX, 8, 0).PlusSymbol(7)), "ff24cd00000000", relocations(3, elf.R_X86_64_32S, 0)},
		{New(MOV, Byte, Reg(RAX), Mem(RDI, 1).PlusSymbol(7)), "8a8700000000", relocations(2, elf.R_X86_64_32S, 1)},
	} {
		if got := finish(t, c.in); hex.EncodeToString(got.Bytes) != c.code || !slices.Equal(got.Relocations, c.want) {
			t.Errorf("%v: got %x %v, want %s %v", c.in, got.Bytes, got.Relocations, c.code, c.want)
		}
	}
}

func relocations(offset uint64, kind elf.R_X86_64, addend int64) []obj.Relocation {
	return []obj.Relocation{{Offset: offset, Type: uint32(kind), Symbol: 7, Addend: addend}}
}

func TestRejects(t *testing.T) {
	for _, in := range []Instruction{
		{}, {Op: opCount}, New(ADD, 0, Reg(RAX), Reg(RCX)), New(ADD, 3, Reg(RAX), Reg(RCX)), New(ADD, Qword, Reg(RAX)),
		New(ADD, Qword, Reg(RAX), Imm(math.MaxInt32+1)), New(ADD, Dword, Reg(RAX), Imm(math.MaxUint32+1)),
		New(MOV, Byte, Reg(RAX), Imm(256)), New(MOV, Word, Reg(RAX), Imm(math.MinInt16-1)),
		New(MOV, Qword, Mem(RAX, 0), Imm(math.MaxUint32)), New(MOV, Qword, Mem(RAX, 0), Mem(RAX, 0)),
		New(MOV, Qword, Reg(RAX), Reg(XMM0)), New(MOV, Dword, Reg(RAX), Reg(AH)), New(MOV, Byte, Reg(RSI), Reg(AH)),
		New(LEA, Qword, Reg(RAX), MemIndexed(RAX, RSP, 1, 0)), New(LEA, Qword, Reg(RAX), MemIndexed(RAX, RCX, 3, 0)),
		New(LEA, Qword, Reg(RAX), MemIndexed(RIP, RCX, 1, 0)), New(LEA, Qword, Reg(RAX), Mem(XMM0, 0)),
		New(SHL, Qword, Reg(RAX), Reg(RDX)), New(SHL, Qword, Reg(RAX), Imm(256)), New(IMUL, Byte, Reg(RAX), Reg(RCX)),
		New(SETCC, 0, Reg(RAX)).If(16), {Op: NOP, Prefix: Lock}, {Op: NOP, Prefix: Rep},
	} {
		var b asm.Buffer
		if err := Encode(&b, in); err == nil || b.MaxLen() != 0 {
			t.Errorf("%v is accepted", in)
		}
	}
}

func TestPad(t *testing.T) {
	for size := range 33 {
		gap := make([]byte, size)
		for Pad(gap); len(gap) > 0; {
			decoded, err := x86asm.Decode(gap, 64)
			if err != nil || decoded.Op != x86asm.NOP {
				t.Fatalf("padding of %d bytes holds %v, %v", size, decoded, err)
			}
			gap = gap[decoded.Len:]
		}
	}
}

func encodeMixture(b *asm.Buffer) error {
	b.Reset()
	top := b.Mark()
	for _, in := range [...]Instruction{
		New(MOV, Qword, Reg(RAX), MemIndexed(R8, RCX, 8, 16)), New(ADD, Dword, Reg(RDX), Imm(1000)),
		New(MULSD, 0, Reg(XMM9), MemSymbol(1, 0)), New(JCC, 0, ToLabel(top)).If(NotEqual),
	} {
		if err := Encode(b, in); err != nil {
			return fmt.Errorf("mixture: %w", err)
		}
	}
	return nil
}

func TestEncodeDoesNotAllocate(t *testing.T) {
	var b asm.Buffer
	var err error
	if allocations := testing.AllocsPerRun(10, func() { err = encodeMixture(&b) }); allocations != 0 || err != nil {
		t.Errorf("%v allocations, error %v", allocations, err)
	}
}

func BenchmarkEncode(b *testing.B) {
	var buffer asm.Buffer
	for b.Loop() {
		if err := encodeMixture(&buffer); err != nil {
			b.Fatal(err)
		}
	}
}

// in returns a memory operand relative to a segment.
func (o Operand) in(segment Segment) Operand {
	o.segment = segment
	return o
}
