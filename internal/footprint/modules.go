package footprint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
)

// An item is a row of a listing: a module, or a part of one.
type item struct {
	Name              string
	Flash, RAM, Frame uint64
	IsCode            bool
	Items             []item
}

// The modules of what belongs to none.
const (
	literalsModule = "(literals)"
	runTimeModule  = "(run time)"
	otherModule    = "(other)"
	reservedModule = "(reserved)"
)

// attribute returns the module of a part, and its name there. A symbol is `module.Name`, after
// `kind:` if the compiler has made it up for a function or a type.
func attribute(part Part) (module, name string) {
	switch {
	case part.Name == "":
		return otherModule, [kindCount]string{"padding in code", "unnamed constants, padding", "padding in data", "padding in zeroed data"}[part.Kind]
	case part.Origin != "":
		return part.Origin, part.Name
	case strings.HasPrefix(part.Name, "constant:"), strings.HasPrefix(part.Name, "literal:"):
		return literalsModule, "text and other constants"
	case strings.HasPrefix(part.Name, "secc."), strings.HasPrefix(part.Name, "secc_"):
		return runTimeModule, part.Name
	}
	path := part.Name[:strings.IndexAny(part.Name+"[", "[( ")]
	if _, rest, hasKind := strings.Cut(path, ":"); hasKind {
		path, _, _ = strings.Cut(rest, ":")
	}
	folder := strings.LastIndex(path, "/") + 1
	if dot := strings.Index(path[folder:], "."); dot > 0 {
		return path[:folder+dot], part.Name
	}
	return otherModule, part.Name
}

// modules groups the parts, and puts the largest first.
func (r *Report) modules() []item {
	var modules []item
	moduleAt, itemAt := map[string]int{}, map[[2]string]int{}
	for _, part := range r.Parts {
		module, name := attribute(part)
		if _, known := moduleAt[module]; !known {
			moduleAt[module], modules = len(modules), append(modules, item{Name: module})
		}
		m, key := &modules[moduleAt[module]], [2]string{module, name}
		if _, known := itemAt[key]; !known {
			itemAt[key], m.Items = len(m.Items), append(m.Items, item{Name: name, Frame: part.Frame, IsCode: part.Kind == Code && part.Name != ""})
		}
		m.add(part)
		m.Items[itemAt[key]].add(part)
	}
	reserved := item{Name: reservedModule}
	for _, part := range r.Reserved {
		reserved.RAM, reserved.Items = reserved.RAM+part.Bytes, append(reserved.Items, item{Name: part.Name, RAM: part.Bytes})
	}
	sortItems(modules, func(i item) uint64 { return i.Flash + i.RAM })
	if reserved.RAM > 0 {
		modules = append(modules, reserved)
	}
	return modules
}

func (i *item) add(part Part) {
	if part.Kind != Zeroed {
		i.Flash += part.Bytes
	}
	if part.Kind >= Data {
		i.RAM += part.Bytes
	}
}

func sortItems(items []item, size func(item) uint64) {
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Or(cmp.Compare(size(b), size(a)), cmp.Compare(a.Name, b.Name)) })
	for _, each := range items {
		sortItems(each.Items, size)
	}
}

// A gauge is a budget as it is shown.
type gauge struct {
	Label      string
	Used, Size uint64
	Remark     string
	IsUnproved bool
}

// Limit is empty if there is none.
func (g gauge) Limit() string {
	if g.Size == 0 {
		return ""
	}
	return config.FormatSize(g.Size)
}

// Percent is of the limit.
func (g gauge) Percent() float64 { return share(g.Used, g.Size) }

func share(part, whole uint64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * float64(part) / float64(whole)
}

func (r *Report) gauges() []gauge {
	flash, ram := gauge{Label: "Flash", Used: r.Flash.Used, Size: r.Flash.Size}, gauge{Label: "RAM", Used: r.RAM.Used, Size: r.RAM.Size}
	switch r.Flash.Memory {
	case "":
		flash.Remark, ram.Remark = "code, constants and data", "statics"
	case r.RAM.Memory:
		flash.Remark, ram.Remark = "the device has none, so the image lies in RAM", "with the image and the stack"
	default:
		flash.Remark, ram.Remark = "code, constants and the first values of data", "with the stack"
	}
	if r.Stack == nil {
		return []gauge{flash, ram}
	}
	stack := gauge{Label: "Stack", Used: r.Stack.Need, Size: r.Stack.Size, Remark: "proved to fit", IsUnproved: r.Stack.Protection != ""}
	if stack.IsUnproved {
		stack.Remark = fmt.Sprintf("may not fit; an overflow is caught by %s", r.Stack.Protection)
	}
	if r.Stack.Obstacle != "" {
		stack.Remark = fmt.Sprintf("at least: it has no bound; an overflow is caught by %s", r.Stack.Protection)
	}
	return []gauge{flash, ram, stack}
}

// Label names the frame for people.
func (f Frame) Label() string {
	if f.IsEntry {
		return "(entering the handler of " + f.Name + ")"
	}
	return f.Name
}

const unmeasured = "The stack is measured only if it has a limit: build with `--set limits.main_stack=SIZE`."
