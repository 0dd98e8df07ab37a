package link_test

import (
	"testing"

	"github.com/secc-lang/secc/link"
)

func TestIntelHexCrossesSegments(t *testing.T) {
	flat := link.Flat{Address: 0x0800FFFE, Entry: 0x08010001, Bytes: []byte{0xAB, 2, 3}}
	const want = ":020000040800F2\r\n:02FFFE00AB0254\r\n:020000040801F1\r\n:0100000003FC\r\n:0400000508010001ED\r\n:00000001FF\r\n"
	if got := string(flat.IntelHex()); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
