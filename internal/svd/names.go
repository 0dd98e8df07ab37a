package svd

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const digits = "0123456789"

// reservedWords holds, between spaces, the keywords and the names that nothing may be declared with.
const reservedWords = " after asm assert await break cancel capture case continue default defer discard" +
	" else enum extern fallthrough false fn for free get if impl implements import in" +
	" interface let match module mut new null panic property range ref require return" +
	" select self spawn static struct switch true try type union unit unsafe where while" +
	" any bool byte char rune string void int int8 int16 int32 int64 int128 int256 uint uint8 uint16 uint32" +
	" uint64 uint128 uint256 float float32 float64 decimal decimal128 date time datetime duration bit register" +
	" list map vector matrix tensor tensor_view task thread process even odd finite unique notEmpty multipleOf" +
	" minLen maxLen exactLen minByteLen maxByteLen exactByteLen regex" +
	" init iota Self Ptr SizeOf Option Result Some None Ok Err RawPtr "

// reservedFolders mean something to a project, to the standard library or to Windows.
const reservedFolders = " main bin cmd internal tests testdata core platform collections fmt io math os random str" +
	" temporal encoding hw log net unicode aux con nul prn com1 com2 com3 com4 com5 com6 com7 com8 com9" +
	" lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 lpt7 lpt8 lpt9 "

func isAmong(words, name string) bool { return strings.Contains(words, " "+name+" ") }

// spelling keeps the ASCII letters and digits of a name, with `_` for each run of anything else
// between them. A leading `_` would hide the name from other modules.
func spelling(name string) string {
	words := strings.FieldsFunc(name, func(character rune) bool {
		return character > unicode.MaxASCII || !unicode.IsLetter(character) && !unicode.IsDigit(character)
	})
	return strings.Join(words, "_")
}

// identifier returns a name that Sec can declare.
func identifier(name string) string {
	switch name = spelling(name); {
	case name == "" || strings.IndexByte(digits, name[0]) >= 0:
		return "N" + name
	case isAmong(reservedWords, name):
		return name + "_"
	}
	return name
}

// capitalised starts an ASCII name with a capital, as that of a type must.
func capitalised(name string) string {
	if name == "" {
		return ""
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

func moduleName(name string) string {
	if name = strings.ToLower(identifier(strings.ToLower(name))); isAmong(reservedFolders, name) {
		return name + "_"
	}
	return name
}

// namespace hands out names that differ. For each it holds the last number that was tried after it.
type namespace map[string]int

func newNamespace(taken ...string) namespace {
	n := namespace{}
	for _, name := range taken {
		n[name] = 1
	}
	return n
}

// claim returns the name, or if that is taken, the name with `_2`, `_3` and so on.
func (n namespace) claim(name string) string {
	free := name
	for n[free] > 0 {
		n[name]++
		free = fmt.Sprintf("%s_%d", strings.TrimSuffix(name, "_"), n[name])
	}
	n[free] = 1
	return free
}

// rename gives an item an identifier of its own, with a warning if another has the one it would get.
func (r *reader) rename(item *element, name string, names namespace) string {
	wanted := identifier(name)
	given := names.claim(wanted)
	if given != wanted {
		r.warnf(item, "%s becomes `%s`, as the name `%s` is taken", item, given, wanted)
	}
	return given
}

// plainText returns one line with nothing in it that could end a comment, or steer an editor.
func plainText(text string) string {
	words := strings.FieldsFunc(strings.ReplaceAll(text, `\n`, " "), func(character rune) bool {
		return unicode.IsSpace(character) || !unicode.IsGraphic(character)
	})
	if text = strings.Join(words, " "); len(text) > maxDescription {
		return strings.ToValidUTF8(text[:maxDescription], "") + "..."
	}
	return text
}

// writer builds a file.
type writer struct{ strings.Builder }

func (w *writer) linef(format string, args ...any) {
	fmt.Fprintf(w, format, args...)
	w.WriteByte('\n')
}

// comment writes plain text in lines that start with a prefix.
func (w *writer) comment(prefix, text string) {
	const columns = 110
	used := 0
	for word := range strings.FieldsSeq(text) {
		if used > 0 && used+len(word) >= columns {
			w.WriteByte('\n')
			used = 0
		}
		if used == 0 {
			w.WriteString(prefix)
			used = len(prefix)
		}
		w.WriteString(" " + word)
		used += 1 + len(word)
	}
	if used > 0 {
		w.WriteByte('\n')
	}
}

// sentences joins the texts that are not empty.
func sentences(texts ...string) string {
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	for i := range max(len(texts)-1, 0) {
		if !strings.HasSuffix(texts[i], ".") {
			texts[i] += "."
		}
	}
	return strings.Join(texts, " ")
}
