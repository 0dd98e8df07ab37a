package testrun

import (
	"slices"
	"testing"
)

func TestFramesAreFoundHoweverTheOutputIsCut(t *testing.T) {
	const stream = "before\xFC\xFDtes" + frameStart + "E12\xFEé\xFF" + "\xFC\xFF" +
		frameStart + "J7\xFEcut short" + frameStart + "J8\xFE\xFE1\xFE2\xFF" + frameStart + "\xFF" + "after\xFC"
	want := []frame{{logFrame, 12, [3]string{"é"}}, {unequalFrame, 8, [3]string{"", "1", "2"}}}
	for size := 1; size <= len(stream); size++ {
		var output []byte
		var frames []frame
		d := &decoder{
			onOutput: func(data []byte) { output = append(output, data...) },
			onFrame:  func(f frame) { frames = append(frames, f) },
		}
		for piece := range slices.Chunk([]byte(stream), size) {
			if written, err := d.Write(piece); written != len(piece) || err != nil {
				t.Fatalf("wrote %d of %d bytes: %v", written, len(piece), err)
			}
		}
		if d.flush(); string(output) != "before\xFC\xFDtes\xFC\xFFafter\xFC" || !slices.Equal(frames, want) {
			t.Errorf("in pieces of %d: output %q, frames %v", size, output, frames)
		}
	}
}
