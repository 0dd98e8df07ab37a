package abitest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// program is the two halves of a test. Each signature has a function in both, which checks its
// arguments and returns a known result, and each half calls the other's.
type program struct {
	random       *rand.Rand
	c, sec, run  strings.Builder
	names        int
	facts        []string
	checks       []string          // what each is about
	declarations map[string]string // of the types, for messages
}

type signature struct {
	result *cType // nil for void
	params []*cType
	extras []*cType // passed for `...`
}

const secPrelude = `module half
extern "C" type Mode enum { Back = -7, Ahead = 70000 }
extern "C" fn expect(check: c::int, holds: c::bool) void
extern "C" fn pointer_to(index: c::int) RawPtr[byte]
extern "C" fn index_of(pointer: RawPtr[byte]) c::int
extern "C" fn fact(index: c::int) int
`

func newProgram(seed uint64) *program {
	return &program{random: rand.New(rand.NewPCG(seed, 0)), declarations: map[string]string{}}
}

func (p *program) sources() (c, sec string) {
	return fmt.Sprintf("#include \"support.h\"\nenum Mode { Back = -7, Ahead = 70000 };\n%s"+
		"intptr_t fact(int index) { static const int facts[] = {%s}; return facts[index]; }\nstatic void run(void) {\n%s}\n",
		&p.c, strings.Join(p.facts, ", "), &p.run), secPrelude + p.sec.String()
}

func (p *program) name(prefix string) string {
	p.names++
	return fmt.Sprint(prefix, p.names)
}

func (p *program) check(subject, what string) int {
	p.checks = append(p.checks, subject+"\n\t"+what)
	return len(p.checks) - 1
}

// explain adds to a text the types that it mentions.
func (p *program) explain(text string) string {
	for _, name := range regexp.MustCompile(`\bT\d+\b`).FindAllString(strings.Split(text, "\n")[0], -1) {
		text += "\n\t" + name + " = " + p.explain(p.declarations[name])
	}
	return text
}

func (p *program) randomSignature() (s signature) {
	// Runs of one type use up a class of registers, and so reach the rules for the last one and the stack.
	for _, filler := range []*cType{pick(p, cInt, cLongLong), pick(p, cFloat, cDouble, cDouble)} {
		if p.oneIn(3) {
			s.params = append(s.params, slices.Repeat([]*cType{filler}, p.random.IntN(9))...)
		}
	}
	for range 1 + p.random.IntN(5) {
		s.params = append(s.params, p.anyType())
	}
	if !p.oneIn(8) {
		s.result = p.anyType()
	}
	if p.oneIn(6) {
		s.params = append(s.params, pick(p, cInt, cDouble, cPointer)) // va_start needs one that is not promoted
		for range 1 + p.random.IntN(12) {
			s.extras = append(s.extras, pick(p, variadicScalars...))
		}
	}
	return s
}

func (p *program) checkInC(subject, name string, v value) (code string) {
	for _, l := range v.leaves {
		id := p.check(subject, "C sees another "+name+l.path)
		switch l.class {
		case floating:
			code += fmt.Sprintf("same_%s(%d, %s%s, %s);\n", l.cType.c, id, name, l.path, l.c)
		case pointer:
			code += fmt.Sprintf("expect(%d, %s%s == %s);\n", id, name, l.path, l.c)
		default:
			code += fmt.Sprintf("same(%d, %s%s, %s);\n", id, name, l.path, l.c)
		}
	}
	return code
}

func (p *program) checkInSec(subject, name string, v value) (code string) {
	for _, l := range v.leaves {
		got, want := name+l.path, l.sec
		if l.class == pointer {
			got, want = "index_of("+got+")", "index_of("+want+")"
		}
		code += fmt.Sprintf("expect(%d, c::bool(%s == %s))\n", p.check(subject, "Sec sees another "+name+l.path), got, want)
	}
	return code
}

// call is one signature with its values, and the pieces of text that both halves are made of.
type call struct {
	name, subject                string
	arguments                    []value
	result                       value
	cResult, secResult           string
	cParams, secParams, secTypes []string
	cArguments, secArguments     []string
}

func (p *program) add(s signature) {
	k := &call{name: p.name("f"), cResult: "void", secResult: "void"}
	for i, t := range s.params {
		p.declare(t)
		v := p.value(t, t.bits)
		k.arguments, k.secArguments = append(k.arguments, v), append(k.secArguments, v.sec)
		k.cArguments = append(k.cArguments, fmt.Sprintf("(%s)%s", t.c, parenthesised(t, v.c)))
		k.cParams, k.secParams = append(k.cParams, fmt.Sprintf("%s p%d", t.c, i)), append(k.secParams, fmt.Sprintf("p%d: %s", i, t.sec))
		k.secTypes = append(k.secTypes, t.sec)
	}
	if s.result != nil {
		p.declare(s.result)
		k.result, k.cResult, k.secResult = p.value(s.result, s.result.bits), s.result.c, s.result.sec
	}
	k.subject = fmt.Sprintf("%s(%s) %s", k.name, list(k.secParams), k.secResult)
	if len(s.extras) == 0 {
		p.fromC(k)
	}
	p.fromSec(k, s.extras)
}

