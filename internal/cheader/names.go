package cheader

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/secc-lang/secc/internal/source"
)

// reservedWords are the keywords of C and C++, and the macros that compilers and common headers define.
const reservedWords = `NULL _Alignas _Alignof _Atomic _Bool _Complex _Generic _Imaginary _Noreturn _Static_assert _Thread_local
alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return co_yield compl complex
concept const const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum
errno explicit export extern false float for friend goto if inline int linux long mutable namespace new noexcept not not_eq
nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof
static static_assert static_cast std stderr stdin stdout struct switch template this thread_local throw true try typedef typeid
typename typeof typeof_unqual union unix unsigned using virtual void volatile while xor xor_eq`

// standardNames matches the types and macros of <stdint.h> and <stddef.h>, and the character types of C++.
const standardNames = `^((u?int(_least|_fast)?(\d+|ptr|max)|size|ptrdiff|wchar|char\d+)_t|(U?INT\w+|SIZE|PTRDIFF|WCHAR|WINT)_(MIN|MAX|WIDTH))$`

// names hands out identifiers. One that is taken gets underscores after it.
type names struct {
	globals  map[string]bool
	barred   map[string]bool // what a parameter or field must not be called: all globals but functions
	standard *regexp.Regexp
}

func newNames() names {
	n := names{globals: map[string]bool{}, barred: map[string]bool{}, standard: regexp.MustCompile(standardNames)}
	for word := range strings.FieldsSeq(reservedWords) {
		n.globals[word], n.barred[word] = true, true
	}
	return n
}

func (n names) unused(name string, taken, others map[string]bool) string {
	name = strings.Map(inIdentifier, name)
	for name == "" || taken[name] || others[name] || n.standard.MatchString(name) {
		name += "_"
	}
	return name
}

// inIdentifier replaces a character that C does not allow in a name.
func inIdentifier(character rune) rune {
	if character > unicode.MaxASCII || !source.IsWordRune(character) {
		return '_'
	}
	return character
}

func (n names) functionName(name string) string {
	name = n.unused(name, n.globals, nil)
	n.globals[name] = true
	return name
}

func (n names) global(name string) string {
	name = n.functionName(name)
	n.barred[name] = true
	return name
}

// local names a parameter or a field, so that it hides no type named so far.
func (n names) local(scope map[string]bool, name string) string {
	name = n.unused(name, n.barred, scope)
	scope[name] = true
	return name
}
