package typecheck

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

func isReserved(name string) bool {
	switch name {
	case "any", "bool", "byte", "char", "rune", "string", "void", "int", "int8", "int16", "int32", "int64", "int128",
		"int256", "uint", "uint8", "uint16", "uint32", "uint64", "uint128", "uint256", "float", "float32", "float64",
		"decimal", "decimal128", "date", "time", "datetime", "duration", "bit", "register", "list", "map", "vector",
		"matrix", "tensor", "tensor_view", "task", "thread", "process", "even", "odd", "finite", "unique", "notEmpty",
		"multipleOf", "minLen", "maxLen", "exactLen", "minByteLen", "maxByteLen", "exactByteLen", "regex":
		return true
	}
	return false
}

// checkSpelling rejects the names that nothing but a member may have, and the reserved ones.
func (e *env) checkSpelling(name ast.Name) {
	if !e.inLibrary() && isProtected(name.Text) {
		e.errorf(diag.InvalidName, name.Span, "`%s` belongs to the core and cannot be declared again", name.Text)
	}
	e.checkReserved(name)
}

// checkMemberSpelling rejects the names of the members that every type has, and the reserved ones.
func (e *env) checkMemberSpelling(name ast.Name) {
	if !e.inLibrary() && (name.Text == "Ptr" || name.Text == "SizeOf") {
		e.errorf(diag.InvalidName, name.Span, "every type already has a member `%s`", name.Text)
	}
	e.checkReserved(name)
}

func (e *env) checkReserved(name ast.Name) {
	if !e.inLibrary() && isReserved(name.Text) {
		e.errorf(diag.InvalidName, name.Span, "`%s` is a reserved name", name.Text)
	}
}

// isProtected reports whether a core name is one that a program cannot hide.
func isProtected(name string) bool {
	switch name {
	case "Option", "Result", "Some", "None", "Ok", "Err", "RawPtr":
		return true
	}
	return false
}

func (e *env) checkTypeSpelling(name ast.Name) {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(name.Text, "_"))
	if !unicode.IsUpper(first) && !isReserved(name.Text) {
		e.errorf(diag.InvalidName, name.Span, "the name of a type must start with a capital letter: `%s`", name.Text)
	}
}

// checkShadowing rejects a name that would hide a type parameter or a declaration of the module.
func (e *env) checkShadowing(name ast.Name) {
	if e.inLibrary() {
		return
	}
	var hidden source.Span
	if found := e.lookupModule(name.Text); found != nil {
		hidden = found.span
	} else if _, param := e.typeArgument(name.Text); param != nil && param.name.Span != name.Span {
		hidden = param.name.Span
	}
	if hidden.IsValid() {
		e.reportShadowing(name, hidden)
	}
}

func (e *env) reportShadowing(name ast.Name, hidden source.Span) {
	e.errorf(diag.ShadowedName, name.Span, "`%s` is already declared, and cannot be hidden", name.Text).
		NoteAt(hidden, "`%s` is declared here", name.Text).Helpf("choose another name")
}

func (e *env) reportDuplicate(name ast.Name, earlier source.Span) {
	later := name.Span
	if earlier.Start > later.Start && e.Files.File(earlier.Start) == e.Files.File(later.Start) {
		earlier, later = later, earlier
	}
	e.errorf(diag.DuplicateName, later, "`%s` is declared twice", name.Text).NoteAt(earlier, "the first declaration is here")
}
