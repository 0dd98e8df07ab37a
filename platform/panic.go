package platform

import (
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/execution"
)

// PanicStrategy is what follows a panic that ends the program.
type PanicStrategy string

// The strategies.
const (
	ReportAndExit PanicStrategy = "report-and-exit"
	ReportAndHalt PanicStrategy = "report-and-halt"
	Halt          PanicStrategy = "halt"
	Reset         PanicStrategy = "reset"
	CallHandler   PanicStrategy = "handler"
)

var panicStrategies = []PanicStrategy{ReportAndExit, ReportAndHalt, Halt, Reset, CallHandler}

// Panic is the panic strategy, with its handler if it has one.
type Panic struct {
	Strategy PanicStrategy
	Module   string // an import path, or "main" for the entry module
	Function string
}

// Panic returns the panic strategy.
func (p *Plan) Panic() Panic { return p.panic }

func (r *resolver) resolvePanic() {
	p := r.plan
	strategy := setting[string]{string(ReportAndHalt), origin{level: familyLevel, why: "the default"}}
	if p.family == hostedFamily {
		strategy.value = string(ReportAndExit)
	}
	var handler setting[string]
	for _, s := range r.policies {
		if s.panic.isSet() && s.panic.value != string(CallHandler) {
			handler = setting[string]{} // a lower level's handler goes with its strategy
		}
		strategy.override(s.panic)
		handler.override(s.panicHandler)
	}
	p.panic.Strategy = PanicStrategy(strategy.value)
	r.record("panic", strategy, overridable)
	switch kind := p.panic.Strategy; {
	case kind == CallHandler && !handler.isSet():
		r.problems.Errorf(diag.InvalidConfiguration, strategy.at, "the panic strategy `handler` needs a `panic_handler`").
			Helpf("add `panic_handler = \"main.OnPanic\"`, which names a `fn(info: ref PanicInfo) never`")
	case kind == CallHandler:
		dot := strings.LastIndexByte(handler.value, '.')
		p.panic.Module, p.panic.Function = handler.value[:max(dot, 0)], handler.value[dot+1:]
		r.record("panic_handler", handler, overridable)
	case handler.isSet():
		r.problems.Errorf(diag.InvalidConfiguration, handler.at, "`panic_handler` is set, but the panic strategy is `%s`", kind).
			Helpf("add `panic = \"handler\"`")
	case kind == Reset && !p.isFirmware:
		r.conflict(strategy.at, "the panic strategy `reset` needs firmware on a device, but the platform is `%s`", p.name)
	case kind == Reset && p.device == nil:
		r.conflict(strategy.at, "the panic strategy `reset` needs firmware on a device, but the platform is `%s` without one", p.name)
	case kind == ReportAndExit && p.isFirmware:
		r.conflict(strategy.at, "the panic strategy `report-and-exit` needs an operating system, but the platform is `%s`", p.name).
			Helpf("`report-and-halt` runs the device's termination action")
	}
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
	if p.uses.Has(execution.PanicInfoPart | execution.PanicFieldPart) {
		return false
	}
	return p.isFirmware && !p.reportsPanics() || p.CountsBytes() && p.panic.Strategy == ReportAndHalt
}

// PanicsNameFunctions reports whether the program can ask in which function a panic occurred.
func (p *Plan) PanicsNameFunctions() bool {
	return p.panic.Strategy == CallHandler || p.uses.Has(execution.PanicInfoPart|execution.PanicFunctionPart)
}

// OutlivesPanics reports whether any of the program's own code can run after a panic.
func (p *Plan) OutlivesPanics() bool {
	return p.uses.Tasks || p.uses.Threads || p.panic.Strategy == CallHandler
}
