package platform

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// firstLineVector is the vector of the device's interrupt 0, in every family.
const firstLineVector = 16

// Vectors returns the names of the interrupts by vector: the processor's own, and from 16 up those
// of the device. A vector that means nothing has the empty name.
func (p *Plan) Vectors() []string {
	if p.execution.Controller == "" {
		return nil
	}
	names := make([]string, firstLineVector)
	family := builtIn().architectures[p.machine.Architecture].cpus[p.machine.CPU].family
	copy(names, builtIn().root.Get("family").Get(family).Get("vectors").Texts())
	for _, interrupt := range p.device.Interrupts {
		vector := firstLineVector + interrupt.Number
		names = append(names, make([]string, max(vector+1-len(names), 0))...)
		names[vector] = interrupt.Name
	}
	return names
}

// CountsBytes reports whether the plan is for firmware that is to be as small as it can be.
func (p *Plan) CountsBytes() bool { return p.isFirmware && p.profile.Optimization == OptimizeSize }

// ConsoleDriver returns the import path of the project's module that drives the console, or "".
func (p *Plan) ConsoleDriver() string {
	if !p.isFirmware || p.device == nil || p.device.Console == nil {
		return ""
	}
	return p.device.Console.Driver
}

// reportsPanics reports whether the run time has any use for a panic's reason and position.
func (p *Plan) reportsPanics() bool {
	if p.isFirmware && p.panic.Strategy == ReportAndHalt {
		return p.device != nil && p.device.Console != nil
	}
	return p.panic.Strategy != Halt && p.panic.Strategy != Reset
}

// HasPanicCodes reports whether a number stands for each panic's reason and position. Its meaning is
// in the ELF file, but takes no room on the device. Not so where the program reads them itself.
func (p *Plan) HasPanicCodes() bool {
	return !p.uses.has(PanicInfoPart|PanicFieldPart) && (p.isFirmware && !p.reportsPanics() || p.CountsBytes() && p.panic.Strategy == ReportAndHalt)
}

// PanicsNameFunctions reports whether the program can ask in which function a panic occurred.
func (p *Plan) PanicsNameFunctions() bool {
	return p.panic.Strategy == CallHandler || p.uses.has(PanicInfoPart|PanicFunctionPart)
}

// OutlivesPanics reports whether any of the program's own code can run after a panic.
func (p *Plan) OutlivesPanics() bool {
	return p.uses.Tasks || p.uses.Threads || p.panic.Strategy == CallHandler
}

// vectors names the instructions with which the run time copies and fills.
func (p *Plan) vectors() string {
	switch {
	case p.IsPortable():
	case p.Has("avx2"):
		return "avx2"
	case p.machine.Architecture == AMD64:
		return "sse2"
	case p.machine.Architecture == ARM64:
		return "neon"
	}
	return "none"
}

func booleanFact(name string, value bool) Parameter {
	return Parameter{name, BoolParameter, strconv.FormatBool(value)}
}

func numberFact(name string, value uint64) Parameter {
	return Parameter{name, IntegerParameter, strconv.FormatUint(value, 10)}
}

// ForRuntime returns the plan as the run time's own sources see it. Their parameters are the
// facts that choose among their alternatives, and those of the device.
func (p *Plan) ForRuntime() *Plan {
	heap, stack := p.limits[HeapLimit], p.limits[MainStack]
	inputBytes := uint64(4096)
	if p.isFirmware {
		inputBytes = 64
	}
	return p.WithParameters(append(append(p.deviceFacts(), p.schedulerFacts()...),
		booleanFact("panicReports", p.reportsPanics()), booleanFact("panicReportsCodes", p.reportsPanics() && p.HasPanicCodes()),
		booleanFact("panicCallsHandler", p.panic.Strategy == CallHandler), booleanFact("panicResets", p.panic.Strategy == Reset),
		booleanFact("heapIsLimited", heap.binds()), numberFact("heapBytes", heap.Value),
		booleanFact("mainStackIsLimited", stack.binds() && !p.isFirmware), numberFact("mainStackBytes", stack.Value),
		numberFact("consoleInputBytes", inputBytes), numberFact("maxPriority", uint64(p.execution.MaxPriority)),
		Parameter{"vectors", StringParameter, p.vectors()}, booleanFact("hasWideWords", p.machine.WordBytes == 8), booleanFact("isInstrumented", p.profile.Instrument != CountNothing),
		booleanFact("usesConcurrency", p.uses.Concurrency), booleanFact("usesTasks", p.uses.Tasks), booleanFact("usesThreads", p.uses.Threads),
	))
}

// deviceFacts has 0 for the address or the rate of what the device lacks.
func (p *Plan) deviceFacts() []Parameter {
	if !p.isFirmware {
		return nil
	}
	device, vectors := cmp.Or(p.device, &Device{}), p.Vectors()
	unit := func(unit *Unit) *Unit { return cmp.Or(unit, &Unit{}) }
	return []Parameter{
		booleanFact("hasFPU", len(p.widths.floats) > 0),
		numberFact("codeBase", device.Code().Base), booleanFact("movesVectors", device.Code().Base != 0),
		numberFact("consoleBase", unit(device.Console).Base), booleanFact("hasConsoleDriver", p.ConsoleDriver() != ""),
		{"termination", StringParameter, device.Termination.Kind}, numberFact("terminationBase", device.Termination.Base),
		numberFact("clockHz", cmp.Or(device.Clock, &Clock{}).Hz),
		numberFact("plicBase", unit(device.PLIC).Base), numberFact("clintBase", unit(device.CLINT).Base),
		{"vectorNames", StringParameter, strings.Join(vectors, "\x00") + "\x00"}, numberFact("vectorCount", uint64(len(vectors))),
	}
}

// firmwareLayers returns the layers of the processor's family, of its interrupt controller and of the console.
func (r *resolver) firmwareLayers() []string {
	layers := append([]string{r.cpu().family}, r.controllerLayers()...)
	if device := r.plan.device; device != nil && device.Console != nil {
		layers = slices.Concat(layers, r.root.Get("console").Get(device.Console.Kind).Get("layers").Texts())
	}
	return layers
}
