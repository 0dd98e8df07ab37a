package riscv

// Rules over allocated code. Each saves an instruction.

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/peephole"
	"github.com/secc-lang/secc/codegen/internal/risc"
)

var peepholeRules = peephole.Rules{
	mach.OpStoreFrame: {storeZero},
	mach.OpMove:       {computeInPlace},
	risc.Load:         {takeLowerBits},
	risc.LoadSigned:   {takeLowerBits},
	risc.Store:        {takeLowerBits},
}

// storeZero takes a zero from its own register:
//
//	li a0, 0; sw a0, 8(sp)  =>  sw zero, 8(sp)
func storeZero(w *peephole.Window) bool {
	store, constant := w.At(0), w.At(1)
	if constant.Op != mach.OpConstant || constant.Imm != 0 || store.Zeros != 0 || store.Size > 4 {
		return false
	}
	if p := w.Operands(0)[0].Phys; p != w.Operands(1)[0].Phys || !w.Dead(p) {
		return false
	}
	store.Zeros = 1
	*store = w.Func.NewInstr(*store)
	w.Remove(1)
	return true
}

// computeInPlace drops the move of a result that nothing else wants:
//
//	add a1, a2, a3; mv a0, a1  =>  add a0, a2, a3
func computeInPlace(w *peephole.Window) bool {
	to, from := w.Operands(0)[0].Phys, w.Operands(0)[1].Phys
	if ops[w.At(1).Op].Shape != shapeInteger || w.Operands(1)[0].Phys != from || to >= firstFloat || !w.Dead(from) {
		return false
	}
	w.Operands(1)[0].Phys = to
	w.Remove(0)
	return true
}

// takeLowerBits gives the lower bits of an address to the only access through it:
//
//	lui a0, %hi(x); addi a0, a0, %lo(x); lw a1, 4(a0)  =>  lui a0, %hi(x+4); lw a1, %lo(x+4)(a0)
func takeLowerBits(w *peephole.Window) bool {
	access, address := w.At(0), w.At(1)
	if address.Op != mach.OpAddress || !address.Ref.IsSymbol() || access.Ref != 0 || !isSmall(int64(access.Offset)) {
		return false
	}
	var room [2]mach.Phys
	places, base := w.Func.AppendPlaces(room[:0], access), w.Operands(1)[0].Phys
	wantedLater := !w.Dead(base) && places[0] != base
	if places[1] != base || wantedLater || access.Op == risc.Store && places[0] == base {
		return false
	}
	address.Op, address.Offset = risc.Upper, address.Offset+access.Offset
	access.Ref, access.Offset = address.Ref, address.Offset
	return true
}
