package typecheck

// Literal formats are judged here by the rules that the library applies at run time,
// in `core/numberformat.sec` and `fmt/format.sec`.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
)

const (
	maxFormatPrecision = 99
	maxFormatWidth     = 65535
)

// checkLiteralFormat looks at the parameter `format` of the library's functions.
func (b *body) checkLiteralFormat(chosen plan, exprs []ast.Expr) {
	decl := chosen.decl
	if decl == nil || !decl.file.module.library || b.inLibrary() {
		return
	}
	position := slices.IndexFunc(decl.syntax.Parameters, func(p ast.Parameter) bool { return p.Name.Text == "format" })
	if position < 0 || position >= len(exprs) || slices.ContainsFunc(exprs, isSpread) {
		return
	}
	literal, isLiteral := exprs[position].(*ast.String)
	switch {
	case !isLiteral:
	case decl.name.Text == "ToString":
		if err := checkNumberFormat(literal.Value, decl.owner == b.builtinImpls["_Integer"]); err != nil {
			b.errorf(diag.BadNumberFormat, literal.Span, "%v", err).
				Note("every number takes `R`, `G`, `F`, `N` and `E`, and integers also `D`, `X`, `x`, `B` and `O`")
		}
	case decl.file.module.path == "fmt":
		if err := checkFormatString(literal.Value, b.formatValues(chosen.arguments)); err != nil {
			b.warningf(diag.BadFormatString, literal.Span, "%v", err).Note("the call will write nothing, and give `StringError.Format`")
		}
	}
}

func isSpread(expr ast.Expr) bool {
	_, spreads := expr.(*ast.Spread)
	return spreads
}

func checkNumberFormat(format string, isInteger bool) error {
	if format == "" {
		return errors.New("the format is empty")
	}
	letter, size := utf8.DecodeRuneInString(format)
	switch {
	case !strings.ContainsRune("RGFNEDXxBO", letter):
		return fmt.Errorf("%q is not the letter of a format", letter)
	case !isInteger && strings.ContainsRune("DXxBO", letter):
		return fmt.Errorf("the format `%c` is only for integers", letter)
	}
	rest := formatText(format[size:])
	if count, _ := rest.number(); count > maxFormatPrecision || rest != "" {
		return fmt.Errorf("only a count from 0 to %d may follow the letter of a format", maxFormatPrecision)
	}
	return nil
}

// formatClass is a set of the kinds of value that a field can write.
type formatClass uint8

const (
	textClass formatClass = 1 << iota
	integerClass
	fractionClass
	anyClass = textClass | integerClass | fractionClass
)

type formatValue struct {
	typ   *types.Type
	class formatClass
	used  bool
}

func (b *body) formatValues(arguments []*types.Type) []formatValue {
	values := make([]formatValue, len(arguments))
	for i, t := range arguments {
		for t.Kind == types.Reference {
			t = t.Element
		}
		values[i] = formatValue{typ: t, class: textClass}
		switch {
		case t == b.Types.Invalid || mentionsParameter(t):
			values[i].class = anyClass
		case !isNumber(t) || b.declaresToString(t):
		case t.Is(types.Integer):
			values[i].class = integerClass
		default:
			values[i].class = fractionClass
		}
	}
	return values
}

func checkFormatString(format string, values []formatValue) error {
	automatic, indexed := 0, false
	for {
		start := strings.IndexAny(format, "{}")
		if start < 0 {
			break
		}
		brace := format[start : start+1]
		if format = format[start+1:]; strings.HasPrefix(format, brace) {
			format = format[1:]
			continue
		}
		field, rest, closed := strings.Cut(format, "}")
		if brace == "}" || !closed {
			return fmt.Errorf("the format has a lone `%s`; write `%[1]s%[1]s` for the brace itself", brace)
		}
		format = rest
		text := formatText(field)
		index, hasIndex := text.number()
		if indexed = indexed || hasIndex; !hasIndex {
			index = automatic
			automatic++
		}
		suited, wellFormed := text.spec()
		switch {
		case !wellFormed:
			return fmt.Errorf("the field %s is malformed", strconv.Quote("{"+field+"}"))
		case indexed && automatic > 0:
			return errors.New("the format mixes fields that have an index with fields that have none")
		case index >= len(values):
			return fmt.Errorf("there is no value for the field `{%s}`", field)
		case suited&values[index].class == 0:
			return fmt.Errorf("the field `{%s}` does not suit `%s`", field, values[index].typ)
		}
		values[index].used = true
	}
	if unused := slices.IndexFunc(values, func(v formatValue) bool { return !v.used }); unused >= 0 {
		return fmt.Errorf("the format has no field for the value at index %d", unused)
	}
	return nil
}

// formatText is the part of a format that is still to be read.
type formatText string

func (t *formatText) accept(anyOf string) bool {
	if *t == "" || strings.IndexByte(anyOf, (*t)[0]) < 0 {
		return false
	}
	*t = (*t)[1:]
	return true
}

// number reads any digits. One that is too large for every purpose stays so.
func (t *formatText) number() (value int, present bool) {
	for digits := *t; t.accept("0123456789"); digits = *t {
		value, present = min(value, 1_000_000)*10+int(digits[0]-'0'), true
	}
	return value, present
}

// spec reads all that follows a field's index, and gives the values that it suits.
func (t *formatText) spec() (suited formatClass, wellFormed bool) {
	suited = anyClass
	if !t.accept(":") {
		return suited, *t == ""
	}
	fill, size := utf8.DecodeRuneInString(string(*t))
	if rest := (*t)[size:]; fill != '{' && rest.accept("<^>") {
		*t = rest
	} else {
		t.accept("<^>")
	}
	narrow := func(anyOf string, to formatClass) bool {
		found := t.accept(anyOf)
		if found {
			suited &= to
		}
		return found
	}
	narrow("+ ", integerClass|fractionClass)
	narrow("#", integerClass)
	narrow("0", integerClass|fractionClass)
	width, _ := t.number()
	if narrow(".", fractionClass) {
		if precision, present := t.number(); !present || precision > maxFormatPrecision {
			return 0, false
		}
	}
	if !narrow("dxXbo", integerClass) {
		narrow("fe", fractionClass)
	}
	return suited, *t == "" && width <= maxFormatWidth
}
