package build

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/entrypoint"
	"github.com/secc-lang/secc/internal/layers"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/paniccode"
	"github.com/secc-lang/secc/internal/stackbound"
	"github.com/secc-lang/secc/internal/vectors"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

const (
	// longestStride is the furthest that code moves the stack pointer between two accesses, as large frames are probed.
	longestStride = 3584
	// strideSlack is for the first push of the next function.
	strideSlack = 64
	// smallestGuard leaves foreign code, whose frames are not known, a chance to meet it.
	smallestGuard = 256
)

// protectStack adds what catches an overflow of a stack that is not proved to fit, and says what that is.
func (s *session) protectStack(a *stackAnalysis, request *link.Request) (protection string, err error) {
	if request.Memory == nil {
		return "a guard page", nil
	}
	if len(a.startUp) == 0 {
		return "nothing, as the program has its own start-up code", nil
	}
	guard := s.plan.Device().StackGuard
	if _, isUnproved := s.unprovedTasks(a); isUnproved {
		guard = "none" // one for each task would take about as much RAM as its stack
	}
	p := protector{session: s, stackAnalysis: a, facts: map[string]string{
		"hasGuard": fmt.Sprint(guard != "none"), "hasPanicCodes": fmt.Sprint(s.plan.HasPanicCodes()), "overflowCode": fmt.Sprint(paniccode.StackOverflow),
	}}
	overflow := p.shim("overflow.s")
	if guard == "none" {
		protection = "limit checks"
		p.addChecks()
	} else {
		request.Memory.GuardBytes = p.addGuard()
		protection = fmt.Sprintf("the %s, with a guard of %d bytes", strings.ToUpper(guard), request.Memory.GuardBytes)
	}
	if p.err != nil {
		return "", p.err
	}
	a.Interpose(p.shims)
	request.Objects = append(request.Objects, overflow)
	for _, shim := range p.shims {
		request.Objects = append(request.Objects, shim.Code)
	}
	return protection, nil
}

// A protector gathers shims.
type protector struct {
	*session
	*stackAnalysis
	facts map[string]string // the `config` of the next one
	shims []stackbound.Shim
	err   error
}

func (p *protector) shim(name string) *obj.File {
	file, found := layers.Shim(name, p.plan.Layers())
	if !found {
		p.err = fmt.Errorf("the run time of %s has no %s", p.plan.Name(), name)
		return nil
	}
	code, err := p.assemble(file, func(name string) (string, bool) {
		value, known := p.facts[name]
		return value, known
	})
	if err != nil {
		p.err = err
	}
	return code
}

func (p *protector) addShim(name string, before stackbound.Function) {
	if !slices.ContainsFunc(p.shims, func(shim stackbound.Shim) bool { return shim.Before == before }) {
		p.shims = append(p.shims, stackbound.Shim{Before: before, Code: p.shim(name)})
	}
}

// addGuard returns the size of the guard. No frame can step over it, and what the fault then pushes still lands in it.
func (p *protector) addGuard() uint64 {
	const (
		noAccess            = 0x1000_0001 // an MPU region that is enabled, and cannot be read, written or run
		hardFault, mpuFault = 3, 4        // vectors
	)
	reach := min(p.LargestFrame(), longestStride) + strideSlack + uint64(p.plan.Execution().EntryBytes)
	power := bits.Len64(max(reach, smallestGuard) - 1)
	p.facts["guardAttributes"], p.facts["guardMask"] = fmt.Sprint(noAccess|(power-1)<<1), fmt.Sprint(1<<(power-3)-1)
	if start, known := p.Lookup(entrypoint.Start); known {
		p.addShim("start.s", start)
	}
	if trap, known := p.Lookup(mir.TrapEntry); known {
		p.addShim("fault.s", trap)
	} else if table, known := p.Lookup(vectors.Table); known {
		for _, vector := range [...]uint64{hardFault, mpuFault} {
			if handler, known := p.Pointee(table, 4*vector); known {
				p.addShim("fault.s", handler)
			}
		}
	}
	return 1 << power
}

// addChecks checks on entry to what has no bound. If even the rest may not fit, it checks all but
// the functions that need no more than the report of an overflow, which may well call them.
func (p *protector) addChecks() {
	checking := stackbound.Checking{Above: math.MaxUint64, AfterGrowth: growthCheck}
	tasks, _ := p.unprovedTasks(p.stackAnalysis)
	taskSize, entry := p.plan.StackBytes(platform.TaskStack), p.interruptEntry(p.stackAnalysis).Bytes
	if p.need.Bytes > p.size || tasks.Bytes > taskSize {
		checking.Above = p.NeedOf(overflowReport).Or(p.NeedOf(entrypoint.Fault)).Bytes
	}
	// What the processor enters may have no register to spare.
	checking.Allows = func(f stackbound.Function) bool {
		return slices.Contains(p.compiled, f.Object) && !slices.ContainsFunc(p.stackAnalysis.handlers, func(h stackbound.Handler) bool { return h.Symbol == f.Name() })
	}
	checks := p.Checks(checking)
	p.facts["checksTasks"] = fmt.Sprint(p.plan.Uses().Tasks)
	reserve := p.Handlers(p.stackAnalysis.handlers, p.plan.Execution()).Bytes
	for _, check := range checks {
		// More than the stack has fails just the same, and cannot wrap around.
		p.facts["checkedBytes"] = fmt.Sprint(min(check.Bytes+reserve, p.size+stackSlack))
		p.facts["checkedTaskBytes"] = fmt.Sprint(roundToByte(min(check.Bytes+entry, taskSize+2*stackSlack)))
		p.shims = append(p.shims, stackbound.Shim{Before: check.Function, Code: p.shim("check.s")})
	}
}

// stackSlack is more than aligning the top of the stack adds to it.
const stackSlack = 16

// roundToByte rounds up to eight significant bits, which any processor can compare with in one instruction.
func roundToByte(n uint64) uint64 {
	step := uint64(1) << max(bits.Len64(n)-8, 0)
	return (n + step - 1) &^ (step - 1)
}
