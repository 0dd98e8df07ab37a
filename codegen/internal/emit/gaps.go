package emit

// A gap follows code that does not fall through, so it holds stubs and data for nothing.

import "github.com/secc-lang/secc/codegen/internal/mach"

// stubNearness is how long a stub waits for the end of the function before it takes a gap, so that
// short branches still reach it.
const stubNearness = 100

// GapFiller is an Encoder that keeps data among its code.
type GapFiller interface {
	// StartFunction is called before any code of Emitter.Func.
	StartFunction()
	// FillGap is called after a jump, and at the end of the function.
	FillGap(isLast bool)
}

func (e *Emitter) awaitGap(exit mach.Exit) {
	if !e.Plan.CountsBytes() {
		return
	}
	if len(e.waiting) == 0 {
		e.firstWait = e.Buffer.MaxLen()
	}
	e.waiting = append(e.waiting, exit)
}

func (e *Emitter) fillGap(isLast bool) {
	if !isLast && e.Buffer.MaxLen()-e.firstWait > stubNearness {
		for _, exit := range e.waiting {
			e.Bind(e.stubs[withFrame][exit-1])
			e.describeFrame(false)
			e.emitTrackedStub(exit)
		}
		e.waiting = e.waiting[:0]
	}
	if e.filler != nil {
		e.filler.FillGap(isLast)
	}
}
