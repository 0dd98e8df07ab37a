package emit

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/ssa"
)

// The stubs that failed checks jump to. Each comes in two kinds, for code with the frame and without.

// stubKind indexes Emitter.stubs.
type stubKind uint8

const (
	withFrame stubKind = iota
	withoutFrame
	stubKinds
)

func (e *Emitter) stubLabel(exit mach.Exit, frameless bool) asm.Label {
	label := &e.stubs[withFrame][exit-1]
	if frameless {
		label = &e.stubs[withoutFrame][exit-1]
	}
	if *label == 0 {
		*label = e.Buffer.NewLabel()
		if !frameless {
			e.awaitGap(exit)
		}
	}
	return *label
}

func (e *Emitter) emitStubs() {
	for kind, labels := range e.stubs {
		for i, label := range labels {
			if label != 0 && !e.Buffer.Bound(label) {
				e.Bind(label)
				e.describeFrame(stubKind(kind) == withoutFrame)
				e.emitTrackedStub(mach.Exit(i + 1))
			}
		}
	}
	e.resumeTracking(nil, 0)
}

func (e *Emitter) emitStub(exit mach.Exit) {
	f := e.Func
	stub := &f.Stubs[exit-1]
	e.markPosition(stub.Pos)
	if !e.Plan.HasPanicCodes() {
		argument := f.Target.Conventions[ssa.Internal].Arguments[mach.Integer][0]
		load := f.NewInstr(mach.Instr{Op: mach.OpConstant, Size: 4, Imm: int64(stub.Argument)}, mach.DefFixed(0, argument))
		e.encoder.Encode(&load)
	}
	e.encoder.Encode(&mach.Instr{Op: mach.OpCall, Ref: stub.Thunk})
}
