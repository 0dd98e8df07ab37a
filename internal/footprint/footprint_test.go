package footprint

import (
	"debug/elf"
	"math"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/elfwrite"
)

func TestNamesAreEscaped(t *testing.T) {
	const name = "\"><script>\x1b[2J"
	report := Report{
		Platform: name, Parts: []Part{{Name: name, Origin: name, Bytes: 10}},
		Stack: &Stack{Need: 8, Size: 8, Path: []Frame{{Name: name, Bytes: 8}}, Obstacle: name, Protection: name},
	}
	if page, err := report.Page(name); err != nil || strings.Contains(string(page), "<script") || !strings.Contains(string(page), "&lt;script&gt;") {
		t.Errorf("%v, in the page:\n%s", err, page)
	}
	if text, _ := report.Text(name); strings.Contains(string(text), "\x1b") {
		t.Errorf("the text has a control character: %q", text)
	}
}

func TestDamageIsFound(t *testing.T) {
	image := func(record []byte) []byte {
		file := elfwrite.File{Class: elf.ELFCLASS32, Type: elf.ET_EXEC, Machine: elf.EM_ARM}
		if record != nil {
			file.Add(elfwrite.Section{Name: Section, Type: elf.SHT_PROGBITS, Alignment: 1, Data: record})
		}
		data, err := file.Bytes()
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	record, _ := (&Report{Parts: []Part{{Name: "main.main", Bytes: 12}}}).Bytes()
	whole := image(record)
	if report, err := Read(whole); err != nil || report.Parts[0].Bytes != 12 {
		t.Fatalf("got %+v, %v", report, err)
	}
	for i := range record {
		record[i] ^= 1
		if _, err := Read(image(record)); err == nil {
			t.Errorf("a change of byte %d is not noticed", i)
		}
		record[i] ^= 1
	}
	for _, damaged := range [][]byte{image(nil), image(record[:5]), whole[:len(whole)/2], nil} {
		if _, err := Read(damaged); err == nil {
			t.Errorf("% x is accepted", damaged)
		}
	}
}

func TestModuleOfSymbol(t *testing.T) {
	for name, want := range map[string]string{
		"main.main": "main", "board/uart.Port.Write": "board/uart", "fmt.Println[a/b.C]": "fmt", "drop:ring.Ring[byte]": "ring",
		"table:main.Disk:io.Writer": "main", "drop:string[3]": otherModule, "constant:0a1b": literalsModule, "secc.panic": runTimeModule,
	} {
		if got, _ := attribute(Part{Name: name}); got != want {
			t.Errorf("%s is in %s, want %s", name, got, want)
		}
	}
}

func TestTreemapAreasFollowWeights(t *testing.T) {
	weights := []float64{6, 6, 4, 3, 2, 2, 1}
	for i, b := range squarify(weights, box{0, 0, 6, 4}) {
		if math.Abs(b.Width*b.Height-weights[i]) > 1e-9 || b.X+b.Width > 6+1e-9 || b.Y+b.Height > 4+1e-9 || max(b.Width/b.Height, b.Height/b.Width) > 3 {
			t.Errorf("the weight %v has %+v", weights[i], b)
		}
	}
}
