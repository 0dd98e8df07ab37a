package svd

import (
	"math/bits"
	"strconv"
	"strings"
)

// parseNumber reads a decimal, hexadecimal (`0x`) or binary (`#`, `0b`) number, which may end in a
// scale: k, m, g or t. A binary digit `x` may be anything, and counts as 0.
func parseNumber(text string) (uint64, bool) {
	text = strings.ToLower(strings.TrimPrefix(text, "+"))
	base, shift := 10, 0
	if text != "" {
		if shift = 10 * (strings.IndexByte("kmgt", text[len(text)-1]) + 1); shift > 0 {
			text = text[:len(text)-1]
		}
	}
	switch {
	case strings.HasPrefix(text, "0x"):
		base, text = 16, text[2:]
	case strings.HasPrefix(text, "0b"):
		base, text = 2, strings.ReplaceAll(text[2:], "x", "0")
	case strings.HasPrefix(text, "#"):
		base, text = 2, strings.ReplaceAll(text[1:], "x", "0")
	}
	number, err := strconv.ParseUint(text, base, 64)
	return number << shift, err == nil && bits.LeadingZeros64(number) >= shift
}

// numberOf reads a property that an item needs, and leaves the item out if it is absent or wrong.
func (r *reader) numberOf(item, property *element, tag string) (uint64, bool) {
	if property == nil {
		r.omit(item, "it has no `<%s>`", tag)
		return 0, false
	}
	number, ok := parseNumber(property.text)
	if !ok {
		r.warnf(property, "%s is left out: %s is not a number", item, quoted(property.text))
	}
	return number, ok
}

func (r *reader) number(item *element, tag string) (uint64, bool) {
	return r.numberOf(item, item.get(tag), tag)
}

func isTrue(text string) bool  { return text == "1" || strings.EqualFold(text, "true") }
func isFalse(text string) bool { return text == "0" || strings.EqualFold(text, "false") }

// maxAddress bounds every address and offset, so that no sum of them overflows.
const maxAddress = 1 << 40

func (r *reader) address(item *element, tag string) (uint64, bool) {
	number, ok := r.number(item, tag)
	if ok && number > maxAddress {
		r.omit(item, "its `<%s>`, %#x, is beyond the address space", tag, number)
		return 0, false
	}
	return number, ok
}

// instance is an item, or one element of an array of them.
type instance struct {
	name   string
	offset uint64 // from the first
}

const placeholder = "%s"

// instances expands `dim`. It returns none for an item that is left out.
func (r *reader) instances(item *element) []instance {
	if !r.resolve(item, 0) {
		return nil
	}
	name := item.name()
	hasPlaceholder := strings.Contains(name, placeholder)
	switch {
	case name == "":
		r.omit(item, "it has no `<name>`")
		return nil
	case !hasPlaceholder && item.own("dim") == nil:
		return []instance{{name: name}}
	}
	indexes := r.indexes(item)
	if indexes == nil || !r.spend(item, len(indexes)) {
		return nil
	}
	step, ok := r.address(item, "dimIncrement")
	if !ok {
		return nil
	}
	before, after, isArray := strings.Cut(name, "["+placeholder+"]")
	if !isArray {
		before, after, _ = strings.Cut(name, placeholder)
	}
	if (isArray || !hasPlaceholder) && before != strings.TrimRight(before, digits) {
		before += "_" // element 1 of CH1 is not CH11
	}
	all := make([]instance, len(indexes))
	for i, index := range indexes {
		all[i] = instance{before + index + after, uint64(i) * step}
	}
	return all
}

// indexes returns what stands for `%s` in each name of an array, or nil.
func (r *reader) indexes(item *element) (indexes []string) {
	count, ok := r.number(item, "dim")
	switch {
	case !ok:
		return nil
	case count > maxDim:
		r.exceed(item.get("dim"), "`<dim>` is %d, and can be at most %d", count, maxDim)
		return nil
	case count == 0:
		r.omit(item, "its `<dim>` is 0")
		return nil
	}
	written := item.value("dimIndex")
	low, high, _ := strings.Cut(written, "-")
	low, high = strings.TrimSpace(low), strings.TrimSpace(high)
	first, firstErr := strconv.ParseUint(low, 10, 32)
	last, lastErr := strconv.ParseUint(high, 10, 32)
	switch {
	case written == "" || firstErr == nil && lastErr == nil && last-first == count-1:
		for i := range count {
			indexes = append(indexes, strconv.FormatUint(first+i, 10))
		}
	case len(low) == 1 && len(high) == 1:
		for letter := rune(low[0]); letter <= rune(high[0]); letter++ {
			indexes = append(indexes, string(letter))
		}
	case high == "" && r.spend(item, len(written)/maxNameBytes):
		for _, index := range strings.SplitN(written, ",", int(count)+1) {
			indexes = append(indexes, strings.TrimSpace(index[:min(len(index), maxNameBytes)]))
		}
	}
	if uint64(len(indexes)) != count {
		r.omit(item, "its `<dimIndex>`, %s, does not give %d names", quoted(written), count)
		return nil
	}
	return indexes
}

// stem returns the name that the elements of an array have in common.
func stem(item *element) string {
	name := strings.ReplaceAll(item.name(), "["+placeholder+"]", "")
	return strings.ReplaceAll(strings.ReplaceAll(name, "_"+placeholder+"_", "_"), placeholder, "")
}
