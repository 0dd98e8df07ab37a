package config

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

// definition says how a table or an array came to be, which decides what may add to it.
type definition uint8

const (
	inline   definition = iota // a value after `=`, which is complete
	implied                    // by the header of a table inside it
	byHeader                   // `[table]`, or `[[array]]`
	byDots                     // `table.key = value`
)

const (
	byteOrderMark = "\xEF\xBB\xBF"
	maxFileBytes  = 1 << 28 // positions have 31 bits
	smallTable    = 16      // a larger one gets a map
	maxDepth      = 64
)

// Parse reads a document, and returns its root table, or nil if the text is not TOML. The name is
// the one that diagnostics show. The getters of all its values report to problems.
func Parse(name, text string, problems *Problems) *Value {
	if len(text) > maxFileBytes {
		problems.Errorf(diag.InvalidConfiguration, Place{}, "`%s` is too large to be a configuration file", name)
		return nil
	}
	file := &source.File{Name: name, Text: text}
	if problem := checkEncoding(file); problem != nil {
		problems.Add(problem)
		return nil
	}
	body := strings.TrimPrefix(text, byteOrderMark)
	r := reader{start: Place{File: file, Start: len(text) - len(body), End: len(text) - len(body)}, problems: problems}
	return r.document(body)
}

// ParseSetting reads the `KEY=VALUE` of a flag as a document with that one dotted key. A VALUE that
// is not TOML is a string, so that it needs no quotes.
func ParseSetting(flag, setting string, problems *Problems) *Value {
	at := Place{Flag: flag}
	key, value, found := strings.Cut(setting, "=")
	if key, value = strings.TrimSpace(key), strings.TrimSpace(value); !found || key == "" {
		problems.Errorf(diag.InvalidConfiguration, at, "%s takes KEY=VALUE, but got `%s`", flag, setting)
		return nil
	}
	root := &Value{kind: Table, KeyAt: at, At: at, problems: problems}
	last := root
	for part := range strings.SplitSeq(key, ".") {
		last = last.add(&Value{Key: part, kind: Table, KeyAt: at, At: at})
	}
	trial := reader{start: at, problems: problems}
	before := len(problems.List)
	parsed := trial.document("value = " + value)
	problems.List = problems.List[:before]
	if parsed == nil || len(parsed.children) != 1 || strings.Contains(value, "#") && parsed.children[0].kind != String {
		last.kind, last.text = String, value
		return root
	}
	parsed.children[0].Key, parsed.children[0].parent = last.Key, last.parent
	last.parent.children[0] = parsed.children[0]
	return root
}

func checkEncoding(file *source.File) *Problem {
	text := file.Text
	if strings.HasPrefix(text, "\xFF\xFE") || strings.HasPrefix(text, "\xFE\xFF") {
		return Errorf(diag.InvalidConfiguration, Place{File: &source.File{Name: file.Name}}, "the file is saved as UTF-16, but TOML is UTF-8").
			Helpf("save it again as UTF-8")
	}
	if utf8.ValidString(text) {
		return nil
	}
	at := 0
	for {
		character, size := utf8.DecodeRuneInString(text[at:])
		if character == utf8.RuneError && size == 1 {
			return Errorf(diag.InvalidConfiguration, Place{File: file, Start: at, End: at + 1}, "the byte 0x%02X is not UTF-8", text[at]).
				Helpf("save the file again as UTF-8")
		}
		at += size
	}
}

// reader builds the tree of one document.
type reader struct {
	parser   unstable.Parser
	start    Place
	problems *Problems
	failed   bool
}

func (r *reader) place(raw unstable.Range) Place {
	at := r.start
	at.Start += int(raw.Offset)
	at.End = at.Start + int(raw.Length)
	return at
}

func (r *reader) fail(at Place, format string, args ...any) *Problem {
	r.failed = true
	return r.problems.Errorf(diag.InvalidConfiguration, at, format, args...)
}

func (r *reader) document(text string) *Value {
	root := &Value{kind: Table, KeyAt: r.start, At: r.start, problems: r.problems}
	r.parser.Reset([]byte(text))
	for table := root; !r.failed && r.parser.NextExpression(); {
		if node := r.parser.Expression(); node.Kind == unstable.KeyValue {
			r.keyValue(table, node, 0)
		} else {
			table = r.header(root, node)
		}
	}
	if err := r.parser.Error(); err != nil {
		r.syntaxError(text, err)
	}
	if r.failed {
		return nil
	}
	return root
}

