package manifest

import (
	"math"
	"slices"

	"github.com/secc-lang/secc/internal/config"
)

// checkFormat validates `[format]`, which is for a formatter.
func checkFormat(table *config.Value) {
	widths := []string{"adaptive_min_width", "adaptive_fallback_width", "adaptive_max_width"}
	table = table.Only(append([]string{"format_version", "indentation_width", "vertical_style", "width_mode", "line_width",
		"max_alignment_padding", "language_corrections"}, widths...)...)
	if version, ok := table.Get("format_version").Int(math.MinInt64, math.MaxInt64); ok && version != 1 {
		table.Get("format_version").Expected("1")
	}
	if width, ok := table.Get("indentation_width").Int(math.MinInt64, math.MaxInt64); ok && width != 2 && width != 4 && width != 6 {
		table.Get("indentation_width").Expected("2, 4 or 6")
	}
	table.Get("vertical_style").Choice("structured", "compact")
	table.Get("width_mode").Choice("fixed", "adaptive")
	table.Get("line_width").Int(1, math.MaxInt64)
	table.Get("max_alignment_padding").Int(1, 1024)
	table.Get("language_corrections").Bool()
	values := []int64{80, 120, 200}
	var last *config.Value
	for i, key := range widths {
		if width, ok := table.Get(key).Int(1, math.MaxInt64); ok {
			values[i], last = width, table.Get(key)
		}
	}
	if !slices.IsSorted(values) {
		last.Errorf("`%s`, `%s` and `%s` must be in rising order, but are %d, %d and %d", widths[0], widths[1], widths[2], values[0], values[1], values[2])
	}
}

func checkAccessPlans(plans *config.Value) {
	for _, plan := range keyedEntries(plans, "plan") {
		for _, grant := range keyedEntries(plan.Only("grant").Get("grant"), "grant") {
			grant.Only("mapping", "registers", "requires").Require("mapping").Text()
			for _, register := range grant.Require("registers").Entries() {
				if register.Kind() == config.Table {
					register.KeyErrorf("a register's name has a dot, so it needs quotes, as in `\"%s.DATA\" = \"read\"`", register.Key)
					continue
				}
				register.Choice("read", "write", "read-write")
			}
			grant.Get("requires").Texts()
		}
	}
}

// checkAccess validates the `access` key of a variant, a target or a target's variant.
func (m *Manifest) checkAccess(table *config.Value) {
	if selected := table.Get("access"); selected != nil {
		reference(selected, "access plan", m.Access.Keys())
	}
}

func (m *Manifest) checkHardware() {
	tables := m.Hardware.Only("region", "resource", "endpoint")
	applies := map[*config.Value][]string{} // the variants of each entry
	entries := func(kind string, members ...string) (definitions []*config.Value) {
		for _, entry := range keyedEntries(tables.Get(kind), kind) {
			if override := entry.Only(append(members, "variants", "override")...).Get("override"); override != nil {
				notImplemented(override, "changing a declaration in source")
				continue
			}
			if applies[entry] = m.readVariants(entry.Get("variants")); entry.Get("variants") == nil {
				applies[entry] = m.Variants
			}
			definitions = append(definitions, entry)
		}
		return definitions
	}
	for _, region := range entries("region", "domain", "kind", "base", "size", "readable", "writable") {
		region.Require("domain").Choice("cpu-physical")
		region.Require("kind").Choice("mmio", "ram", "rom", "reserved")
		region.Require("base").Unsigned()
		checkExtent(region.Require("size"))
		region.Require("readable").Bool()
		region.Require("writable").Bool()
	}
	for _, resource := range entries("resource", "width") {
		resource.Require("width").Int(1, math.MaxInt32)
	}
	names := map[string]*config.Value{}
	for _, endpoint := range entries("endpoint", "name", "kind", "region", "resource", "offset", "size", "alignment",
		"read_widths", "read_footprint", "read_effect", "write_widths", "write_footprint", "write_operation", "completion",
		"ordering", "atomicity", "context", "fault") {
		checkEndpoint(endpoint)
		checkEndpointName(endpoint.Get("name"), names)
		for _, kind := range []string{"region", "resource"} {
			checkReference(endpoint.Require(kind), tables.Get(kind), applies[endpoint], applies)
		}
	}
}

func checkExtent(size *config.Value) {
	if bytes, ok := size.Unsigned(); ok && bytes == 0 {
		size.Expected("above 0")
	}
}

func checkEndpoint(endpoint *config.Value) {
	kind := endpoint.Require("kind")
	if name, ok := kind.Choice("memory_mapped", "port_mapped", "instruction_encoded", "runtime_mapped", "target_defined"); ok && name != "memory_mapped" {
		notImplemented(kind, "an endpoint of the kind `"+name+"`")
	}
	endpoint.Require("offset").Unsigned()
	checkExtent(endpoint.Require("size"))
	endpoint.Require("alignment").Int(1, math.MaxInt64)
	endpoint.Require("ordering").Choice("volatile")
	endpoint.Require("atomicity").Choice("unspecified")
	endpoint.Require("context").Choice("current")
	endpoint.Require("fault").Choice("platform")
	readable := checkDirection(endpoint, "read_widths", map[string][]string{
		"read_footprint": {"whole"}, "read_effect": {"non_destructive", "read_clear", "read_set"},
	})
	writable := checkDirection(endpoint, "write_widths", map[string][]string{
		"write_footprint": {"whole"}, "write_operation": {"replace", "set_bits", "clear_bits", "toggle_bits"}, "completion": {"issued"},
	})
	if !readable && !writable {
		endpoint.KeyErrorf("`%s` can be neither read nor written: both lists of widths are empty", endpoint.Path())
	}
}

// checkDirection validates a list of widths, and the members that are present exactly when it is
// not empty. It returns false only for an empty list.
func checkDirection(endpoint *config.Value, key string, members map[string][]string) bool {
	list := endpoint.Require(key)
	if !list.Is(config.Array) {
		return true
	}
	seen := map[int64]bool{}
	for _, item := range list.Items() {
		width, ok := item.Int(1, math.MaxInt32)
		if ok && seen[width] {
			item.Errorf("`%s` has the width %d twice", list.Path(), width)
		}
		seen[width] = true
	}
	for name, choices := range members { // in any order, as a report is sorted
		if len(seen) > 0 {
			endpoint.Require(name).Choice(choices...)
		} else if member := endpoint.Get(name); member != nil {
			member.KeyErrorf("`%s` must be left out, as `%s` is empty", member.Path(), key)
		}
	}
	return len(seen) > 0
}

func checkEndpointName(value *config.Value, names map[string]*config.Value) {
	switch name, ok := value.Text(); {
	case !ok:
	case !config.IsIdentifier(name):
		value.Expected("an identifier")
	case names[name] != nil:
		value.Errorf("two endpoints are named `%s`", name).NoteAt(names[name].At, "the first is here")
	default:
		names[name] = value
	}
}

// checkReference validates an endpoint's `region` or `resource`: a declaration in source, or an
// entry that applies to all the endpoint's variants.
func checkReference(value, declared *config.Value, variants []string, applies map[*config.Value][]string) {
	if value == nil {
		return
	}
	if value.Kind() == config.Table {
		value.Only("module", "declaration").Require("module").Text()
		value.Require("declaration").Text()
		return
	}
	key, _ := reference(value, value.Key, declared.Keys())
	limited, known := applies[declared.Get(key)]
	for _, variant := range variants {
		if known && !slices.Contains(limited, variant) {
			value.Errorf("the endpoint applies to the variant `%s`, but its %s `%s` does not", variant, value.Key, key)
			return
		}
	}
}
