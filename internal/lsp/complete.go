package lsp

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
)

// The text at the cursor seldom parses. So the server puts a made-up name there, mends the line in
// several ways until the checker meets that name, and asks what could have stood in its place.

const placeholder = "NameAtTheCursor"

// repairs lists texts in which the bytes from start to end are replaced, and the rest of their line may be mended.
func repairs(text string, start, end int, replacement string) iter.Seq[string] {
	return func(yield func(string) bool) {
		first, last := lineStart(text, start), lineEnd(text, end)
		head, rest := text[first:start]+replacement, text[end:last]
		var tried []string
		try := func(line string) bool {
			isNew := !slices.Contains(tried, line)
			tried = append(tried, line)
			return !isNew || yield(text[:first]+line+text[last:])
		}
		if !try(head + rest) {
			return
		}
		opener := ""
		if strings.HasSuffix(strings.TrimSpace(rest), "{") {
			opener = " {"
		}
		// The last ones suit a field of a literal, an arm, and a hole in a string.
		for _, ending := range [...][2]string{{"", opener}, {"", " {}"}, {": 0", ""}, {" => {}", ""}, {"", ":"}, {`}"`, ""}} {
			if line := head + ending[0]; !try(line + closers(line) + ending[1]) {
				return
			}
		}
		_ = try(head+": 0"+rest) && try(head+"}"+rest)
	}
}

// closers returns the brackets that a line leaves open, closed in order.
func closers(line string) string {
	var open []byte
	for token := range parse.Tokens(line) {
		if at := strings.IndexByte("([{", line[token.Start]); at >= 0 {
			open = append(open, ")]}"[at])
		} else if len(open) > 0 && line[token.Start] == open[len(open)-1] {
			open = open[:len(open)-1]
		}
	}
	slices.Reverse(open)
	return string(open)
}

// repaired lists the programs in which a document has each of some texts, with its file there.
func (s *server) repaired(d *document, texts iter.Seq[string]) iter.Seq2[*inspect.Program, *source.File] {
	return func(yield func(*inspect.Program, *source.File) bool) {
		state := s.state()
		for text := range texts {
			state.Unsaved[d.path] = text
			if program := s.Workspace.Program(state, d.path); program == nil || !yield(program, program.File(d.path)) {
				return
			}
		}
	}
}

// tokensBefore returns those that start before the cursor.
func (c cursor) tokensBefore() (tokens []parse.Token) {
	for token := range parse.Tokens(c.text) {
		if token.Start >= c.offset {
			break
		}
		tokens = append(tokens, token)
	}
	return tokens
}

func (d *document) spelling(token parse.Token) string { return d.text[token.Start:token.End] }

// The kinds of completion item that no symbol has.
const (
	moduleItem  = 9
	keywordItem = 14
)

// presentation is how each kind of symbol is numbered or named in completions and semantic tokens.
var presentation = [...]struct {
	item  int
	token tokenType
}{
	inspect.Module: {moduleItem, namespaceToken}, inspect.Type: {7, typeToken}, inspect.Struct: {22, structToken},
	inspect.Enum: {13, enumToken}, inspect.Interface: {8, interfaceToken}, inspect.TypeParameter: {25, typeParameterToken},
	inspect.Function: {3, functionToken}, inspect.Method: {2, methodToken}, inspect.Property: {10, propertyToken},
	inspect.Field: {5, propertyToken}, inspect.Variant: {20, enumMemberToken}, inspect.Static: {6, variableToken},
	inspect.Variable: {6, variableToken}, inspect.Parameter: {6, parameterToken},
}

func (s *server) complete(params positionParams) (completionList, error) {
	list := completionList{Items: []completionItem{}}
	at, err := s.cursorAt(params)
	if err != nil || !isSource(at.path) || inspect.InLibrary(at.path) {
		return list, err
	}
	tokens, takesKeywords := at.tokensBefore(), true
	if len(tokens) > 0 {
		last := tokens[len(tokens)-1]
		typed := at.text[last.Start:min(at.offset, last.End)]
		switch {
		case last.Class == parse.Comment && endsInComment(at.text[last.Start:at.offset]):
			return list, nil
		case last.Class == parse.Comment, at.offset > last.End, at.offset == last.End && last.Class == parse.Text && isClosed(typed):
		case last.Class == parse.Text && typed[0] == '$' && strings.LastIndex(typed, "{") > strings.LastIndex(typed, "}"):
			takesKeywords = false
		case last.Class == parse.Text && at.isImportPath(tokens):
			list.Items = s.importPaths(at, last.Start+1)
			return list, nil
		case last.Class == parse.Text || last.Class == parse.Number:
			return list, nil
		}
	}
	start := len(strings.TrimRightFunc(at.text[:at.offset], source.IsWordRune))
	end := len(at.text) - len(strings.TrimLeftFunc(at.text[at.offset:], source.IsWordRune))
	list.Items = append(list.Items, s.candidates(at.document, start, end)...)
	if before := at.text[:start]; takesKeywords && (!strings.HasSuffix(before, ".") || strings.HasSuffix(before, "..")) {
		for _, keyword := range parse.Keywords() {
			list.Items = append(list.Items, completionItem{Label: keyword, Kind: keywordItem})
		}
	}
	for i := range list.Items {
		list.Items[i].SortText = fmt.Sprintf("%05d", i)
	}
	return list, nil
}

// isClosed reports whether a literal has its closing quote.
func isClosed(literal string) bool {
	literal = strings.TrimPrefix(literal, "$")
	return len(literal) > 1 && literal[0] == literal[len(literal)-1]
}

// endsInComment reports whether a name after a text of comments and white space would be part of a comment.
func endsInComment(text string) bool {
	for token := range parse.Tokens(text + "x") {
		if token.Class == parse.Identifier {
			return false
		}
	}
	return true
}

func (s *server) candidates(d *document, start, end int) (items []completionItem) {
	for program, file := range s.repaired(d, repairs(d.text, start, end, placeholder)) {
		candidates, isMet := program.Candidates(file.Pos(start))
		seen := map[string]bool{}
		for _, c := range candidates {
			if !seen[c.Name] {
				seen[c.Name] = true
				items = append(items, completionItem{Label: c.Name, Kind: presentation[c.Kind].item, Detail: c.Detail, Documentation: documentation(program, c.Symbol)})
			}
		}
		if isMet {
			break
		}
	}
	return items
}

// isImportPath reports whether the last token is the path of an import, alone or in a group.
func (d *document) isImportPath(tokens []parse.Token) bool {
	for _, token := range slices.Backward(tokens) {
		if token.Class != parse.Text && token.Class != parse.Identifier && token.Class != parse.Comment && d.spelling(token) != "(" {
			return d.spelling(token) == "import"
		}
	}
	return false
}

func (s *server) importPaths(at cursor, start int) []completionItem {
	items := []completionItem{}
	for _, module := range s.Workspace.Surroundings(s.state(), at.path).Modules {
		items = append(items, completionItem{Label: module, Kind: moduleItem, TextEdit: &textEdit{at.rangeOf(start, at.offset), module}})
	}
	return items
}