func parenthesised(t *cType, text string) string {
	if t.class < array {
		return "(" + text + ")"
	}
	return text
}

func list(items []string) string { return strings.Join(items, ", ") }

// fromC has C call Sec, through an export or a callback.
func (p *program) fromC(k *call) {
	var body string
	for i, v := range k.arguments {
		body += p.checkInSec(k.subject, fmt.Sprint("p", i), v)
	}
	use := fmt.Sprintf("sec_%s(%s);\n", k.name, list(k.cArguments))
	if k.result.leaves != nil {
		body, use = body+"return "+k.result.sec+"\n", k.cResult+" result = "+use+p.checkInC(k.subject, "result", k.result)
	}
	function := fmt.Sprintf("fn sec_%s(%s) %s {\n%s}\n", k.name, list(k.secParams), k.secResult, body)
	if p.oneIn(3) {
		fmt.Fprintf(&p.sec, "%s@export fn get_%s() c::fn(%s) %s { return c::callback(sec_%[2]s) }\n", function, k.name, list(k.secTypes), k.secResult)
		fmt.Fprintf(&p.c, "typedef %s type_%s(%s);\ntype_%[2]s *get_%[2]s(void);\n#define sec_%[2]s get_%[2]s()\n", k.cResult, k.name, list(k.cParams))
	} else {
		p.sec.WriteString("@export " + function)
		fmt.Fprintf(&p.c, "%s sec_%s(%s);\n", k.cResult, k.name, list(k.cParams))
	}
	fmt.Fprintf(&p.c, "OPAQUE void c_calls_%s(void) {\n%s}\n", k.name, use)
	fmt.Fprintf(&p.run, "c_calls_%s();\n", k.name)
}

// fromSec has Sec call C, by name or through a pointer.
func (p *program) fromSec(k *call, extras []*cType) {
	var body, dots, modifier, locals string
	for i, v := range k.arguments {
		body += p.checkInC(k.subject, fmt.Sprint("p", i), v)
	}
	if len(extras) > 0 {
		dots, modifier, body = ", ...", "unsafe ", fmt.Sprintf("va_list extras; va_start(extras, p%d);\n%s", len(k.arguments)-1, body)
	}
	for i, t := range extras {
		v, name, promoted := p.value(t, t.bits), fmt.Sprint("extra", i), t
		if t.class == floating {
			promoted = cDouble
		} else if t.class != pointer && t.bits < 32 {
			promoted = cInt
		}
		v.leaves[0].cType = promoted
		body += fmt.Sprintf("%s %s = va_arg(extras, %[1]s);\n%[3]s", promoted.c, name, p.checkInC(k.subject+" ... "+t.sec, name, v))
		locals, k.secArguments = fmt.Sprintf("%slet %s: %s := %s\n", locals, name, t.sec, v.sec), append(k.secArguments, name)
	}
	use := fmt.Sprintf("c_%s(%s)\n", k.name, list(k.secArguments))
	if k.result.leaves != nil {
		body += fmt.Sprintf("%s result = %s;\nreturn result;\n", k.cResult, k.result.c)
		use = "let result := " + use + p.checkInSec(k.subject, "result", k.result)
	}
	fmt.Fprintf(&p.c, "%s c_%s(%s%s) {\n%s}\n", k.cResult, k.name, list(k.cParams), dots, body)
	if p.oneIn(3) {
		fmt.Fprintf(&p.sec, "@export fn sec_calls_%s(c_%[1]s: c::fn(%s%s) %s) void { unsafe {\nif c_%[1]s is null { return }\n%[5]s} }\n",
			k.name, list(k.secTypes), dots, k.secResult, locals+use)
		fmt.Fprintf(&p.run, "{ void sec_calls_%s(__typeof__(c_%[1]s) *); sec_calls_%[1]s(c_%[1]s); }\n", k.name)
		return
	}
	fmt.Fprintf(&p.sec, "%sextern \"C\" fn c_%s(%s%s) %s\n@export fn sec_calls_%[2]s() void { unsafe {\n%[6]s} }\n",
		modifier, k.name, list(k.secParams), dots, k.secResult, locals+use)
	fmt.Fprintf(&p.run, "{ void sec_calls_%s(void); sec_calls_%[1]s(); }\n", k.name)
}
