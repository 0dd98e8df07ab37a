package platform

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/execution"
)

const systemSpace = "system"

// deviceFileVersion is the latest `device_version`.
const deviceFileVersion = 1

// deviceReader validates one device file.
type deviceReader struct {
	*Device
	problems *config.Problems
	family   familyEntry
}

// readDevice returns nil if the file has errors.
func readDevice(file DeviceFile, all *config.Problems) *Device {
	problems := &config.Problems{}
	defer func() { all.List = append(all.List, problems.List...) }()
	root := config.Parse(file.Name, file.Text, problems)
	if !root.Get("device_version").IsReadableVersion("device file", deviceFileVersion) {
		return nil
	}
	root = root.Only("device_version", "device", "memory", "mapping", "peripheral", "interrupt", "console", "clock", "termination", "plic", "clint", "emulator")
	r := deviceReader{Device: &Device{root: root}, problems: problems}
	// What follows the header depends on the CPU, and what follows the regions on them.
	if root == nil || !r.readHeader(root.Require("device")) || !r.readRegions(root.Get("memory")) {
		return nil
	}
	r.readStack(root.Get("device").Get("default_stack"))
	for _, v := range root.Get("mapping").Entries() {
		r.addMapping(readMapping(v), problems)
	}
	for _, v := range root.Get("peripheral").Entries() {
		r.readPeripheral(v)
	}
	slices.SortFunc(r.peripherals, func(a, b devicePeripheral) int { return cmp.Compare(a.Name, b.Name) })
	r.readControllers(root)
	r.readInterrupts(root.Get("interrupt"))
	r.checkVectorTable(root.Get("memory"))
	r.readServices(root)
	r.readEmulator(root.Get("emulator").Only("command", "drops"))
	if problems.Failed() {
		return nil
	}
	return r.Device
}

func (r *deviceReader) contradiction(v *config.Value, format string, args ...any) *config.Problem {
	return r.problems.Errorf(diag.RegistryDefinition, v.KeyAt, format, args...)
}

// choice returns one of the choices, of which the first is the default.
func choice(v *config.Value, choices ...string) string {
	chosen, _ := v.Choice(choices...)
	return cmp.Or(chosen, choices[0])
}

// readLabel reads a name that flags and folders can hold.
func readLabel(v *config.Value) string {
	label, ok := v.Text()
	label = strings.ToLower(label)
	if ok && (label == "" || label[0] == '.' || strings.HasSuffix(label, deviceExtension) || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789_-.+") != "") {
		v.Expected("a name of ASCII letters, digits, `-`, `_`, `+` and `.`")
	}
	return label
}

// readHeader reads `[device]`, and reports whether its CPU is known.
func (r *deviceReader) readHeader(table *config.Value) bool {
	table = table.Only("name", "cpu", "abi", "board", "layers", "required_features", "priority_bits", "default_stack", "stack_guard", "source")
	r.Name = readLabel(table.Require("name"))
	r.Board = cmp.Or(readLabel(table.Get("board")), r.Name)
	table.Get("source").Text()
	for _, item := range table.Get("layers").Items() {
		layer := readLabel(item)
		if slices.Contains(r.Layers, layer) {
			r.contradiction(item, "the layer `%s` is listed twice, so it ties with itself", layer)
		}
		r.Layers = append(r.Layers, layer)
	}
	name, ok := table.Require("cpu").Text()
	r.CPU = strings.ToLower(name)
	architecture, cpu, known := builtIn().findCPU(r.CPU)
	if !known {
		if ok {
			unknown(r.problems, table.Get("cpu").At, "CPU", name, allCPUs())
		}
		return false
	}
	r.Architecture, r.family = architecture, builtIn().family(cpu)
	r.readFeatures(table, cpu)
	if bits := table.Get("priority_bits"); r.family.controller == execution.NVIC {
		count, _ := bits.Int(1, 8)
		r.PriorityBits = cmp.Or(int(count), 3)
	} else if bits != nil {
		r.contradiction(bits, "`priority_bits` is for Cortex-M, but the CPU is %s", r.CPU)
	}
	if r.StackGuard = choice(table.Get("stack_guard"), "none", "mpu", "pmp"); r.StackGuard != "none" && r.StackGuard != r.family.stackGuard {
		r.contradiction(table.Get("stack_guard"), "the CPU %s has no stack guard `%s`", r.CPU, r.StackGuard)
	}
	return true
}

