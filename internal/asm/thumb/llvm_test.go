package thumb

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/testtool"
)

// limits returns values at and just past the edges of what a number takes.
func limits(n *number, random *rand.Rand) (Shift, int32) {
	pick := func(values ...int32) int32 { return values[random.IntN(len(values))] }
	step := max(n.Step, 1)
	switch n.coding {
	case modified:
		return 0, int32(unpackModified(random.Uint32N(4096)))
	case modifiedNegated:
		return 0, -int32(unpackModified(random.Uint32N(4096)))
	case modifiedInverted:
		return 0, ^int32(unpackModified(random.Uint32N(4096)))
	case shiftBy:
		return Shift(random.IntN(4)), pick(0, 1, 3, 4, 31, 32, 33, random.Int32N(32))
	case rotation:
		if amount := pick(0, 8, 16, 24); amount != 0 {
			return RotateRight, amount
		}
		return 0, 0
	case bitSet:
		return 0, int32(n.allowed) & pick(-1, random.Int32(), 3<<random.IntN(16))
	case singleBit:
		return 0, 1 << random.IntN(16)
	case floatValue:
		return 0, unpackFloat(random.Uint32N(256))
	case nameCode:
		return 0, random.Int32N(int32(nameCount))
	}
	return 0, pick(n.Min, n.Max, n.Min-step, n.Max+step, 0, step, -step, (n.Min+random.Int32N(n.Max-n.Min+1))&-step)
}

func randomRegister(allowed regSet, random *rand.Rand) Register {
	for allowed != 0 {
		if r := Register(random.IntN(regCount)); allowed.Has(r) {
			return r
		}
	}
	return 0
}

func randomInstruction(op Op, f *form, random *rand.Rand) Instruction {
	in := Instruction{Op: op}
	if takesSuffix(op) {
		in.Flags = FlagUse(random.IntN(2))
	}
	if op != BKPT && op != UDF && (f.marks&conditional != 0 || random.IntN(3) == 0) {
		in.Condition = EQ + Condition(random.IntN(14))
		in.branchInBlock = op == B && f.marks&conditional == 0
	}
	for i, field := range f.fields {
		arg := &in.Operands[i]
		arg.kind, arg.reg, arg.index = field.kind, randomRegister(field.reg.allowed, random), randomRegister(field.index.allowed, random)
		if field.reg.tie != untied {
			arg.reg = field.reg.tied(&in.Operands, i)
		}
		if field.number != nil {
			arg.shift, arg.value = limits(field.number, random)
		}
	}
	return in
}

type sample struct {
	in   Instruction
	form *form
	code Code
}

// samples returns instructions that between them use every form of the table.
func samples(t *testing.T) (all []sample) {
	random := rand.New(rand.NewPCG(1, 2))
	for op, rows := range forms() {
		for _, f := range rows {
			seen := map[Instruction]bool{}
			for try := 0; try < 1500 && len(seen) < 80; try++ {
				in := randomInstruction(Op(op), f, random)
				if f.wide() && Size(in) == 2 {
					in.Width = Wide
				}
				if found, code, _ := match(&in); found == f && !seen[in] {
					seen[in] = true
					all = append(all, sample{in, f, code})
				}
			}
			if len(seen) == 0 {
				t.Errorf("no instruction uses the form %#x of %s", f.bits, Op(op))
			}
		}
	}
	return all
}

func (c Code) bytes() []byte {
	code := make([]byte, c.Size())
	c.put(code)
	return code
}

func TestDecodingAndParsingUndoEncoding(t *testing.T) {
	for _, s := range samples(t) {
		var d Decoder
		if s.in.inBlock() {
			it := Block(s.in.Condition)
			d.block = d.block.after(&it)
		}
		decoded, size := d.Decode(s.code.bytes())
		if code, err := Encode(decoded); err != nil || size != s.code.Size() || code != s.code && s.form.marks&alias == 0 {
			t.Errorf("%s: %#x decodes to %s, which is %#x (%v)", s.in, s.code, decoded, code, err)
		}
		if parsed, err := parseAlone(s.in.String(), s.in.branchInBlock); err != nil || parsed != s.in {
			t.Errorf("%s parses as %s (%v)", s.in, parsed, err)
		}
	}
}

func parseAlone(text string, branchInBlock bool) (Instruction, error) {
	s, err := asm.ParseStatement(text)
	if err != nil {
		return Instruction{}, err
	}
	if in, isBlock, err := parseBlock(s); isBlock {
		return in, err
	}
	m, err := parseMnemonic(s.Mnemonic)
	if err != nil {
		return Instruction{}, err
	}
	args, err := parseOperands(s.Operands, m.ops[0])
	if err != nil {
		return Instruction{}, err
	}
	m.inst.branchInBlock = branchInBlock
	in, _, _, err := m.resolve(args)
	return in, err
}

// llvmText spells an instruction so that LLVM takes it. It has few aliases, and is fussy about `.w`.
func llvmText(s sample) string {
	in := s.in
	if s.form.marks&alias != 0 {
		in = decode(uint32(s.code), in.Condition)
	}
	if in.Op == IT {
		text := in.String()
		for state := blockState(in.Operands[0].value); state != 0; state = state.next() {
			text += "; nop" + state.cond().String()
		}
		return text
	}
	if s.form.wide() && (in.Op == MOV || in.Op == UDF) {
		in.Width = Wide
	}
	text := strings.Replace(in.String(), "[pc]", "[pc, #0]", 1)
	if in.inBlock() {
		return fmt.Sprintf("it %s; %s", in.Condition, text)
	}
	return text
}

var (
	llvmEncoding = regexp.MustCompile(`encoding: \[(.*)\]`)
	llvmError    = regexp.MustCompile(`<stdin>:(\d+):\d+: error: (.*)`)
)

func TestEveryFormAgainstLLVM(t *testing.T) {
	tool := testtool.Need(t, "llvm-mc")
	byTriple := map[string][]sample{}
	for _, s := range samples(t) {
		if s.in.Op == MUL && s.in.Width == Wide {
			continue // LLVM has no way to ask for it
		}
		triple := "thumbv7a"
		if s.form.feature == FeatureMProfile {
			triple = "thumbv7m"
		}
		byTriple[triple] = append(byTriple[triple], s)
	}
	for triple, all := range byTriple {
		var source strings.Builder
		for _, s := range all {
			fmt.Fprintf(&source, "%s; .byte 0\n", llvmText(s))
		}
		command := exec.Command(tool, "-triple", triple, "-mattr=+vfp3,+hwdiv", "-show-encoding")
		var messages bytes.Buffer
		command.Stdin, command.Stderr = strings.NewReader(source.String()), &messages
		output, _ := command.Output()
		for _, found := range llvmError.FindAllStringSubmatch(messages.String(), -1) {
			line, _ := strconv.Atoi(found[1])
			t.Errorf("%s: %s", llvmText(all[line-1]), found[2])
		}
		groups := strings.Split(string(output), ".byte")
		if len(groups) != len(all)+1 {
			t.Fatalf("%d results for %d instructions: %s", len(groups)-1, len(all), &messages)
		}
		for i, s := range all {
			encodings := llvmEncoding.FindAllStringSubmatch(groups[i], -1)
			if s.in.inBlock() && len(encodings) > 0 {
				encodings = encodings[1:]
			}
			want := strings.ReplaceAll(fmt.Sprintf("% #x", s.code.bytes()), " ", ",")
			if len(encodings) > 0 && encodings[0][1] != want {
				t.Errorf("%s: we give %s, LLVM %s", llvmText(s), want, encodings[0][1])
			}
		}
	}
}
