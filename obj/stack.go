package obj

import "encoding/binary"

// StackUse says how a function uses the stack. The functions that it calls directly are in its relocations.
type StackUse struct {
	Function SymbolIndex
	Bytes    uint64 // without those of its callees
	Growth   uint64 // if it takes more as it runs, the most that it takes at a time

	// An indirect call reaches only the functions of one group. The group "" stands for any code at all,
	// and "@name" for the function of that name, which need not say so.
	Groups   []string // those that the function is in
	Indirect []string // those that it calls
}

// stacksSection holds File.Stacks, and its name ends with the version of its format. Each has a relocated
// address, the bytes, the growth and the two lists. Numbers are ULEB128, and lists and strings start with their length.
const stacksSection = ".secc.stack.2"

func (use *StackUse) appendTo(data []byte) []byte {
	data = binary.AppendUvarint(binary.AppendUvarint(data, use.Bytes), use.Growth)
	for _, list := range [...][]string{use.Groups, use.Indirect} {
		data = binary.AppendUvarint(data, uint64(len(list)))
		for _, name := range list {
			data = append(binary.AppendUvarint(data, uint64(len(name))), name...)
		}
	}
	return data
}

func (c *cursor) stackUse(function SymbolIndex) StackUse {
	use := StackUse{Function: function, Bytes: c.uleb(), Growth: c.uleb()}
	for _, list := range [...]*[]string{&use.Groups, &use.Indirect} {
		for count := c.uleb(); count > 0 && !c.short; count-- {
			*list = append(*list, string(c.take(c.uleb())))
		}
	}
	return use
}