func (r *deviceReader) readFeatures(table *config.Value, cpu cpuEntry) {
	architecture := builtIn().architectures[r.Architecture]
	for _, item := range table.Get("required_features").Items() {
		if written, ok := item.Text(); ok {
			name, isRemoved := strings.CutPrefix(strings.TrimPrefix(strings.ToLower(written), "+"), "-")
			r.required = append(r.required, featureChange{Feature(name), !isRemoved, origin{level: deviceLevel, at: item.At}})
		}
	}
	features := architecture.features.change(architecture.features.closure(cpu.features...), r.required, r.problems)
	abi := table.Get("abi")
	name, ok := abi.Text()
	if r.ABI = strings.ToLower(name); !ok || isDefaultABI(r.ABI) {
		return
	}
	at := slices.IndexFunc(architecture.abis, func(name string) bool { return name == r.ABI || slices.Contains(builtIn().abis[name].endings, r.ABI) })
	if at < 0 {
		unknown(r.problems, abi.At, "ABI", name, architecture.abis)
		return
	}
	for _, feature := range builtIn().abis[architecture.abis[at]].needs {
		if !slices.Contains(features, feature) {
			r.problems.Errorf(diag.UnsupportedCombination, abi.At, "the ABI `%s` needs the feature `%s`, which the CPU %s lacks", r.ABI, feature, r.CPU)
		}
	}
}

// lastAddress returns the highest address of the device's CPU.
func (d *Device) lastAddress() uint64 {
	return math.MaxUint64 >> (64 - 8*builtIn().architectures[d.Architecture].wordBytes)
}

// fits reports whether size bytes from start, which are more than none, end at or before last.
func fits(start, size, last uint64) bool { return start <= last && size-1 <= last-start }

// readRegions reads `[memory]`, and reports whether all of it is sound.
func (r *deviceReader) readRegions(table *config.Value) bool {
	before := len(r.problems.List)
	for _, v := range table.Entries() {
		if region, ok := r.readRegion(v); ok {
			r.Regions = append(r.Regions, region)
		}
	}
	sorted := slices.SortedStableFunc(slices.Values(r.Regions), func(a, b Region) int {
		return cmp.Or(cmp.Compare(a.Space, b.Space), cmp.Compare(a.Base, b.Base))
	})
	for i := 1; i < len(sorted); i++ {
		if low, high := sorted[i-1], sorted[i]; low.Space == high.Space && high.Base-low.Base < low.Size {
			earlier, later := table.Get(low.Name), table.Get(high.Name)
			if later.KeyAt.Start < earlier.KeyAt.Start {
				earlier, later = later, earlier
			}
			r.contradiction(later, "the memory `%s` overlaps `%s` at %#x", later.Key, earlier.Key, high.Base).
				NoteAt(earlier.KeyAt, "`%s` is described here", earlier.Key)
		}
	}
	if len(r.problems.List) == before && r.Data().Size == 0 {
		r.root.Get("device").KeyErrorf("device %s has no RAM region", r.Name).
			Helpf("add a `[memory.ram]` with `kind = \"ram\"`, a `base` and a `size`")
	}
	for _, region := range r.Regions {
		if region.Kind == MMIORegion {
			r.mappings = append(r.mappings, deviceMapping{Name: region.Name, Region: region.Name, Base: region.Base, Establishment: resetIdentity, Lifetime: "image"})
		}
	}
	slices.SortFunc(r.mappings, func(a, b deviceMapping) int { return cmp.Compare(a.Name, b.Name) })
	return len(r.problems.List) == before
}

