package legalize

import "github.com/secc-lang/secc/ssa"

type debugKey struct {
	variable int64
	typ      ssa.Type
}

// debugValue describes each word of a wide variable by a record of its own.
func (l *legalizer) debugValue(variable int64, x ssa.Value) {
	key, words := debugKey{variable, l.typeOf(x)}, l.words(nil, x)
	first, known := l.debugParts[key]
	if !known {
		if l.debugParts == nil {
			l.debugParts = map[debugKey]int64{}
		}
		first = int64(len(l.f.Variables))
		l.debugParts[key] = first
		for i := range words {
			part := l.f.Variables[variable]
			part.Offset += int64(i * l.module.WordBytes)
			l.f.Variables = append(l.f.Variables, part)
		}
	}
	for i, word := range words {
		l.add(ssa.Instr{Op: ssa.OpDebugValue, Aux: first + int64(i)}, word)
	}
}
