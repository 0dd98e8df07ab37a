package c99

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/secc-lang/secc/ssa"
)

// longestText is well below the length of a string that C99 promises.
const longestText = 1000

// writeData first declares the data that holds addresses, as they may lead in a circle.
func (w *writer) writeData() {
	var definitions strings.Builder
	for _, symbol := range w.Data {
		data := w.Module.Symbols[symbol].Data
		before, after := w.linkage(symbol)
		if !data.Writable {
			before += "const "
		}
		after += fmt.Sprintf(" SEC_ALIGNED(%d)", max(data.Alignment, 1))
		name := w.name(symbol)
		if len(data.Addresses) == 0 {
			size, content := bytesOf(data, 0, data.Size, true)
			w.printf("%su8 %s[%d]%s = %s;\n", before, name, size, after, content)
			continue
		}
		fields, contents := w.partsOf(data)
		w.printf("struct %s {%s } SEC_PACKED;\n%sstruct %[1]s %[1]s%[4]s;\n", name, fields, before, after)
		fmt.Fprintf(&definitions, "%sstruct %s %[2]s = {%s};\n", before, name, strings.Join(contents, ", "))
	}
	w.WriteString(definitions.String())
}

// partsOf cuts data at its addresses into the fields of a struct.
func (w *writer) partsOf(data *ssa.Data) (fields string, contents []string) {
	var list strings.Builder
	done := int64(0)
	bytesUpTo := func(end int64) {
		if done < end {
			size, content := bytesOf(data, done, end, false)
			fmt.Fprintf(&list, " u8 at%d[%d];", done, size)
			contents = append(contents, content)
		}
	}
	for _, address := range data.Addresses {
		bytesUpTo(address.Offset)
		fmt.Fprintf(&list, " ptr at%d;", address.Offset)
		contents = append(contents, offsetBy("(ptr)&"+w.name(address.Symbol), address.Addend))
		done = address.Offset + int64(w.Module.WordBytes)
	}
	bytesUpTo(data.Size)
	return list.String(), contents
}

// bytesOf returns the size and the initialiser of an array. If it may grow, text is written as such, with room for its NUL.
func bytesOf(data *ssa.Data, from, to int64, mayGrow bool) (size int64, content string) {
	known := int64(len(data.Bytes))
	part := bytes.TrimRight(data.Bytes[min(from, known):min(to, known)], "\x00")
	size = max(to-from, 1)
	switch {
	case len(part) == 0:
		return size, "{0}"
	case mayGrow && len(part) <= longestText && utf8.Valid(part) && bytes.IndexByte(part, 0) < 0:
		return max(size, int64(len(part))+1), quote(string(part))
	}
	text := []byte{'{'}
	for i, b := range part {
		if i%32 == 31 {
			text = append(text, "\n    "...)
		}
		text = append(strconv.AppendUint(text, uint64(b), 10), ',')
	}
	text[len(text)-1] = '}'
	return size, string(text)
}

func offsetBy(address string, offset int64) string {
	switch {
	case offset > 0:
		return fmt.Sprintf("%s + %d", address, offset)
	case offset < 0:
		return fmt.Sprintf("%s - %du", address, -uint64(offset))
	}
	return address
}