func (r *deviceReader) readRegion(v *config.Value) (Region, bool) {
	v = v.Only("kind", "base", "size", "dma", "granularity", "space", "byte_order", "ordering", "permissions", "cacheable")
	kind, hasKind := v.Require("kind").Choice(string(FlashRegion), string(RAMRegion), string(MMIORegion))
	base, hasBase := v.Require("base").Unsigned()
	size, hasSize := v.Require("size").Size()
	if !hasKind || !hasBase || !hasSize {
		return Region{}, false
	}
	region := Region{
		Name: v.Key, Kind: RegionKind(kind), Base: base, Size: size, Granularity: 1, Ordering: "normal",
		Space: cmp.Or(readLabel(v.Get("space")), systemSpace), ByteOrder: choice(v.Get("byte_order"), "little", "big"),
		DMA: flag(v.Get("dma")), Cacheable: flag(v.Get("cacheable")),
		Permissions: map[RegionKind]string{FlashRegion: "rx", RAMRegion: "rwx", MMIORegion: "rw"}[RegionKind(kind)],
	}
	if region.Kind == MMIORegion {
		region.Ordering = "device"
	}
	if ordering, ok := v.Get("ordering").Choice("device", "strong", "normal"); ok {
		region.Ordering = ordering
	}
	if permissions, ok := v.Get("permissions").Choice("r", "w", "rw", "rx", "rwx"); ok {
		region.Permissions = permissions
	}
	if granularity, ok := v.Get("granularity").Size(); ok {
		if region.Granularity = granularity; !slices.Contains([]uint64{1, 2, 4, 8}, granularity) {
			v.Get("granularity").Expected("1, 2, 4 or 8")
		}
	}
	last := r.lastAddress()
	if region.Space != systemSpace {
		last = math.MaxUint64
	}
	switch {
	case size == 0:
		r.contradiction(v.Get("size"), "the memory `%s` is empty", v.Key)
	case !fits(base, size, last):
		r.contradiction(v.Get("size"), "the memory `%s`, of %s from %#x, runs past the last address, %#x", v.Key, config.FormatSize(size), base, last)
	default:
		return region, true
	}
	return Region{}, false
}

func (r *deviceReader) readStack(v *config.Value) {
	const largestDefault, alignment = 64 << 10, 16
	ram := r.Data()
	r.DefaultStack = max(min(ram.Size/4, largestDefault)&^(alignment-1), min(ram.Size, alignment))
	size, ok := v.Size()
	switch {
	case !ok:
	case size == 0:
		v.Expected("a size above 0")
	case size > ram.Size:
		r.contradiction(v, "`default_stack` is %s, but the memory `%s` has %s", config.FormatSize(size), ram.Name, config.FormatSize(ram.Size))
	default:
		r.DefaultStack = size
	}
}

// checkIdentifier reports a name that source could not write.
func checkIdentifier(v *config.Value, what string) {
	if !config.IsIdentifier(v.Key) {
		v.KeyErrorf("the name of the %s `%s` must be an identifier", what, v.Key)
	}
}

func (r *deviceReader) readPeripheral(v *config.Value) {
	if v.Only("region", "offset", "registers") == nil {
		return
	}
	checkIdentifier(v, "peripheral")
	v.Require("region").Text()
	region, sound := r.findRegion(v.Get("region"), r.problems)
	offset, _ := v.Get("offset").Size()
	switch {
	case sound && region.Kind != MMIORegion:
		r.contradiction(v.Get("region"), "the peripheral `%s` lies in `%s`, which is %s and not mmio", v.Key, region.Name, region.Kind)
		sound = false
	case sound && offset >= region.Size:
		r.contradiction(v.Get("offset"), "the peripheral `%s` at offset %#x lies outside `%s`, which has %#x bytes", v.Key, offset, region.Name, region.Size)
		sound = false
	}
	peripheral := devicePeripheral{Name: v.Key, Region: region.Name, Offset: offset, Registers: []deviceRegister{}}
	for _, entry := range v.Get("registers").Entries() {
		register, ok := readRegister(entry)
		if ok && sound && !fits(register.Offset, uint64(register.Width/8), region.Size-1-offset) {
			r.contradiction(entry, "the register `%s.%s` lies outside `%s`, which has %#x bytes", v.Key, entry.Key, region.Name, region.Size).
				NoteAt(r.origin("memory."+region.Name).at, "the region is described here")
		}
		peripheral.Registers = append(peripheral.Registers, register)
	}
	slices.SortFunc(peripheral.Registers, func(a, b deviceRegister) int { return cmp.Compare(a.Name, b.Name) })
	r.peripherals = append(r.peripherals, peripheral)
}

