package c99

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/ssa"
)

// reserved are the keywords, and the names that compilers or the prelude have taken.
var reserved = strings.Fields(`alignas alignof alloca asm auto bool break case char const constexpr continue default do double else enum extern
	f32 f64 false float for goto i386 if inline int linux long main memcpy memmove memset nullptr offsetof ptr register restrict return
	s16 s32 s64 s8 short signed sizeof sqrt sqrtf static struct switch true typedef typeof u16 u32 u64 u8 union unix unreachable unsigned
	void volatile while`)

const longestName = 60

// identifier makes a Sec name one of C's that means nothing there yet, and for which isTaken is false.
func identifier(name string, number int, isTaken func(string) bool) string {
	isForeign := func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') }
	name = strings.Join(strings.FieldsFunc(name, isForeign), "_")
	name = name[:min(len(name), longestName)]
	// Headers may define any name in capitals, and any that ends in `_t`.
	if name == "" || name[0] <= '9' || strings.HasPrefix(name, "sec_") || name == strings.ToUpper(name) {
		name = "v" + name
	}
	for slices.Contains(reserved, name) || strings.HasSuffix(name, "_t") || isTaken(name) {
		name += "_" + strconv.Itoa(number)
	}
	return name
}

func (w *writer) name(symbol ssa.Symbol) string {
	if _, known := w.names[symbol]; !known {
		definition := &w.Module.Symbols[symbol]
		name := definition.Name
		if before, _ := w.linkage(symbol); before == "" || !strings.ContainsAny(name, ".:") {
			name = "c_" + strings.TrimPrefix(name, libcPrefix)
		}
		w.names[symbol] = identifier(name, int(symbol), func(name string) bool { return w.taken[name] })
		w.taken[w.names[symbol]] = true
	}
	return w.names[symbol]
}

// quote escapes the question mark too, which could start a trigraph.
func quote(text string) string {
	quoted := []byte{'"'}
	for _, b := range []byte(text) {
		switch {
		case b == '\n':
			quoted = append(quoted, `\n`...)
		case b == '"' || b == '\\' || b == '?':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b > '~':
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	return string(append(quoted, '"'))
}
