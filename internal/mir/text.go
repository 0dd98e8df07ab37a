package mir

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Describe returns a place as a program would write it, for messages. It is "" for a temporary.
func (b *Body) Describe(place *Place) string {
	var text string
	var at *types.Type
	isClosure := false
	if place.Static != nil {
		text, at = place.Static.Name, place.Static.Type
	} else {
		local := &b.Locals[place.Local]
		at, isClosure = local.Type, b.Func.Kind == typed.Lambda && place.Local == Receiver
		switch {
		case local.Alias != nil:
			text = b.Describe(local.Alias)
		case local.Source != nil && !isClosure:
			text = local.Source.Name
		}
		if text == "" && !isClosure {
			return ""
		}
	}
	for i, step := range place.Steps {
		switch step.Kind {
		case Field:
			isEntry := at.Origin != nil && at.Origin.Module == "core" && at.Origin.Name == "_Entry" // a map's value is written `m[key]`
			if fields := at.Fields(); step.Index < int64(len(fields)) && !isEntry && at.Primitive() != types.Guard {
				text = strings.TrimPrefix(text+"."+fields[step.Index].Name, ".")
			}
		case Element:
			text += "[_]"
		case ElementAt:
			text += "[" + strconv.FormatInt(step.Index, 10) + "]"
		case Referent:
			if i == len(place.Steps)-1 && text != "self" && !isClosure {
				text = "*" + text
			}
		case Payload, ErrorValue:
			return text
		}
		at = step.Type
	}
	return text
}

// String returns a listing of the body, for tests and debugging.
func (b *Body) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "fn %s\n", b.Func.Name)
	for id, local := range b.Locals {
		fmt.Fprintf(&text, "\t_%d: %s", id, local.Type)
		if local.IsNamed() {
			text.WriteString(" // " + local.Source.Name)
		}
		text.WriteString("\n")
	}
	for id, block := range b.Blocks {
		fmt.Fprintf(&text, "b%d:\n", id)
		for _, statement := range block.Statements {
			text.WriteString("\t" + statementText(statement) + "\n")
		}
		text.WriteString("\t" + terminatorText(block.Terminator) + "\n")
	}
	return text.String()
}

func (p Place) String() string {
	text := "_" + strconv.Itoa(int(p.Local))
	if p.Static != nil {
		text = p.Static.Name
	}
	for _, step := range p.Steps {
		format := [...]string{Field: ".#", Payload: ".v#", ErrorValue: ".error", Referent: ".*", Element: "[_#]", ElementAt: "[#]"}
		text += strings.Replace(format[step.Kind], "#", strconv.FormatInt(step.Index, 10), 1)
	}
	return text
}

func (o Operand) String() string {
	switch {
	case o.Kind == Copy:
		return o.Place.String()
	case o.Kind == Move:
		return "<-" + o.Place.String()
	case o.Value.Integer != nil:
		return o.Value.Integer.String()
	case o.Value.Decimal != nil:
		return o.Value.Decimal.Coefficient.String() + "e" + strconv.FormatInt(-int64(o.Value.Decimal.Scale), 10)
	case o.Type().Is(types.Float):
		return strconv.FormatFloat(o.Value.Float, 'g', -1, 64)
	default:
		return strconv.Quote(o.Value.Text)
	}
}

func (c *Check) text() string {
	kinds := [...]string{Holds: "holds", NonZero: "nonzero", Within: "within", Below: "below", AtMost: "atmost", Fits: "fits"}
	text := fmt.Sprint(kinds[c.Kind], " ", c.Arguments)
	if c.Kind == Within {
		text += fmt.Sprintf(" %v..%v", c.Low, c.High)
	}
	return text
}

func nodeText(node any) string { return strings.TrimPrefix(fmt.Sprintf("%T %v", node, node), "*mir.") }

func statementText(statement Statement) string {
	switch s := statement.(type) {
	case *Assign:
		switch v := s.Value.(type) {
		case *Use:
			return fmt.Sprint(s.Place, " = ", v.Operand)
		case *Binary:
			return fmt.Sprintf("%v = %v %v %v", s.Place, v.Left, v.Operator, v.Right)
		case *Call:
			return fmt.Sprint(s.Place, " = ", v.Func.Name, v.Arguments)
		default:
			return fmt.Sprint(s.Place, " = ", nodeText(v))
		}
	case *Require:
		return "require " + s.Check.text()
	case *Drop:
		return "drop " + s.Place.String()
	case *Live:
		return fmt.Sprint("live _", s.Local)
	case *Dead:
		return fmt.Sprint("dead _", s.Local)
	default:
		return nodeText(s)
	}
}

func terminatorText(terminator Terminator) string {
	switch t := terminator.(type) {
	case *Jump:
		return fmt.Sprint("jump b", t.Target)
	case *Branch:
		return fmt.Sprintf("branch %v b%d b%d", t.Condition, t.Then, t.Else)
	case *Guard:
		return fmt.Sprintf("guard %s b%d b%d", t.Check.text(), t.Pass, t.Fail)
	case *Return:
		return "return"
	case *Panic:
		return t.Failure.Reason.String()
	default:
		return nodeText(t)
	}
}