func readRegister(v *config.Value) (deviceRegister, bool) {
	checkIdentifier(v, "register")
	v.Only("offset", "width", "access")
	offset, ok := v.Require("offset").Size()
	register := deviceRegister{v.Key, offset, 32, choice(v.Get("access"), "read-write", "read", "write")}
	if width, isGiven := v.Get("width").Int(math.MinInt64, math.MaxInt64); isGiven {
		if !slices.Contains([]int64{8, 16, 32, 64}, width) {
			v.Get("width").Expected("8, 16, 32 or 64")
			return register, false
		}
		register.Width = int(width)
	}
	return register, ok
}

// readBase reads the address of a unit's registers.
func (r *deviceReader) readBase(table *config.Value) uint64 {
	v := table.Require("base")
	base, ok := v.Unsigned()
	if ok && base > r.lastAddress() {
		r.contradiction(v, "`%s` is %#x, which is past the last address, %#x", v.Path(), base, r.lastAddress())
	}
	for _, region := range r.Regions {
		if ok && region.Kind != MMIORegion && region.Space == systemSpace && base >= region.Base && base-region.Base < region.Size {
			r.contradiction(v, "`%s` lies in `%s`, which is %s and not mmio", v.Path(), region.Name, region.Kind)
		}
	}
	return base
}

func (r *deviceReader) readControllers(root *config.Value) {
	plic, clint := root.Get("plic").Only("base", "max_priority"), root.Get("clint").Only("base")
	for _, table := range []*config.Value{plic, clint} {
		if table != nil && r.family.controller != execution.PLIC {
			r.contradiction(table, "`[%s]` is for RV32, but the CPU is %s", table.Key, r.CPU)
		}
	}
	if plic != nil {
		highest, _ := plic.Require("max_priority").Int(1, 255)
		r.PLIC = &Unit{Base: r.readBase(plic), MaxPriority: int(highest)}
	}
	if clint != nil {
		r.CLINT = &Unit{Base: r.readBase(clint)}
	}
}

func (r *deviceReader) readInterrupts(table *config.Value) {
	entries := table.Entries()
	switch {
	case len(entries) > 0 && r.family.controller == "":
		r.contradiction(entries[0], "secc knows no interrupt controller for the CPU %s", r.CPU)
		return
	case len(entries) > 0 && r.family.controller == execution.PLIC && r.PLIC == nil:
		r.contradiction(entries[0], "the interrupt `%s` is a source of the PLIC, but the device has no `[plic]`", entries[0].Key)
	}
	byNumber := map[int64]*config.Value{}
	for _, v := range entries {
		if checkIdentifier(v, "interrupt"); slices.Contains(r.family.interrupts, v.Key) {
			r.contradiction(v, "`%s` is an interrupt of the processor, and cannot be defined again", v.Key)
		}
		written := v.Only("number").Require("number")
		number, ok := written.Int(int64(r.family.firstLine), int64(r.family.lastLine))
		switch first := byNumber[number]; {
		case !ok:
		case first != nil:
			r.contradiction(written, "the interrupts `%s` and `%s` both have the number %d", first.Key, v.Key, number).
				NoteAt(first.Get("number").KeyAt, "`%s` gets it here", first.Key)
		default:
			byNumber[number], r.interrupts = v, append(r.interrupts, deviceInterrupt{v.Key, int(number)})
		}
	}
	slices.SortFunc(r.interrupts, func(a, b deviceInterrupt) int { return cmp.Compare(a.Name, b.Name) })
}

