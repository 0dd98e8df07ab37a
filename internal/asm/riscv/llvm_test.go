package riscv

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/testtool"
)

// randomInstruction returns an instruction whose values are at, near or just past the limits of a form.
func randomInstruction(op Op, f *form, random *rand.Rand) Instruction {
	in := Instruction{Op: op}
	if f.ordered {
		in.Ordering = Ordering(random.IntN(4))
	}
	for i, field := range f.fields {
		arg := &in.Operands[i]
		arg.kind = field.kind
		for found := field.allowed == 0; !found; found = field.allowed.Has(arg.reg) {
			arg.reg = Register(random.IntN(regCount))
		}
		if field.tied {
			arg.reg = in.Operands[0].reg
		}
		if n := field.number; n != nil {
			step := max(n.Step, 1)
			inside := (n.Min + random.Int32N(n.Max-n.Min+1)) & -step
			arg.value = [...]int32{n.Min, n.Max, n.Min - step, n.Max + step, 0, step, inside, inside, inside}[random.IntN(9)]
		}
	}
	return in
}

type sample struct {
	in   Instruction
	form *form
	code Code
}

// samples returns instructions that between them use every form that an encoder may.
func samples(t *testing.T, e Encoder) (all []sample) {
	random := rand.New(rand.NewPCG(1, 2))
	for op, rows := range forms() {
		for _, f := range rows {
			used := false
			for range 120 {
				in := randomInstruction(Op(op), f, random)
				if found, code, _ := e.match(&in); found != nil {
					all, used = append(all, sample{in, found, code}), used || found == f
				}
			}
			if !used && (Code(f.bits).Size() == 2) == e.Compress {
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
	for _, e := range []Encoder{{}, {Compress: true}} {
		for _, s := range samples(t, e) {
			decoded, size := Decode(s.code.bytes())
			if code, err := e.Encode(decoded); err != nil || size != s.code.Size() || code != s.code || decoded != s.in && !s.form.alias {
				t.Errorf("%s: %#x decodes to %s, which is %#x (%v)", s.in, s.code, decoded, code, err)
			}
			statement, _ := asm.ParseStatement(s.in.String())
			parsed, texts, err := spell(statement)
			if err == nil {
				_, err = complete(&parsed, texts)
			}
			if err != nil || parsed != s.in {
				t.Errorf("%s parses as %s (%v)", s.in, parsed, err)
			}
		}
	}
}

func TestEveryFormAgainstLLVM(t *testing.T) {
	tool := testtool.Need(t, "llvm-mc")
	encoding := regexp.MustCompile(`encoding: \[(.*)\]`)
	for e, features := range map[Encoder]string{{}: "+m,+a,+f,+d", {Compress: true}: "+m,+a,+f,+d,+c"} {
		all := samples(t, e)
		var source strings.Builder
		for _, s := range all {
			fmt.Fprintln(&source, s.in)
		}
		command := exec.Command(tool, "-triple", "riscv32", "-mattr="+features, "-show-encoding")
		var messages bytes.Buffer
		command.Stdin, command.Stderr = strings.NewReader(source.String()), &messages
		output, err := command.Output()
		encodings := encoding.FindAllStringSubmatch(string(output), -1)
		if err != nil || len(encodings) != len(all) {
			t.Fatalf("%d results for %d instructions: %.2000s", len(encodings), len(all), &messages)
		}
		for i, s := range all {
			if want := strings.ReplaceAll(fmt.Sprintf("% #x", s.code.bytes()), " ", ","); encodings[i][1] != want {
				t.Errorf("%s: we give %s, LLVM %s", s.in, want, encodings[i][1])
			}
		}
	}
}
