package svd

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/platform"
)

// device is what the device file says.
type device struct {
	*reader
	root *element
	name string
	like platform.Device // zero without --like

	cpu        hardware.CPU
	core       *element // the file's `cpu`, if it describes that CPU
	flash, ram Memory

	regions     []*region
	peripherals []*peripheral
	interrupts  []interrupt
	plic, clint *platform.Unit
}

// region is a range of addresses that holds peripherals.
type region struct{ base, end uint64 }

type interrupt struct {
	at     *element
	name   string
	number uint64
}

func (m Memory) overlaps(base, end uint64) bool {
	return m.Size > 0 && base < m.Base+m.Size && m.Base < end
}

// newDevice settles what the peripherals do not decide, and reports all that is lacking at once.
func (r *reader) newDevice(root *element, options Options) *device {
	d := &device{reader: r, root: root}
	if options.Like != nil {
		d.like = *options.Like
	}
	if d.name = cmp.Or(options.Name, strings.ToLower(spelling(root.name()))); d.name == "" {
		r.errorf(diag.SVDLacksFact, root, "the file does not name its device").Helpf("add `--name NAME`")
	}
	if unit, ok := parseNumber(root.value("addressUnitBits")); ok && unit != 8 {
		r.errorf(diag.InvalidSVD, root.get("addressUnitBits"), "an address selects %d bits here, but a byte on every CPU of secc", unit)
	}
	if len(root.members) == 0 {
		r.errorf(diag.InvalidSVD, root, "the device has no `<peripheral>`")
	}
	d.chooseCPU(strings.ToLower(cmp.Or(options.CPU, d.like.CPU)))
	d.flash, d.ram = cmp.Or(options.Flash, d.likeMemory(platform.FlashRegion)), cmp.Or(options.RAM, d.likeMemory(platform.RAMRegion))
	switch {
	case d.ram.Size == 0:
		problem := r.errorf(diag.SVDLacksFact, nil, "an SVD file does not say where the RAM is").
			Helpf("add `--ram BASE:SIZE` from the data sheet, as in `--ram 0x20000000:64K`")
		if d.flash.Size == 0 {
			problem.Helpf("it lacks the flash too: add `--flash BASE:SIZE`, as in `--flash 0x08000000:512K`")
		}
	case d.flash.overlaps(d.ram.Base, d.ram.Base+d.ram.Size):
		r.errorf(diag.RegistryDefinition, nil, "the flash overlaps the RAM at %#x", max(d.flash.Base, d.ram.Base)).Helpf("correct `--flash` or `--ram`")
	case d.flash.Size == 0 && options.Like == nil:
		d.caveatf(nil, "an SVD file does not say where the flash is, so code goes in RAM").Helpf("add `--flash BASE:SIZE` from the data sheet")
	}
	return d
}

func (d *device) caveatf(at *element, format string, args ...any) *config.Problem {
	return d.problems.Warningf(diag.ImportCaveat, d.placeOf(at), format, args...)
}

func (d *device) likeMemory(kind platform.RegionKind) Memory {
	for _, region := range d.like.Regions {
		if region.Kind == kind {
			return Memory{region.Base, region.Size}
		}
	}
	return Memory{}
}

func (d *device) chooseCPU(given string) {
	core := d.root.get("cpu")
	written := strings.ToLower(core.value("name"))
	if model, isCortexM := strings.CutPrefix(written, "cm"); isCortexM {
		written = "cortex-m" + model
	}
	var names []string
	for _, cpu := range platform.FirmwareCPUs() {
		if names = append(names, cpu.Name); cpu.Name == cmp.Or(given, written) {
			d.cpu = cpu
		}
	}
	help := "add `--cpu` with one of " + strings.Join(names, ", ")
	switch {
	case strings.EqualFold(core.value("endian"), "big"):
		d.errorf(diag.InvalidSVD, core.get("endian"), "the device is big-endian, and no CPU of secc is")
	case d.cpu.Name == "" && given != "":
		d.errorf(diag.UnknownPlatformName, nil, "%s is not a CPU for firmware", quoted(given)).Suggest(given, names)
	case d.cpu.Name == "" && (written == "" || written == "other"):
		d.errorf(diag.SVDLacksFact, cmp.Or(core, d.root), "the file does not name its CPU").Helpf("%s", help)
	case d.cpu.Name == "":
		d.errorf(diag.SVDLacksFact, core.get("name"), "secc generates no code for the CPU %s", quoted(core.value("name"))).
			Helpf("to import the registers all the same, %s", help)
	case d.cpu.Name == written:
		d.core = core
	case strings.HasPrefix(written, "cortex-"):
		d.caveatf(core.get("name"), "the chip has the CPU %s, on which code for %s may not run", quoted(core.value("name")), d.cpu.Name)
	}
}