// checkVectorTable refuses code memory at which Cortex-M cannot find its vectors. VTOR drops the low
// bits of their address, so such an image would start, and then enter the wrong handlers.
func (r *deviceReader) checkVectorTable(memory *config.Value) {
	const vectorBytes, leastAlignment = 4, 128
	if r.family.controller != execution.NVIC {
		return
	}
	alignment := uint64(leastAlignment)
	for _, interrupt := range r.interrupts {
		for alignment <= uint64(firstLineVector+interrupt.Number)*vectorBytes {
			alignment *= 2
		}
	}
	if code := r.Code(); code.Base%alignment != 0 {
		r.contradiction(memory.Get(code.Name).Get("base"), "the memory `%s` starts at %#x, but the vector table at its start needs a multiple of %#x", code.Name, code.Base, alignment).
			Helpf("start it at %#x", (code.Base/alignment+1)*alignment)
	}
}

// readServices reads the console, the clock and the termination action.
func (r *deviceReader) readServices(root *config.Value) {
	// unit reads the `base` of a table if its kind has one, and refuses it otherwise.
	unit := func(table *config.Value, kind string, hasBase bool) Unit {
		if hasBase {
			return Unit{Kind: kind, Base: r.readBase(table)}
		}
		if base := table.Get("base"); base != nil {
			base.KeyErrorf("`%s` has no meaning for `%s`", base.Path(), kind)
		}
		return Unit{Kind: kind}
	}
	console, kinds := root.Get("console").Only("kind", "base", "module"), builtIn().root.Get("console")
	if kind, ok := console.Require("kind").Choice(kinds.Keys()...); ok {
		key := text(kinds.Get(kind).Get("key"))
		r.Console = new(unit(console, kind, key == "base"))
		r.readDriver(console, key == "module")
	}
	termination := root.Get("termination").Only("action", "base")
	r.Termination.Kind = "sleep"
	if action, ok := termination.Require("action").Choice("sleep", "reset", "semihosting", "finisher"); ok {
		r.Termination = unit(termination, action, action == "finisher")
	}
	clock := root.Get("clock").Only("source", "hz")
	hz, _ := clock.Require("hz").Int(1, math.MaxUint32)
	switch source, ok := clock.Require("source").Choice("systick", "clint"); {
	case !ok:
	case source != r.family.clock:
		r.contradiction(clock.Get("source"), "the CPU %s has no clock `%s`", r.CPU, source)
	case source == "clint" && r.CLINT == nil:
		r.contradiction(clock.Get("source"), "the clock is the CLINT's, but the device has no `[clint]`")
	default:
		r.Clock = &Clock{source, uint64(hz)}
	}
}

func (r *deviceReader) readDriver(console *config.Value, isWanted bool) {
	switch module := console.Get("module"); {
	case !isWanted && module != nil:
		module.KeyErrorf("`%s` has no meaning for `%s`", module.Path(), r.Console.Kind)
	case isWanted:
		var ok bool
		if r.Console.Driver, ok = console.Require("module").Text(); ok && r.Console.Driver == "" {
			module.Expected("an import path")
		}
	}
}

func (r *deviceReader) readEmulator(table *config.Value) {
	for _, item := range table.Get("drops").Items() {
		if loss, ok := item.Choice(string(EarlyInput), string(UnreadOutput)); ok {
			r.EmulatorDrops = append(r.EmulatorDrops, Loss(loss))
		}
	}
	command := table.Require("command")
	r.Emulator = command.Texts()
	if command.Kind() == config.Array && (len(command.Items()) == 0 || len(r.Emulator) > 0 && r.Emulator[0] == "") {
		command.Errorf("`%s` must start with the program to run", command.Path())
	}
}
