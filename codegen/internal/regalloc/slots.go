package regalloc

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

// slotPool shares spill slots among webs whose lives, holes included, do not overlap.
type slotPool struct {
	lives  []span // by web
	webs   []mach.Reg
	active heap
	free   [2][]int32 // of 4 bytes and of 8
}

// assignSlots sets RegInfo.Spill for the webs of all registers that need a slot.
func (a *Allocator) assignSlots() {
	f, pool := a.f, &a.slots
	pool.webs = pool.webs[:0]
	pool.lives = mach.Resized(pool.lives, len(a.regs))
	for r := range a.regs {
		info := &a.regs[r]
		if !info.needsSlot {
			continue
		}
		spans := a.spansOf(mach.Reg(r))
		life := span{spans[0].from, spans[len(spans)-1].to}
		if info.defKind == writesByMove {
			life.from = min(life.from, info.defined-1) // UseStack stores it before the gap's loads
		}
		if f.Regs[info.web].Spill == 0 {
			f.Regs[info.web].Spill, pool.webs = -1, append(pool.webs, info.web)
		} else {
			life = span{min(life.from, pool.lives[info.web].from), max(life.to, pool.lives[info.web].to)}
		}
		pool.lives[info.web] = life
	}
	if len(pool.webs) == 0 {
		return
	}
	slices.SortFunc(pool.webs, func(x, y mach.Reg) int {
		return cmp.Or(int(pool.lives[x].from-pool.lives[y].from), int(x-y))
	})
	pool.active, pool.free = pool.active[:0], [2][]int32{pool.free[0][:0], pool.free[1][:0]}
	for _, web := range pool.webs {
		f.Regs[web].Spill = pool.take(&f.Frame, pool.lives[web], f.Target.SizeOf(f.Regs[web].Kind)) + 1
	}
	for r := range a.regs {
		f.Regs[r].Spill = f.Regs[a.regs[r].web].Spill
	}
}

func (pool *slotPool) take(frame *mach.Frame, life span, size uint8) (slot int32) {
	for len(pool.active) > 0 && -pool.active[0].priority <= int64(life.from) {
		ended := pool.active.pop()
		free := &pool.free[frame.Spills[ended].Size/8]
		*free = append(*free, ended)
	}
	if free := &pool.free[size/8]; len(*free) > 0 {
		slot, *free = (*free)[len(*free)-1], (*free)[:len(*free)-1]
	} else {
		slot, frame.Spills = int32(len(frame.Spills)), append(frame.Spills, mach.Spill{Size: size})
	}
	pool.active.push(entry{-int64(life.to), slot})
	return slot
}

// locate returns the location of r, given its register or NoPhys.
func (a *Allocator) locate(r mach.Reg, p mach.Phys) Location {
	switch {
	case p != mach.NoPhys:
		return InRegister(p)
	case a.isConstant(r):
		return ConstantOf(r)
	}
	return InSpill(a.f.Regs[r].Spill - 1)
}