func (r *reader) syntaxError(text string, err error) {
	var raw unstable.Range
	if syntax, ok := errors.AsType[*unstable.ParserError](err); ok {
		// The highlight is a part of the input, or else a copy that says nothing of the position.
		if offset := cap(r.parser.Data()) - cap(syntax.Highlight); offset >= 0 && offset+len(syntax.Highlight) <= len(text) {
			raw = unstable.Range{Offset: uint32(offset), Length: uint32(len(syntax.Highlight))}
		}
	}
	problem := r.fail(r.place(raw), "this is not TOML: %v", err)
	line := text[strings.LastIndexByte(text[:raw.Offset], '\n')+1:]
	line, _, _ = strings.Cut(line, "\n")
	_, value, isPair := strings.Cut(line, "=")
	switch value = strings.TrimSpace(value); {
	case strings.ContainsAny(line, "“”‘’"):
		problem.Helpf(`use straight quotes: "`)
	case strings.Contains(line, "\u00A0"):
		problem.Helpf("the line has a no-break space; use an ordinary one")
	case strings.Contains(value, `\`):
		problem.Helpf("`\\` starts an escape in a string; write paths with `/`")
	case isPair && value != "" && !strings.ContainsAny(value, `"'[{#`):
		problem.Helpf(`a string needs quotes: "%s"`, value)
	}
}

func (v *Value) add(child *Value) *Value {
	child.parent, child.problems = v, v.problems
	v.children = append(v.children, child)
	switch {
	case v.byKey != nil:
		v.byKey[child.Key] = child
	case v.kind == Table && len(v.children) > smallTable:
		v.byKey = map[string]*Value{}
		for _, each := range v.children {
			v.byKey[each.Key] = each
		}
	}
	return child
}

func (r *reader) duplicate(at Place, first *Value) {
	r.fail(at, "`%s` is defined twice", first.Path()).NoteAt(first.KeyAt, "it is first defined here")
}

// header returns the table that `[a.b]` or `[[a.b]]` opens.
func (r *reader) header(table *Value, node *unstable.Node) *Value {
	for keys := node.Key(); keys.Next(); {
		key, at := string(keys.Node().Data), r.place(keys.Node().Raw)
		child, isLast := table.Get(key), keys.IsLast()
		opensItem := isLast && node.Kind == unstable.ArrayTable
		switch {
		case child == nil && opensItem:
			child = table.add(&Value{Key: key, KeyAt: at, At: at, kind: Array, defined: byHeader})
		case child == nil:
			child = table.add(&Value{Key: key, KeyAt: at, At: at, kind: Table, defined: implied})
		}
		switch {
		case child.defined == inline, isLast && opensItem != (child.kind == Array), isLast && !opensItem && child.defined != implied:
			r.duplicate(at, child)
			return nil
		case opensItem:
			child = child.add(&Value{KeyAt: at, At: at, kind: Table, defined: byHeader})
		case isLast:
			child.defined, child.KeyAt, child.At = byHeader, at, at
		case child.kind == Array:
			child = child.children[len(child.children)-1]
		}
		table = child
	}
	return table
}

func (r *reader) keyValue(table *Value, node *unstable.Node, depth int) {
	for keys := node.Key(); keys.Next(); {
		key, at := string(keys.Node().Data), r.place(keys.Node().Raw)
		child := table.Get(key)
		switch {
		case child != nil && (keys.IsLast() || child.defined != byDots):
			r.duplicate(at, child)
			return
		case keys.IsLast():
			end := node.Raw.Offset + node.Raw.Length
			afterKey := r.parser.Data()[keys.Node().Raw.Offset+keys.Node().Raw.Length : end]
			length := uint32(len(afterKey))
			for strings.IndexByte(" \t=", afterKey[len(afterKey)-int(length)]) >= 0 {
				length--
			}
			child = table.add(&Value{Key: key, KeyAt: at, At: r.place(unstable.Range{Offset: end - length, Length: length})})
			r.fill(child, node.Value(), depth)
		case child == nil:
			child = table.add(&Value{Key: key, KeyAt: at, At: at, kind: Table, defined: byDots})
		}
		table = child
	}
}

func (r *reader) fill(value *Value, node *unstable.Node, depth int) {
	if depth > maxDepth {
		r.fail(value.At, "values are nested more than %d deep", maxDepth)
		return
	}
	value.text = string(node.Data)
	switch node.Kind {
	case unstable.InlineTable:
		value.kind = Table
		for entries := node.Children(); !r.failed && entries.Next(); {
			r.keyValue(value, entries.Node(), depth+1)
		}
	case unstable.Array:
		value.kind = Array
		for items := node.Children(); !r.failed && items.Next(); {
			at := value.At
			if raw := items.Node().Raw; raw.Length > 0 {
				at = r.place(raw)
			}
			r.fill(value.add(&Value{KeyAt: at, At: at}), items.Node(), depth+1)
		}
	case unstable.String:
		value.kind = String
	case unstable.Bool:
		value.kind = Bool
	case unstable.Integer, unstable.Float:
		r.number(value, node.Kind == unstable.Float)
	default:
		value.kind = Date
	}
}

func (r *reader) number(value *Value, isFloat bool) {
	var err error
	switch digits := strings.ReplaceAll(value.text, "_", ""); {
	case !isFloat:
		value.kind = Integer
		if value.integer, err = strconv.ParseInt(digits, 0, 64); err != nil {
			r.fail(value.At, "`%s` is %s, but an integer of TOML lies between -2^63 and 2^63-1", value.Path(), value.text).
				Helpf(`a larger address or size is written as a string: "%s"`, value.text)
		}
	case strings.HasSuffix(digits, "nan"):
		value.kind, value.float = Float, math.NaN()
	default:
		value.kind = Float
		if value.float, err = strconv.ParseFloat(digits, 64); err != nil {
			r.fail(value.At, "`%s` is %s, which no 64-bit float holds", value.Path(), value.text)
		}
	}
}
