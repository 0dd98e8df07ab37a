package thumb

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/secc-lang/secc/internal/asm"
)

// TestDamagedText checks that a statement is either refused or assembled into whole instructions.
func TestDamagedText(t *testing.T) {
	const letters = "[]{}!#,-: .0sf"
	random := rand.New(rand.NewPCG(3, 4))
	for _, s := range samples(t) {
		text := s.in.String()
		for range 3 {
			from := random.IntN(len(text) + 1)
			to := min(from+random.IntN(4), len(text))
			text = text[:from] + letters[random.IntN(len(letters)):][:random.IntN(2)] + text[to:]
			var b asm.Buffer
			if asm.AssembleTemplate(&b, asm.Template{Text: text, NoReturn: true}, Dialect(), hosted) == nil && b.MaxLen()%2 != 0 {
				t.Errorf("%q gives %d bytes", text, b.MaxLen())
			}
		}
	}
}

func TestAnyBytesDisassemble(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for first := range uint32(1 << 16) {
		code := binary.LittleEndian.AppendUint32(nil, first|random.Uint32()<<16)[:4-first%7/6*3]
		if text, size := new(Disassembler).Next(code, 0); text == "" || size < 1 || size > len(code) {
			t.Fatalf("% x gives %q and %d", code, text, size)
		}
	}
}
