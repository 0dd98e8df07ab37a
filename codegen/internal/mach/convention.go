package mach

import "github.com/secc-lang/secc/ssa"

// Convention describes a calling convention for legal scalars. What gets no register goes on the
// stack, in order and aligned to its size: first the arguments, then the results.
type Convention struct {
	Arguments, Results [ClassCount][]Phys
	CalleeSaved        RegSet
	// PairsSingles says that a float register carries two f32 values, and that a later f32 takes
	// an upper half that an earlier one left free, until some float has gone on the stack.
	PairsSingles bool
	Pairs        PairRule
	// Extra holds the register, if there is one, for a parameter that is marked so.
	Extra []Phys
}

// PairRule says which registers an argument of two words takes. If it starts on the stack, it is aligned to its size.
type PairRule uint8

// The rules.
const (
	PairsWhole    PairRule = iota // the next two; if just one is left, that stays free for a later argument
	PairsEven                     // an even one and the next; one that is skipped stays unused
	PairsStraddle                 // the next two; if just one is left, that and the stack
)

// Place is where an argument or a result travels.
type Place struct {
	Offset int32 // from the stack pointer at the call, if Phys is NoPhys
	Phys   Phys
	Upper  bool
	Kind   Kind
}

// CallLayout is the places of a signature. Caller and callee work it out in the same way.
type CallLayout struct {
	Arguments, Results []Place
	StackBytes         int64
}

// Assign lays out a legal signature, reusing the storage of l.
func (l *CallLayout) Assign(target *Target, signature *ssa.Signature) {
	convention := &target.Conventions[signature.Convention]
	l.Arguments, l.Results, l.StackBytes = l.Arguments[:0], l.Results[:0], 0
	free := freePlaces{registers: convention.Arguments, half: NoPhys}
	for _, param := range signature.Params {
		if param.Extra && len(convention.Extra) > 0 {
			l.Arguments = append(l.Arguments, Place{Kind: KindOf(param.Type), Phys: convention.Extra[0]})
			continue
		}
		if param.Paired {
			l.startPair(target, convention, &free)
		}
		l.Arguments = append(l.Arguments, l.take(target, convention, &free, KindOf(param.Type)))
	}
	free = freePlaces{registers: convention.Results, half: NoPhys}
	for _, result := range signature.Results {
		l.Results = append(l.Results, l.take(target, convention, &free, KindOf(result)))
	}
}

type freePlaces struct {
	registers [ClassCount][]Phys
	half      Phys // its upper half is free
	stacked   int  // so many words go on the stack, whatever is free
}

func (l *CallLayout) startPair(target *Target, convention *Convention, free *freePlaces) {
	registers := &free.registers[Integer]
	if taken := len(convention.Arguments[Integer]) - len(*registers); convention.Pairs == PairsEven && taken%2 == 1 && len(*registers) > 0 {
		*registers = (*registers)[1:]
	}
	if len(*registers) == 0 || len(*registers) == 1 && convention.Pairs != PairsStraddle {
		l.StackBytes, free.stacked = AlignUp(l.StackBytes, 2*int64(target.WordBytes)), 2
	}
}

func (l *CallLayout) take(target *Target, convention *Convention, free *freePlaces, kind Kind) Place {
	place := Place{Kind: kind, Phys: NoPhys}
	switch registers := free.registers[kind.Class()]; {
	case kind == Single && free.half != NoPhys:
		place.Phys, place.Upper, free.half = free.half, true, NoPhys
	case len(registers) > 0 && free.stacked == 0:
		place.Phys, free.registers[kind.Class()] = registers[0], registers[1:]
		if kind == Single && convention.PairsSingles {
			free.half = place.Phys
		}
	default:
		free.stacked = max(free.stacked-1, 0)
		if kind != Word {
			free.half = NoPhys
		}
		size := int64(max(int(target.SizeOf(kind)), target.WordBytes))
		offset := AlignUp(l.StackBytes, size)
		place.Offset, l.StackBytes = int32(offset), offset+size
	}
	return place
}
