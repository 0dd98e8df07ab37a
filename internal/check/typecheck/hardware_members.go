package typecheck

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
)

// memberReader takes the members of a `hardware` declaration one by one. Each getter reports a
// member that is missing or of the wrong kind, and then gives a zero value.
type memberReader struct {
	*env
	syntax *ast.Hardware
	unread map[string]ast.Item
	known  []string
	failed bool
}

func (e *env) newMemberReader(syntax *ast.Hardware) *memberReader {
	r := &memberReader{env: e, syntax: syntax, unread: map[string]ast.Item{}}
	for _, item := range syntax.Items {
		if _, repeated := r.unread[item.Name.Text]; repeated {
			r.reject(item.Name, "`%s` is given twice", item.Name.Text)
			continue
		}
		r.unread[item.Name.Text] = item
	}
	return r
}

func (r *memberReader) reject(where ast.Node, format string, args ...any) *diag.Diagnostic {
	r.failed = true
	return r.errorf(diag.InvalidEndpoint, where.Extent(), format, args...)
}

// take returns a member's value, or nil if there is none.
func (r *memberReader) take(name string) ast.Expr {
	item, given := r.unread[name]
	r.known = append(r.known, name)
	if !given {
		r.reject(r.syntax.Name, "the %s `%s` lacks the member `%s`", r.syntax.Kind.Text, r.syntax.Name.Text, name)
	}
	delete(r.unread, name)
	return item.Value
}

// forbid rejects the members of a direction that is disabled.
func (r *memberReader) forbid(list string, names ...string) {
	for _, name := range names {
		if item, given := r.unread[name]; given {
			r.reject(item.Name, "`%s` must be left out, as `%s` is empty", name, list)
			delete(r.unread, name)
		}
	}
}

// finish rejects the members that nobody has taken, and reports whether all is well.
func (r *memberReader) finish() bool {
	for _, name := range sortedNames(r.unread) {
		suggest(r.reject(r.unread[name].Name, "a hardware %s has no member `%s`", r.syntax.Kind.Text, name), name, r.known)
	}
	return !r.failed
}

func (r *memberReader) expected(value ast.Expr, name, what string) {
	if value != nil {
		r.reject(value, "`%s` must be %s", name, what)
	}
}

func (r *memberReader) numberIn(value ast.Expr, name string, least uint64, bits int) uint64 {
	number, ok := value.(*ast.Number)
	switch {
	case !ok || number.Real || number.Exponent != 0:
		r.expected(value, name, "an integer")
	case number.Digits.BitLen() > bits:
		r.reject(value, "`%s` is too large", name)
	case number.Digits.Uint64() < least:
		r.expected(value, name, "above 0")
	default:
		return number.Digits.Uint64()
	}
	return 0
}

func (r *memberReader) bytes(name string, least uint64) uint64 {
	return r.numberIn(r.take(name), name, least, 64)
}

func (r *memberReader) bits(value ast.Expr, name string) int {
	return int(r.numberIn(value, name, 1, 31))
}

func (r *memberReader) flag(name string) bool {
	value := r.take(name)
	if flag, ok := value.(*ast.Bool); ok {
		return flag.Value
	}
	r.expected(value, name, "`true` or `false`")
	return false
}

// widths also says whether the direction's other members are to be expected.
func (r *memberReader) widths(name string, others ...string) (widths []int, isEnabled bool) {
	value := r.take(name)
	list, ok := value.(*ast.Array)
	if !ok {
		r.expected(value, name, "a list of widths in bits")
		for _, other := range others {
			delete(r.unread, other)
		}
		return nil, false
	}
	seen := map[int]bool{}
	for _, element := range list.Elements {
		width := r.bits(element, name)
		if width > 0 && seen[width] {
			r.reject(element, "`%s` has the width %d twice", name, width)
		}
		seen[width], widths = true, append(widths, width)
	}
	if len(widths) == 0 {
		r.forbid(name, others...)
	}
	return widths, len(widths) > 0
}

// word reads a member of one of the enums that exist only in these declarations.
func (r *memberReader) word(name, enum string, choices ...string) string {
	value := r.take(name)
	if member, ok := value.(*ast.Member); ok && isName(member.Operand, enum) && slices.Contains(choices, member.Name.Text) {
		return member.Name.Text
	}
	what := "`" + enum + "." + strings.Join(choices, "`, `"+enum+".") + "`"
	if len(choices) > 1 {
		what = "one of " + what
	}
	r.expected(value, name, what)
	return ""
}

// description reads the name of another `hardware` declaration. It is nil after an error.
func (r *memberReader) description(kind string) *description {
	value := r.take(kind)
	switch value.(type) {
	case *ast.Name, *ast.Member:
		found := r.describedBy(value, kind, value.Extent())
		r.failed = r.failed || found == nil
		return found
	}
	r.expected(value, kind, "the name of a `hardware "+kind+"`")
	return nil
}
