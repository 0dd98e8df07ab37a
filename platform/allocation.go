package platform

import "github.com/secc-lang/secc/internal/diag"

// allocationMode says where the allocation context takes its memory from.
type allocationMode string

// The allocation modes.
const (
	systemHeap allocationMode = "hosted"         // from the operating system
	regionHeap allocationMode = "embedded-arena" // from one fixed region
	noHeap     allocationMode = "noalloc"
)

func (a allocationMode) provider() string {
	return map[allocationMode]string{systemHeap: "system", regionHeap: "region"}[a]
}

func (r *resolver) resolveAllocation() {
	p, heap := r.plan, r.plan.capabilities[Heap]
	mode := setting[allocationMode]{systemHeap, heap.from}
	if p.isFirmware {
		mode.value = regionHeap
	}
	var provider setting[string]
	for _, s := range r.scopes {
		if s.allocation.isSet() && s.allocation.value != noHeap {
			mode, provider = s.allocation, setting[string]{}
		}
		provider.override(s.provider)
	}
	switch {
	case !heap.Enabled:
		mode = setting[allocationMode]{noHeap, heap.from}
	case mode.value == systemHeap && p.isFirmware:
		r.conflict(mode.at, "the allocation mode `hosted` needs an operating system, but the platform is `%s`", p.name).
			Helpf("write `mode = \"embedded-arena\"`")
	case provider.isSet() && provider.value != mode.value.provider():
		r.conflict(provider.at, "the allocation mode `%s` has the provider `%s`, but %s selects `%s`", mode.value, mode.value.provider(), provider.subject(), provider.value)
	case mode.value == regionHeap && !p.isFirmware && p.limits[HeapLimit].Bound != Known:
		r.problems.Errorf(diag.InvalidConfiguration, mode.at, "the allocation mode `embedded-arena` needs the size of its region on `%s`", p.name).
			Helpf("add `limits = { heap = \"64KiB\" }`, with the size that the program needs")
	}
	p.allocation = mode.value
	r.recordAs("allocation", string(mode.value), mode.origin, overridable)
}
