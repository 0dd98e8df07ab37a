package svd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/platform"
)

// text returns the device file. What a user may want to edit comes first.
func (d *device) text() string {
	w := &writer{}
	for _, paragraph := range []string{d.root.value("description"), d.licence()} {
		if paragraph != "" && paragraph != d.root.name() {
			w.comment("#", paragraph)
			w.linef("")
		}
	}
	d.writeHeader(w)
	writeMemory(w, "flash", "flash", d.flash)
	writeMemory(w, "ram", "ram", d.ram)
	d.writeServices(w)
	for _, r := range d.regions {
		writeMemory(w, r.name(), "mmio", Memory{r.base, r.end - r.base})
	}
	if len(d.interrupts) > 0 {
		w.linef("\n[interrupt]")
	}
	for _, i := range d.interrupts {
		w.linef("%s = { number = %d }%s", i.name, i.number, remark(i.at))
	}
	for _, p := range d.peripherals {
		w.linef("\n[peripheral.%s]%s\nregion = \"%s\"\noffset = 0x%X", p.name, remark(p.at), p.region.name(), p.base-p.region.base)
		for _, r := range p.registers {
			// Every build reads this file, so it does not repeat the defaults.
			fmt.Fprintf(w, "registers.%s = { offset = 0x%X", r.name, r.offset)
			if r.width != 32 {
				fmt.Fprintf(w, ", width = %d", r.width)
			}
			if r.allows != readable|writable {
				fmt.Fprintf(w, `, access = "%s"`, r.allows)
			}
			w.linef(" }")
		}
	}
	return w.String()
}

func (r *region) name() string { return fmt.Sprintf("mmio_%08x", r.base) }

// remark returns the start of a description as a comment for the end of a line.
func remark(e *element) string {
	if description := e.value("description"); description != "" {
		return fmt.Sprintf(" # %.80s", description)
	}
	return ""
}

// tomlString returns text as a TOML string.
func tomlString(text string) string {
	var quoted strings.Builder
	for _, character := range text {
		switch {
		case character == '"' || character == '\\':
			quoted.WriteString(`\` + string(character))
		case character < ' ' || character == 0x7F:
			fmt.Fprintf(&quoted, `\u%04X`, character)
		default:
			quoted.WriteRune(character)
		}
	}
	return `"` + quoted.String() + `"`
}

func tomlStrings[T ~string](texts []T) string {
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = tomlString(string(text))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (d *device) writeHeader(w *writer) {
	w.linef("[device]\nname = %s\ncpu = %s", tomlString(d.name), tomlString(d.cpu.Name))
	switch {
	case isFalse(d.core.value("fpuPresent")) && slices.Contains(d.cpu.Features, "vfp"):
		w.linef(`required_features = ["-vfp"]`)
	case d.core != nil && !isTrue(d.core.value("fpuDP")) && slices.Contains(d.cpu.Features, "vfp-double"):
		w.linef(`required_features = ["-vfp-double"]`)
	}
	if written := d.root.get("cpu").get("nvicPrioBits"); written != nil && d.cpu.HasNVIC {
		if count, ok := parseNumber(written.text); ok && count >= 1 && count <= 8 {
			w.linef("priority_bits = %d", count)
		} else {
			d.warnf(written, "`<nvicPrioBits>` is left out: %s is not from 1 to 8", quoted(written.text))
		}
	} else if d.like.PriorityBits != 0 && d.cpu.HasNVIC {
		w.linef("priority_bits = %d", d.like.PriorityBits)
	}
	if isTrue(d.core.value("mpuPresent")) || d.like.StackGuard == d.cpu.StackGuard {
		w.linef("stack_guard = %s", tomlString(d.cpu.StackGuard))
	}
	if len(d.like.Layers) > 0 {
		w.linef("layers = %s", tomlStrings(d.like.Layers))
	}
	w.linef("source = %s", tomlString(d.origin()))
}

func writeMemory(w *writer, name, kind string, m Memory) {
	if m.Size == 0 {
		return
	}
	size := tomlString(config.FormatSize(m.Size))
	if m.Size%1024 != 0 {
		size = fmt.Sprintf("0x%X", m.Size)
	}
	w.linef("\n[memory.%s]\nkind = \"%s\"\nbase = %s\nsize = %s", name, kind, hex(m.Base), size)
}

func writeUnit(w *writer, table, key string, unit platform.Unit) {
	w.linef("\n[%s]\n%s = %s", table, key, tomlString(unit.Kind))
	if unit.Base != 0 {
		w.linef("base = %s", hex(unit.Base))
	}
	if unit.Driver != "" {
		w.linef("module = %s", tomlString(unit.Driver))
	}
}

// writeServices writes what belongs to a board, or for what is unknown, a pattern to fill in.
func (d *device) writeServices(w *writer) {
	if d.like.Console != nil {
		writeUnit(w, "console", "kind", *d.like.Console)
	} else {
		w.linef("\n# To print, name a UART's kind and base, or go through a debugger:\n# [console]\n# kind = \"semihosting\"")
	}
	if clock := d.like.Clock; clock != nil {
		w.linef("\n[clock]\nsource = %s\nhz = %d", tomlString(clock.Source), clock.Hz)
	} else {
		w.linef("\n# To sleep or tell the time, give the rate of the clock:\n# [clock]\n# source = %s\n# hz = 16_000_000", tomlString(d.cpu.Clock))
	}
	if d.like.Termination.Kind != "" {
		writeUnit(w, "termination", "action", d.like.Termination)
	}
	if len(d.like.Emulator) > 0 {
		w.linef("\n[emulator]\ncommand = %s", tomlStrings(d.like.Emulator))
	}
	if len(d.like.EmulatorDrops) > 0 {
		w.linef("drops = %s", tomlStrings(d.like.EmulatorDrops))
	}
	if d.plic != nil {
		w.linef("\n[plic]\nbase = %s", hex(d.plic.Base))
		if d.plic != d.like.PLIC {
			w.linef("# An SVD file does not give the highest priority. This is the customary one.")
		}
		w.linef("max_priority = %d", d.plic.MaxPriority)
	}
	if d.clint != nil {
		w.linef("\n[clint]\nbase = %s", hex(d.clint.Base))
	}
}
