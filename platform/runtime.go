package platform

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// vectorUnit names the instructions with which the run time copies and fills.
func (p *Plan) vectorUnit() string {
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

func textFact(name, value string) Parameter { return Parameter{name, StringParameter, value} }

func numberFact(name string, value uint64) Parameter {
	return Parameter{name, IntegerParameter, strconv.FormatUint(value, 10)}
}

// ForRuntime returns the plan as the run time's own sources see it. Their parameters are the
// facts that choose among their alternatives, and those of the device.
func (p *Plan) ForRuntime() *Plan {
	return p.WithParameters(slices.Concat(p.coreFacts(), p.deviceFacts(), p.schedulerFacts()))
}

func (p *Plan) coreFacts() []Parameter {
	heap, stack := p.limits[HeapLimit], p.limits[MainStack]
	inputBytes := uint64(4096)
	if p.isFirmware {
		inputBytes = 64
	}
	return []Parameter{
		booleanFact("panicReports", p.reportsPanics()),
		booleanFact("panicReportsCodes", p.reportsPanics() && p.HasPanicCodes()),
		booleanFact("panicCallsHandler", p.panic.Strategy == CallHandler),
		booleanFact("panicResets", p.panic.Strategy == Reset),
		booleanFact("heapIsLimited", heap.binds()),
		numberFact("heapBytes", heap.Value),
		booleanFact("mainStackIsLimited", stack.binds() && !p.isFirmware),
		numberFact("mainStackBytes", stack.Value),
		numberFact("consoleInputBytes", inputBytes),
		numberFact("maxPriority", uint64(p.execution.MaxPriority)),
		textFact("vectors", p.vectorUnit()),
		booleanFact("hasWideWords", p.machine.WordBytes == 8),
		booleanFact("isInstrumented", p.profile.Instrument != CountNothing),
		booleanFact("usesConcurrency", p.uses.Concurrency),
		booleanFact("usesTasks", p.uses.Tasks),
		booleanFact("usesThreads", p.uses.Threads),
	}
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
		numberFact("codeBase", device.Code().Base),
		booleanFact("movesVectors", device.Code().Base != 0),
		numberFact("consoleBase", unit(device.Console).Base),
		booleanFact("hasConsoleDriver", p.ConsoleDriver() != ""),
		textFact("termination", device.Termination.Kind),
		numberFact("terminationBase", device.Termination.Base),
		numberFact("clockHz", cmp.Or(device.Clock, &Clock{}).Hz),
		numberFact("plicBase", unit(device.PLIC).Base),
		numberFact("clintBase", unit(device.CLINT).Base),
		textFact("vectorNames", strings.Join(vectors, "\x00")+"\x00"),
		numberFact("vectorCount", uint64(len(vectors))),
	}
}
