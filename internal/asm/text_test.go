package asm

import (
	"debug/elf"
	"encoding/hex"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// toy is a machine with instructions of two bytes, and its own platform.
type toy struct{}

var toyDialect = Dialect{
	NewParser: func() Parser { return toy{} }, Class: elf.ELFCLASS32,
	InstructionAlignment: 2, FunctionAlignment: 4, FunctionTag: 1, AddressRelocation: 2,
}

func (toy) OS() string                { return "linux" }
func (toy) Has(platform.Feature) bool { return false }
func (toy) Image() platform.Image     { return platform.Image{ELFMachine: uint16(elf.EM_ARM), ELFFlags: 7} }
func (toy) Boundary() error           { return nil }

func (toy) Instruction(c *Context, s Statement) error {
	switch s.Mnemonic {
	case "b":
		label, err := c.Label(s.Rest)
		near := shortBranch
		near.Longer = nil
		c.Buffer.Fixup(&near, label, 0)
		return err
	case "call":
		symbol, err := c.Symbol(s.Rest)
		c.Buffer.Relocate(0, 10, symbol, -4)
		c.Buffer.Emit16(0)
		return errors.Join(c.Allow(Calls), err)
	}
	c.Buffer.Emit(0xEE, byte(len(s.Operands)))
	return nil
}

func TestTemplate(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "",
		" ;; // op ; op\r\n\top a ; ":         "ee01",
		"OP [a, b], {c, d}, 1(e)":             "ee03",
		"1: b 1f; 1: 02: b 1b; b 2b; b 1f;1:": "020002fe02fc0200",
		".byte 255, -128; .SHORT 0xBEEF":      "ff80efbe",
		".long -1; .quad 0xffffffffffffffff":  "ffffffffffffffffffffffff",
		".byte 1; .balign 4; op":              "01000000ee00",
	} {
		var b Buffer
		err := AssembleTemplate(&b, Template{Text: text}, &toyDialect, toy{})
		if got := hex.EncodeToString(mustFinish(t, &b).Bytes); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestTemplateMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"op; b 1b":                       "`b 1b`: there is no label `1:` before",
		"1: b 1f; op":                    "`1: b 1f`: there is no label `1:` after",
		"loop: op":                       "a label must be a number",
		"b loop":                         "expected a label",
		"op; b 1f; .balign 256; 1: b 1b": "`b 1f`: branch: the label is out of range",
		".section .data":                 "the directive `.section` is not allowed",
		".function f":                    "not allowed",
		".stack 8":                       "not allowed",
		".byte 256":                      "does not fit 8 bits",
		".short -32769":                  "does not fit 16 bits",
		".byte":                          "expected an integer",
		".byte 1_0":                      "not an integer",
		".long name":                     "cannot name a symbol",
		".balign 3":                      "power of two",
		".byte 1; op":                    "misaligned",
		".byte 1":                        "misaligned",
		"op a,,b":                        "operand 2 is missing",
		"op [a":                          "`]` is missing",
		"op (a]":                         "unexpected `]`",
		"call f":                         "cannot make a call",
	} {
		if err := CheckTemplate(Template{Text: text}, &toyDialect, toy{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestFile(t *testing.T) {
	got, err := AssembleFile("a.s", ".function f\n.stack 16\ncall g\n.function g; op; .balign 8; .long h", &toyDialect, toy{})
	const flags = elf.SHF_ALLOC | elf.SHF_EXECINSTR
	want := &obj.File{
		Name: "a.s", Class: elf.ELFCLASS32, Machine: elf.EM_ARM, Flags: 7, Stacks: []obj.StackUse{{Function: 0, Bytes: 16}},
		Sections: []obj.Section{{
			Name: ".text.f", Type: elf.SHT_PROGBITS, Flags: flags, Alignment: 4, Data: []byte{0, 0},
			Relocations: []obj.Relocation{{Type: 10, Symbol: 1, Addend: -4}},
		}, {
			Name: ".text.g", Type: elf.SHT_PROGBITS, Flags: flags, Alignment: 8, Data: []byte{0: 0xEE, 11: 0},
			Relocations: []obj.Relocation{{Offset: 8, Type: 2, Symbol: 2}}, DataRanges: []obj.Range{{Start: 8, End: 12}},
		}},
		Symbols: []obj.Symbol{
			{Name: "f", Binding: elf.STB_GLOBAL, Type: elf.STT_FUNC, Section: 0, Value: 1, Size: 2},
			{Name: "g", Binding: elf.STB_GLOBAL, Type: elf.STT_FUNC, Section: 1, Value: 1, Size: 12},
			{Name: "h", Binding: elf.STB_GLOBAL, Section: obj.Undefined},
		},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
	for text, want := range map[string]string{
		"\nop":                                "a.s:2: `op`: expected `.function NAME` first",
		".function f\n.function f":            "a.s:2: `.function f`: `f` is already defined",
		".function":                           "a.s:1: `.function`: expected the function's name",
		".function f\nb 1f\n.function g\n1:":  "a.s:2: `b 1f`: there is no label `1:` after this statement",
		".function f\n.stack 0\n\n.stack 8\n": "a.s:4: `.stack 8`: the function's stack use is already declared",
	} {
		if _, err := AssembleFile("a.s", text, &toyDialect, toy{}); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestParseInteger(t *testing.T) {
	for text, want := range map[string]int64{"010": 10, "-0X1f": -31, "-9223372036854775808": math.MinInt64} {
		if got, err := ParseInteger(text); got != want || err != nil {
			t.Errorf("%s is %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-", "0x", "+1", "--1", "1f", "0b1", "9223372036854775808", "-0x8000000000000001"} {
		if got, err := ParseInteger(text); err == nil {
			t.Errorf("%q is %d", text, got)
		}
	}
}
