package asm

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/secc-lang/secc/obj"
)

// The forms of a made-up machine, whose branches hold their size and then their distance.
var (
	farBranch   = Form{Name: "branch", Size: 5, Bias: 5, Min: math.MinInt32, Max: math.MaxInt32, Patch: patchBranch}
	longBranch  = Form{Name: "branch", Size: 3, Bias: 3, Min: -2000, Max: 2000, Patch: patchBranch, Longer: &farBranch}
	shortBranch = Form{Name: "branch", Size: 2, Bias: 2, Min: math.MinInt8, Max: math.MaxInt8, Patch: patchBranch, Longer: &longBranch}
	literal     = Form{Name: "load", Size: 2, Bias: 4, OriginAlignment: 4, Max: 124, Multiple: 4, Patch: patchBranch}
)

func patchBranch(code []byte, _ uint32, distance int64) {
	code[0] = byte(len(code))
	copy(code[1:], binary.LittleEndian.AppendUint64(nil, uint64(distance)))
}

func branchTarget(code []byte, at int) int {
	size := int(code[at])
	distance := int(int8(code[at+size-1]))
	for i := size - 2; i > 0; i-- {
		distance = distance<<8 | int(code[at+i])
	}
	return at + size + distance
}

func mustFinish(t *testing.T, b *Buffer) Code {
	t.Helper()
	code, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestRandomLayouts(t *testing.T) {
	var b Buffer
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		b.Reset()
		labels := make([]Label, 1+random.IntN(300))
		for i := range labels {
			labels[i] = b.NewLabel()
		}
		var branches, targets, aligned []Label
		for i, label := range labels {
			b.Bind(label)
			b.Relocate(1, 0, obj.SymbolIndex(label), 0)
			b.Emit(0xAA, byte(i))
			b.Emit(make([]byte, random.IntN(30))...)
			target := labels[min(max(i+int(random.NormFloat64()*40), 0), len(labels)-1)]
			branches, targets = append(branches, b.Mark()), append(targets, target)
			if b.Fixup(&shortBranch, target, 0); random.IntN(10) == 0 {
				b.Align(16, nil)
				aligned = append(aligned, b.Mark())
			}
		}
		code := mustFinish(t, &b)
		for i, label := range labels {
			at := b.Offset(label)
			if code.Bytes[at] != 0xAA || code.Bytes[at+1] != byte(i) || code.Relocations[i].Offset != uint64(at+1) ||
				branchTarget(code.Bytes, b.Offset(branches[i])) != b.Offset(targets[i]) {
				t.Fatalf("seed %d: block %d is wrong", seed, i)
			}
		}
		if int64(len(code.Bytes)) > b.MaxLen() || slices.ContainsFunc(aligned, func(l Label) bool { return b.Offset(l)%16 != 0 }) {
			t.Fatalf("seed %d: the length or an alignment is wrong", seed)
		}
	}
}

// Each branch of the chain only just reaches, until the next one grows: a round for each would take minutes.
func TestChainOfGrowingBranches(t *testing.T) {
	const count = 100_000
	var b Buffer
	var branches, targets []Label
	for i := range count {
		branches, targets = append(branches, b.Mark()), append(targets, b.NewLabel())
		b.Fixup(&shortBranch, targets[i], 0)
		b.Emit(make([]byte, 25)...)
		if i > 0 {
			b.Bind(targets[i-1])
		}
		b.Emit(make([]byte, 75)...)
	}
	b.Emit(make([]byte, 28)...)
	b.Bind(targets[count-1])
	code := mustFinish(t, &b)
	for i, branch := range branches {
		if at := b.Offset(branch); code.Bytes[at] != 3 || branchTarget(code.Bytes, at) != b.Offset(targets[i]) {
			t.Fatalf("branch %d is wrong", i)
		}
	}
}

func TestTablesAndPools(t *testing.T) {
	var b Buffer
	pool, end := b.NewLabel(), b.NewLabel()
	start := b.Mark()
	b.Emit16(0x0201)
	b.Fixup(&literal, pool, 0)
	b.Emit(3)
	b.Align(4, func(gap []byte) { gap[0] = 9 })
	b.BeginData()
	b.Bind(pool)
	b.Difference(EntryInt32, start, pool)
	b.Difference(EntryHalvedUint16, end, pool)
	b.EndData()
	b.Emit(5, 4)
	b.Bind(end)
	code := mustFinish(t, &b)
	want := []byte{1, 2, 2, 4, 3, 9, 0, 0, 0xF8, 0xFF, 0xFF, 0xFF, 4, 0, 5, 4}
	if !slices.Equal(code.Bytes, want) || code.Alignment != 4 || !slices.Equal(code.DataRanges, []obj.Range{{Start: 8, End: 14}}) {
		t.Errorf("got %+v", code)
	}
}

func TestRanges(t *testing.T) {
	for distance, fits := range map[int]bool{131070: true, 131072: false, 3: false} {
		var b Buffer
		start, end := b.Mark(), b.NewLabel()
		b.Difference(EntryHalvedUint16, end, start)
		b.Emit(make([]byte, distance-2)...)
		b.Bind(end)
		_, err := b.Finish()
		if _, outOfRange := errors.AsType[*RangeError](err); outOfRange == fits {
			t.Errorf("distance %d: got %v", distance, err)
		}
	}
}

func TestMisuse(t *testing.T) {
	for name, misuse := range map[string]func(*Buffer){
		"unbound":       func(b *Buffer) { b.Fixup(&shortBranch, b.NewLabel(), 0) },
		"no label":      func(b *Buffer) { b.Fixup(&shortBranch, 0, 0) },
		"unbound base":  func(b *Buffer) { b.Difference(EntryInt32, b.Mark(), b.NewLabel()) },
		"bound twice":   func(b *Buffer) { b.Bind(b.Mark()) },
		"foreign label": func(b *Buffer) { b.Bind(5) },
		"alignment":     func(b *Buffer) { b.Align(3, nil) },
	} {
		var b Buffer
		misuse(&b)
		if _, err := b.Finish(); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
