package svd

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/platform"
)

var update = flag.Bool("update", false, "rewrite the expected output")

// run imports a file. It returns all the output as one text, and the problems as `LINE: message`.
func run(t *testing.T, input io.Reader, cpu string) (output string, messages []string) {
	t.Helper()
	var problems config.Problems
	result := Import("chip.svd", input, Options{CPU: cpu, Flash: Memory{0x0800_0000, 1 << 16}, RAM: Memory{0x2000_0000, 1 << 14}}, &problems)
	for _, problem := range problems.List {
		messages = append(messages, fmt.Sprintf("%d: %s", problem.At.Position().Line, problem.Message))
	}
	if (result == nil) != problems.Failed() {
		t.Fatalf("the result is %v, with the problems %q", result, messages)
	}
	if result == nil {
		return "", messages
	}
	var invalid config.Problems
	platform.ReadProject(config.Parse("", "", &invalid), []platform.DeviceFile{{Name: "chip.toml", Text: result.DeviceFile}})
	for _, problem := range invalid.List {
		if !strings.Contains(problem.Message, "is built in") {
			t.Errorf("%s: %s", problem.At, problem.Message)
		}
	}
	output = result.DeviceFile
	for _, file := range result.Files {
		output += "-- " + file.Path + " --\n" + file.Text
	}
	return output, messages
}

