package abitest

import (
	"encoding/binary"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/secc-lang/secc/build"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first generated program")
	rounds    = flag.Uint64("rounds", 1, "how many programs to generate for each ABI")
)

const randomSignatures = 30 // in one program

func repeated(t *cType, count int, rest ...*cType) []*cType {
	return append(slices.Repeat([]*cType{t}, count), rest...)
}

// fixedSignatures are those that compilers are known to get wrong.
func fixedSignatures() (all []signature) {
	for _, count := range []int{1, 3, 5, 7, 9} { // a pair after an odd number of words, and across the last register
		all = append(all, signature{result: cLongLong, params: repeated(cInt, count, cLongLong, cInt, cDouble)})
	}
	pair := structOf(cLongLong, cLongLong)
	aligned, alignedField := structOf(cInt), structOf(cInt)
	aligned.minAlign, alignedField.fields[0].alignment = 16, 16
	return append(all,
		signature{result: pair, params: repeated(cLongLong, 5, pair, cLongLong)},
		signature{params: repeated(cLongLong, 7, pair, cLongLong)},
		signature{params: repeated(cInt, 3, structOf(cInt, cInt, cInt), cInt)},
		signature{result: aligned, params: []*cType{cInt, aligned, cInt, alignedField, cInt}},
		signature{result: cFloat, params: []*cType{cFloat, cDouble, cFloat, structOf(arrayOf(cDouble, 4)), structOf(arrayOf(cDouble, 3)), cFloat}},
		signature{result: cDouble, params: []*cType{cInt}, extras: repeated(cDouble, 9, cInt, cLongLong, cFloat)},
	)
}

func TestSignatures(t *testing.T) {
	forEachABI(t, func(t *testing.T, a abi) {
		for round := range *rounds {
			seed := *firstSeed + round
			p := newProgram(seed<<8 + uint64(slices.IndexFunc(abis, func(other abi) bool { return other.name == a.name })))
			for _, s := range fixedSignatures() {
				p.add(s)
			}
			for range randomSignatures {
				p.add(p.randomSignature())
			}
			t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { p.test(t, a) })
		}
	})
}

func (p *program) test(t *testing.T, a abi) {
	c, sec := p.sources()
	theirs := a.compileC(t, save(t, "half.c", []byte(c)))
	for _, profile := range []string{"debug", "release"} {
		ours := a.compileSec(t, save(t, "half.sec", []byte(sec)), profile, build.Object)
		for _, linker := range linkers {
			words := a.run(t, a.link(t, linker, theirs, ours))
			last := len(words) - 1
			for _, failed := range slices.CompactFunc(slices.Clone(words[:last]), func(a, b int) bool { return p.checks[a][:6] == p.checks[b][:6] }) {
				t.Errorf("%s, %s: %s", profile, linker, p.explain(p.checks[failed]))
			}
			if words[last] != len(p.checks) {
				t.Errorf("%s, %s: %d of %d checks were made", profile, linker, words[last], len(p.checks))
			}
			if t.Failed() {
				return
			}
		}
	}
}

func words(output []byte) (all []int) {
	for word := range slices.Chunk(output[:len(output)&^3], 4) {
		all = append(all, int(binary.LittleEndian.Uint32(word)))
	}
	return all
}

func TestCallsBackIntoSecAreSeenThroughReferences(t *testing.T) {
	forEachABI(t, func(t *testing.T, a abi) {
		theirs, ours := a.compileC(t, "testdata/reentry.c"), a.compileSec(t, "testdata/reentry.sec", "release", build.Object)
		if got := a.run(t, a.link(t, "secc", theirs, ours)); !slices.Equal(got, []int{5}) {
			t.Errorf("got %v, want 5 checks and no failure", got)
		}
	})
}
