package classfile

import (
	"fmt"
	"path"
	"strconv"
	"strings"
)

// assembler reads text that is a part of secc, so a mistake in it is a panic.
type assembler struct {
	class   *Class
	method  *Method
	classes map[string]string // by their last names
	labels  map[string]Label
}

// Assemble makes a class from text. A line holds instructions, parted by ` | `, or one of:
//
//	.use CLASS...               names them by their last parts
//	.implements CLASS
//	.field NAME TYPE            a static one
//	.static NAME(TYPE,...)TYPE  starts a method, as does .instance
//	.catch FROM TO TARGET CLASS
//
// `NAME:` is a label, and `#` starts a line of comment. A member is CLASS.NAME(...)TYPE or
// CLASS.NAME:TYPE, without the class if it is this one. `int`, `long` and `text` push a constant.
func Assemble(name, text string) (*Class, error) {
	a := assembler{class: NewClass(name), classes: map[string]string{"": name, path.Base(name): name}}
	for line := range strings.Lines(text + "\n.end") {
		for statement := range strings.SplitSeq(line, " | ") {
			word, rest, _ := strings.Cut(strings.TrimSpace(statement), " ")
			if word == "" || word[0] == '#' {
				break
			}
			if word[0] != '.' {
				a.instruction(word, rest)
			} else if err := a.directive(word, strings.Fields(rest)); err != nil {
				return nil, err
			}
		}
	}
	return a.class, nil
}

func (a *assembler) directive(word string, operands []string) (err error) {
	const room = 16 // for the locals, and the stack, of any method
	switch word {
	case ".use":
		for _, name := range operands {
			a.classes[path.Base(name)] = name
		}
	case ".implements":
		a.class.Interfaces = append(a.class.Interfaces, a.className(operands[0]))
	case ".field":
		a.class.AddField(operands[0], a.descriptor(operands[1]))
	case ".catch":
		a.method.Catch(a.label(operands[0]), a.label(operands[1]), a.label(operands[2]), a.className(operands[3]))
	default:
		if a.method != nil {
			err = a.method.Finish()
		}
		if word != ".end" {
			member := a.member(operands[0])
			a.method, a.labels = a.class.NewMethod(member.Name, member.Descriptor), map[string]Label{}
			a.method.MaxLocals, a.method.MaxStack = room, room
			if word == ".instance" {
				a.method.access &^= accessStatic
			}
		}
	}
	return err
}

func (a *assembler) instruction(mnemonic, operand string) {
	m := a.method
	number, _ := strconv.ParseInt(operand, 0, 64)
	switch {
	case strings.HasSuffix(mnemonic, ":"):
		m.Mark(a.label(strings.TrimSuffix(mnemonic, ":")))
	case operand == "":
		m.Do(mnemonic)
	case mnemonic == "int":
		m.Int(int32(number))
	case mnemonic == "long":
		m.Long(number)
	case mnemonic == "text":
		m.put("ldc_w", shorts(nil, a.class.constant(shorts([]byte{stringTag}, a.class.text(strings.Trim(operand, `"`)))))...)
	case mnemonic == "newarray":
		m.put(mnemonic, byte(number))
	case strings.HasSuffix(mnemonic, "load") || strings.HasSuffix(mnemonic, "store"):
		m.Local(mnemonic, int(number))
	case strings.HasPrefix(mnemonic, "if") || mnemonic == "goto":
		m.Jump(mnemonic, a.label(operand))
	case strings.ContainsAny(operand, "(:"):
		m.Use(mnemonic, a.member(operand))
	case operand[0] == '[':
		m.put(mnemonic, shorts(nil, a.class.class(a.descriptor(operand)))...)
	default:
		m.put(mnemonic, shorts(nil, a.class.class(a.className(operand)))...)
	}
}

func (a *assembler) label(name string) Label {
	if _, known := a.labels[name]; !known {
		a.labels[name] = Label(len(a.labels))
	}
	return a.labels[name]
}

func (a *assembler) className(short string) string {
	name, known := a.classes[short]
	if !known {
		panic(fmt.Sprintf("no .use names the class %q", short))
	}
	return name
}

func (a *assembler) descriptor(short string) string {
	element := strings.TrimLeft(short, "[")
	if len(element) <= 1 {
		return short
	}
	return strings.TrimSuffix(short, element) + "L" + a.className(element) + ";"
}

func (a *assembler) member(text string) Member {
	at := strings.IndexAny(text, "(:")
	owner, name, isForeign := strings.Cut(text[:at], ".")
	if !isForeign {
		owner, name = "", owner
	}
	member := Member{Class: a.className(owner), Name: name}
	params, result, isMethod := strings.Cut(text[at+1:], ")")
	if !isMethod {
		member.Descriptor = a.descriptor(params)
		return member
	}
	for param := range strings.SplitSeq(params, ",") {
		member.Descriptor += a.descriptor(param)
	}
	member.Descriptor = "(" + member.Descriptor + ")" + a.descriptor(result)
	return member
}