// place keeps the peripherals and interrupts that a device file can hold, and covers them with regions.
func (d *device) place(all []*peripheral) {
	const largestGap = 1 << 20
	slices.SortStableFunc(all, func(a, b *peripheral) int { return cmp.Compare(a.base, b.base) })
	var last *region
	for _, p := range all {
		end := d.trim(p)
		if len(p.registers) == 0 {
			continue
		}
		if last == nil || p.base > last.end+largestGap || d.memoryIn(last.base, end) != "" {
			last = &region{base: p.base}
			d.regions = append(d.regions, last)
		}
		last.end, p.region = max(last.end, end), last
		d.peripherals = append(d.peripherals, p)
	}
	slices.SortFunc(d.peripherals, func(a, b *peripheral) int { return cmp.Compare(a.name, b.name) })
	if d.cpu.NeedsPLIC {
		d.findControllers(all)
	}
	d.readInterrupts()
}

// memoryIn names the memory that a range overlaps, if any.
func (d *device) memoryIn(base, end uint64) string {
	switch {
	case d.flash.overlaps(base, end):
		return "flash"
	case d.ram.overlaps(base, end):
		return "RAM"
	}
	return ""
}

// trim drops the registers that the CPU cannot reach, and returns the address after the rest.
func (d *device) trim(p *peripheral) (end uint64) {
	last := uint64(math.MaxUint64) >> (64 - 8*d.cpu.WordBytes)
	p.registers = slices.DeleteFunc(p.registers, func(r register) bool {
		switch memory := d.memoryIn(p.base, p.base+r.end()); {
		case p.base > last:
			d.omit(p.at, "its address, %#x, is beyond the address space", p.base)
		case d.memoryIn(p.base, p.base+1) != "":
			d.omit(p.at, "its address, %#x, lies in the %s", p.base, d.memoryIn(p.base, p.base+1))
		case p.base+r.end()-1 > last:
			d.omit(r.at, "its address, %#x, is beyond the address space", p.base+r.offset)
		case memory != "":
			d.omit(r.at, "at %#x, it would stretch its peripheral over the %s", p.base+r.offset, memory)
		case (p.base+r.offset)%min(r.width/8, uint64(d.cpu.WordBytes)) != 0:
			d.omit(r.at, "its address, %#x, is not aligned for %d bits", p.base+r.offset, r.width)
		default:
			end = max(end, p.base+r.end())
			return false
		}
		return true
	})
	return end
}

// findControllers knows the interrupt controllers of RV32 by their customary names.
func (d *device) findControllers(all []*peripheral) {
	const customaryPriority = 7
	d.plic, d.clint = d.like.PLIC, d.like.CLINT
	for _, p := range all {
		switch name := strings.ToUpper(p.name); {
		case p.region == nil:
		case name == "CLINT" && d.clint == nil:
			d.clint = &platform.Unit{Base: p.base}
		case name == "PLIC" && d.plic == nil:
			d.plic = &platform.Unit{Base: p.base, MaxPriority: customaryPriority}
		}
	}
}

func (d *device) readInterrupts() {
	byNumber, names := map[uint64]*element{}, newNamespace(d.cpu.Interrupts...)
	for _, p := range d.root.members {
		for _, e := range p.members {
			if e.tag != "interrupt" || strings.HasPrefix(e.value("value"), "-") { // a negative one is the processor's
				continue
			}
			if d.cpu.NeedsPLIC && d.plic == nil {
				d.caveatf(e, "all interrupts are left out: the file has no peripheral `PLIC` to deliver them").
					Helpf("add `[plic]` and the interrupts that you need to the device file")
				return
			}
			switch number, ok := d.number(e, "value"); {
			case !ok:
			case e.name() == "":
				d.omit(e, "it has no `<name>`")
			case number < uint64(d.cpu.FirstLine) || number > uint64(d.cpu.LastLine):
				d.omit(e, "its number, %d, is not from %d to %d", number, d.cpu.FirstLine, d.cpu.LastLine)
			case byNumber[number] == nil:
				byNumber[number] = e
				d.interrupts = append(d.interrupts, interrupt{e, d.rename(e, e.name(), names), number})
			case byNumber[number].name() != e.name():
				d.omit(e, "%s has its number, %d", byNumber[number], number)
			}
		}
	}
	slices.SortFunc(d.interrupts, func(a, b interrupt) int { return cmp.Compare(a.number, b.number) })
}

// origin says which file the facts come from.
func (d *device) origin() string {
	text := "CMSIS-SVD description of " + d.root.value("vendor") + " " + cmp.Or(d.root.name(), d.name)
	if version := d.root.value("version"); version != "" {
		text += ", version " + version
	}
	return plainText(text)
}

// licence returns the vendor's terms, which hold for what is made from the file too.
func (d *device) licence() string { return plainText(cmp.Or(d.root.value("licenseText"), d.notice)) }

func hex(address uint64) string { return fmt.Sprintf("0x%04X_%04X", address>>16, address&0xFFFF) }