func sampler(t testing.TB) string {
	data, err := os.ReadFile("testdata/sampler.svd")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSampler(t *testing.T) {
	const expected = "testdata/sampler.out"
	got, messages := run(t, strings.NewReader(sampler(t)), "")
	if len(messages) > 0 {
		t.Errorf("problems: %q", messages)
	}
	if *update {
		if err := os.WriteFile(expected, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(expected); err != nil || string(want) != got {
		t.Errorf("the output is not that of %s (%v):\n%s", expected, err, got)
	}
}

func compress(t *testing.T, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestEncodings(t *testing.T) {
	text := strings.Replace(sampler(t), "How the port runs", "Runs in µs", 1)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(text, "utf-8", "utf-16", 1))
	if err != nil {
		t.Fatal(err)
	}
	want, _ := run(t, strings.NewReader(text), "")
	for name, variant := range map[string]string{
		"gzip": compress(t, text), "UTF-16": wide, "BOM and CRLF": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"),
		"Windows-1252": strings.Replace(text, "µ", "\xB5", 1),
	} {
		if got, messages := run(t, strings.NewReader(variant), ""); got != want || !strings.Contains(got, "µs") {
			t.Errorf("%s gives other output, and %q", name, messages)
		}
	}
}

// chip returns a file with a sound register, in which the given text is on line 2.
func chip(format, text string) string {
	return "<device><name>chip</name><peripherals><peripheral><name>P</name><baseAddress>0x40000000</baseAddress><registers>" +
		"<register><name>GOOD</name><addressOffset>0</addressOffset><fields><field><name>OK</name><bitRange>[1:0]</bitRange></field>" +
		fmt.Sprintf(format, "\n"+text+"\n") + "</peripherals></device>"
}

const (
	asField      = "%s</fields></register></registers></peripheral>"
	asRegister   = "</fields></register>%s</registers></peripheral>"
	inPeripheral = "</fields></register></registers>%s</peripheral>"
	asPeripheral = "</fields></register></registers></peripheral>%s"
	at4          = "<addressOffset>4</addressOffset>"
	oneRegister  = "<registers><register><name>R</name>" + at4 + "</register></registers>"
)

func TestAFlawCostsOneWarningAndItsItem(t *testing.T) {
	for _, c := range []struct{ where, text, want string }{
		{asField, "<field><name>BAD</name><bitRange>[2:1]</bitRange></field>", "it overlaps `OK`"},
		{asField, "<field><name>BAD</name><lsb>30</lsb><msb>32</msb></field>", "outside the 32 bits"},
		{asField, "<field><name>BAD</name><bitOffset>0xFFFFFFFFFFFFFFFF</bitOffset><bitWidth>2</bitWidth></field>", "outside the 32 bits"},
		{asField, "<field><name>BAD</name><bitRange>[4:5]</bitRange></field>", "below its lowest"},
		{asField, "<field><name>BAD</name><bitRange>five</bitRange></field>", "`five` is not `[MSB:LSB]`"},
		{asField, "<field><name>BAD</name><bitOffset>4</bitOffset><bitWidth>0</bitWidth></field>", "it has no bits"},
		{asField, "<field><name>BAD</name></field>", "it has no `<bitOffset>`"},
		{asField, "<field><name>OK</name><bitOffset>4</bitOffset></field>", "becomes `OK_2`"},
		{asField, "<field><name>F</name><bitOffset>4</bitOffset><access>often</access></field>", "`often` is unknown"},
		{asField, "<field><name>F</name><bitOffset>4</bitOffset><enumeratedValues><enumeratedValue><name>BAD</name><value>2</value></enumeratedValue></enumeratedValues></field>", "2 does not fit"},
		{asRegister, "<register><name>BAD</name>" + at4 + "<size>24</size></register>", "it has 24 bits"},
		{asRegister, "<register><name>BAD%s</name><dim>3</dim><dimIncrement>4</dimIncrement><addressOffset>6</addressOffset></register>", "not aligned"},
		{asRegister, "<register><name>BAD</name><addressOffset>0xG</addressOffset></register>", "`0xG` is not a number"},
		{asRegister, "<register><name>BAD</name><addressOffset>0xC0000000</addressOffset></register>", "beyond the address space"},
		{asRegister, "<register><name>BAD%s</name><dim>3</dim><dimIncrement>4</dimIncrement><dimIndex>A,B</dimIndex>" + at4 + "</register>", "does not give 3 names"},
		{asRegister, `<register derivedFrom="NONE"><name>BAD</name></register>`, "which the file lacks"},
		{asRegister, `<cluster><name>C</name>` + at4 + `<cluster derivedFrom="C"><name>BAD</name></cluster></cluster>`, "a cluster around it"},
		{asRegister, "<register>" + at4 + "</register>", "this register is left out: it has no `<name>`"},
		{inPeripheral, "<interrupt><name>BAD</name><value>240</value></interrupt>", "is not from 0 to 239"},
		{inPeripheral, "<interrupt><name>I</name><value>2</value></interrupt><interrupt><name>BAD</name><value>2</value></interrupt>", "has its number"},
		{inPeripheral, "<interrupt><name>SysTick</name><value>2</value></interrupt>", "becomes `SysTick_2`"},
		{asPeripheral, "<peripheral><name>BAD</name><baseAddress>0x20000100</baseAddress>" + oneRegister + "</peripheral>", "lies in the RAM"},
		{asPeripheral, "<peripheral><name>BAD</name>" + oneRegister + "</peripheral>", "no `<baseAddress>`"},
	} {
		// The flaw is met again in a derived peripheral.
		text := strings.Replace(chip(c.where, c.text), "</peripherals>",
			`<peripheral derivedFrom="P"><name>Q</name><baseAddress>0x40001000</baseAddress></peripheral></peripherals>`, 1)
		output, messages := run(t, strings.NewReader(text), "cortex-m3")
		if len(messages) != 1 || !strings.HasPrefix(messages[0], "2: ") || !strings.Contains(messages[0], c.want) {
			t.Errorf("%s: got %q, want %q on line 2", c.text, messages, c.want)
		}
		if strings.Contains(output, "BAD") || !strings.Contains(output, "OK: bit[2]") || !strings.Contains(output, "Q_GOOD") {
			t.Errorf("%s gives:\n%s", c.text, output)
		}
	}
}

func TestDerivationCycle(t *testing.T) {
	text := chip(asRegister, `<register derivedFrom="B"><name>A</name></register><register derivedFrom="A"><name>B</name></register>`)
	if output, messages := run(t, strings.NewReader(text), "cortex-m3"); len(messages) != 2 || !strings.Contains(messages[0], "back to itself") || output == "" {
		t.Errorf("got %q", messages)
	}
}

type blanks struct{}

func (blanks) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}

func TestErrors(t *testing.T) {
	array := func(tag, count string) string {
		return "<" + tag + "><name>A%s</name><dim>" + count + "</dim><dimIncrement>4</dimIncrement>" + at4
	}
	chain := `<register derivedFrom="GOOD"><name>R0</name></register>`
	for i := range maxDerivation {
		chain += fmt.Sprintf(`<register derivedFrom="R%d"><name>R%d</name></register>`, i, i+1)
	}
	for text, want := range map[string]string{
		"":                                "1: this is no SVD file",
		"\n<html></html>":                 "2: this is no SVD file",
		"<device>\n<name>a</nme>":         "2: the XML is malformed",
		"<device>\n\n<name>":              "3: the XML is malformed: unexpected EOF",
		"<device><name>a</name></device>": "1: the device has no `<peripheral>`",
		compress(t, sampler(t))[:200]:     "0: cannot read `chip.svd`: unexpected EOF",
		chip(asRegister, array("register", "65537")+"</register>"):                                     "2: `<dim>` is 65537",
		chip(asRegister, array("cluster", "60000")+array("register", "60000")+"</register></cluster>"): "2: the file expands to more than",
		chip(asRegister, strings.Repeat("<cluster>", 100)):                                             "2: elements nest more than 32 deep",
		chip(asRegister, "<register><name>"+strings.Repeat("N", 200)+"</name></register>"):             "2: `<name>` holds more than",
		chip(asRegister, chain): "2: a chain of `derivedFrom`",
	} {
		if output, messages := run(t, strings.NewReader(text), "cortex-m3"); output != "" || len(messages) != 1 || !strings.HasPrefix(messages[0], want) {
			t.Errorf("%.80q: got %q, want %q", text, messages, want)
		}
	}
	if _, messages := run(t, blanks{}, "cortex-m3"); len(messages) != 1 || !strings.Contains(messages[0], "more than 128 MiB") {
		t.Errorf("endless input: got %q", messages)
	}
}

func TestInterruptControllersOfRV32(t *testing.T) {
	const source = "<interrupt><name>LINE</name><value>2</value></interrupt>"
	text := chip(asPeripheral, "<peripheral><name>PLIC</name><baseAddress>0x0C000000</baseAddress>"+source+oneRegister+"</peripheral>")
	output, messages := run(t, strings.NewReader(text), "rv32imac")
	if len(messages) > 0 || !strings.Contains(output, "[plic]\nbase = 0x0C00_0000") || !strings.Contains(output, "LINE = { number = 2 }") {
		t.Errorf("got %q and:\n%s", messages, output)
	}
	output, messages = run(t, strings.NewReader(chip(inPeripheral, source)), "rv32imac")
	if len(messages) != 1 || !strings.Contains(messages[0], "no peripheral `PLIC`") || strings.Contains(output, "LINE") {
		t.Errorf("got %q and:\n%s", messages, output)
	}
}

// FuzzImport requires a diagnostic or a valid device file.
func FuzzImport(f *testing.F) {
	f.Add(sampler(f))
	f.Add(chip(asField, ""))
	f.Fuzz(func(t *testing.T, text string) { run(t, strings.NewReader(text), "cortex-m4") })
}

func TestNoKeywordBecomesAName(t *testing.T) {
	for _, keyword := range parse.Keywords() {
		if identifier(keyword) == keyword {
			t.Errorf("reservedWords lacks `%s`", keyword)
		}
	}
}
