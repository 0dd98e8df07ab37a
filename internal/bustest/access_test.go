package bustest

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/boardtest"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/platform"
)

const example = "../../examples/granted"

type evidence struct {
	Format       int
	Device, Plan string
	Sites        []struct {
		Position, Function, Operation, Address, Register string
		Width                                            int
	}
	Predicates []struct {
		Name, State  string
		Dependencies map[string]string
	}
	Premises []struct{ About, Claim, Source string }
	Trusted  []struct {
		Kind, Position, Address string
		Size                    uint64
	}
}

func decode(t *testing.T, result *build.Result) (e evidence) {
	t.Helper()
	if err := json.Unmarshal(result.Output, &e); err != nil {
		t.Fatalf("%v\n%s", err, boardtest.Diagnostics(t, result))
	}
	return e
}

func address(text string) uint64 {
	number, _ := strconv.ParseUint(text, 0, 64)
	return number
}

func writeProject(t *testing.T, root string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// exampleWith copies the example, and replaces some of the text of its manifest and its source.
func exampleWith(t *testing.T, root string, replacements ...string) string {
	edit := strings.NewReplacer(replacements...)
	return writeProject(t, root, map[string]string{
		".sec/sec.toml": edit.Replace(read(t, example+"/.sec/sec.toml")), "main.sec": edit.Replace(read(t, example+"/main.sec")),
	})
}

func compile(t *testing.T, options build.Options) *build.Result {
	t.Helper()
	result, err := build.Compile(options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEveryTransactionOfTheExampleIsInItsEvidence(t *testing.T) {
	for _, profile := range profiles {
		t.Run(profile, func(t *testing.T) {
			t.Parallel()
			proved := decode(t, boardtest.Firmware{Path: example, Profile: profile, Emit: build.Evidence}.Build(t))
			transactions, console := trace(t, boardtest.Firmware{Path: example, Profile: profile}.Build(t))
			if console != "...\n" {
				t.Errorf("it printed %q", console)
			}
			unused := map[transaction]bool{}
			for _, site := range proved.Sites {
				unused[transaction{operation: site.Operation, address: address(site.Address), bits: site.Width}] = true
			}
			for _, each := range transactions {
				each.value = 0
				_, isSite := unused[each]
				isTrusted := false
				for _, trusted := range proved.Trusted {
					// The program prints nothing through the console, which must not excuse its own accesses.
					isTrusted = isTrusted || each.address-address(trusted.Address) < trusted.Size && each.address>>28 != 4
				}
				if unused[each] = false; !isSite && !isTrusted {
					t.Fatalf("the evidence has no %s of %d bits at %#x", each.operation, each.bits, each.address)
				}
			}
			for site, isUnused := range unused {
				if isUnused {
					t.Errorf("the firmware made no %s at %#x", site.operation, site.address)
				}
			}
		})
	}
}

func code(t *testing.T, image []byte) []byte {
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		t.Fatal(err)
	}
	text, err := file.Section(".text").Data()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestGrantsCostNoCodeAndLeaveNoNames(t *testing.T) {
	const word = "\ntype Word register[32] { Bits: bit[32] }\nimpl Word {\nfn Get() uint32 { return self.Bits }\nfn Set(value: uint32) void { self.Bits = value }\n}\n" +
		"@address(Platform.UART0.STATE)\nlet state: Status\n@address(Platform.UART0.DATA)\nlet mut data: Word\n" +
		"@address(Platform.UART0.BAUDDIV)\nlet mut divisor: Word\n@address(Platform.TIMER0.RELOAD)\nlet mut reload: Word\n" +
		"type Status register[32] { Bits: bit[32] }\nimpl Status { fn Get() uint32 { return self.Bits } }\n"
	bindings := []string{
		`access = "console-and-tick"`, "",
		`@bind(grant: "console", register: "UART0.CTRL")`, "@address(Platform.UART0.CTRL)",
		`@bind(grant: "tick", register: "TIMER0.CTRL")`, "@address(Platform.TIMER0.CTRL)",
		`@bind(grant: "tick", register: "TIMER0.INTSTATUS")`, "@address(Platform.TIMER0.INTSTATUS)",
	}
	handles := []string{
		`import "platform/mmio"`, "", "    Put(0x0A)\n}\n", "    Put(0x0A)\n}\n" + word,
		`let state := mmio.Bind32("console", "UART0.STATE")`, "", "state.Read()", "state.Get()",
		`mmio.Bind32("console", "UART0.DATA").Write(value)`, "data.Set(uint32(value))",
		`mmio.Bind32("console", "UART0.BAUDDIV").Write(CoreHz / Baud)`, "divisor.Set(uint32(CoreHz / Baud))",
		`mmio.Bind32("tick", "TIMER0.RELOAD").Write(CoreHz / TickHz - 1)`, "reload.Set(uint32(CoreHz / TickHz - 1))",
	}
	plain := exampleWith(t, t.TempDir(), append(bindings, handles...)...)
	granted := exampleWith(t, t.TempDir(), "[variant.board]", "[profile.release]\nstrip = true\n[profile.size]\nstrip = true\n[variant.board]")
	for _, profile := range profiles[1:] {
		image := boardtest.Firmware{Path: granted, Profile: profile}.Build(t).Output
		if !bytes.Equal(code(t, image), code(t, boardtest.Firmware{Path: plain, Profile: profile}.Build(t).Output)) {
			t.Errorf("in %s the code differs from that with `@address`", profile)
		}
		if name := regexp.MustCompile(`console|tick|apb|DATA|CTRL|RELOAD`).Find(image); name != nil {
			t.Errorf("in %s the image holds %q", profile, name)
		}
	}
}

func TestEvidenceIsTheSameFromTheCacheAndFollowsItsInputs(t *testing.T) {
	root, cache := t.TempDir(), t.TempDir()
	emit := func(kind build.Emit, cache string, replacements ...string) *build.Result {
		return compile(t, build.Options{Path: exampleWith(t, root, replacements...), Emit: kind, Cache: cache, Platform: platform.Request{Profile: "release"}})
	}
	want := compile(t, build.Options{Path: example, Emit: build.Evidence}).Output
	emit(build.Executable, cache)
	for range 2 {
		if got := emit(build.Evidence, cache).Output; len(got) == 0 || !bytes.Equal(got, want) {
			t.Errorf("the evidence from the cache is\n%s\nwant\n%s", got, want)
		}
	}
	// A new access comes first, and so renumbers those of functions that have not changed.
	edit := []string{"let Baud", "fn First() void { discard mmio.Bind32(\"console\", \"UART0.STATE\").Read() }\nlet Baud", "    uart.Start()", "First()\nuart.Start()"}
	emit(build.IR, cache)
	for _, kind := range []build.Emit{build.IR, build.Evidence} {
		got, fresh := emit(kind, cache, edit...).Output, emit(kind, "", edit...).Output
		if !bytes.Equal(got, fresh) || kind == build.IR && !bytes.Contains(got, []byte("volatile evidence 11")) {
			t.Errorf("after an edit the cache gives\n%s\nwant\n%s", got, fresh)
		}
	}
	for message, replacements := range map[string][]string{
		"CoreHz = 25000000, TickHz = 1024":     {"TickHz := 1_000", "TickHz := 1_024"},
		"sec.toml:27:15: note: the permission": {`"TIMER0.RELOAD" = "write"`, `"TIMER0.RELOAD" = "read"`},
	} {
		if got := boardtest.Diagnostics(t, emit(build.Executable, cache, replacements...)); !strings.Contains(got, message) {
			t.Errorf("a cached build says %q, want %q", got, message)
		}
	}
}

func TestIntermediatesIncludeTheEvidence(t *testing.T) {
	result, folder := compile(t, build.Options{Path: example, KeepIntermediates: true}), t.TempDir()
	if !result.Save(filepath.Join(folder, "image.elf")) || !strings.Contains(read(t, filepath.Join(folder, "device-access.json")), `"format": 1`) {
		t.Error(boardtest.Diagnostics(t, result))
	}
}

// A file of testdata/access is a program for testdata/access/sec.toml. A line that must be rejected
// ends in the id of its error, and perhaps in some of the message.
var rejection = regexp.MustCompile(`// ([SB]\d{4})(?: (.*))?$`)

func accessProject(t *testing.T, source string) string {
	return writeProject(t, t.TempDir(), map[string]string{
		".sec/sec.toml": read(t, "testdata/access/sec.toml"), "main.sec": source,
		".sec/devices/small.toml": read(t, "testdata/access/device.toml"),
		".sec/devices/large.toml": strings.NewReplacer(`"small"`, `"large"`, "cortex-m3", "armv8-a").Replace(read(t, "testdata/access/device.toml")),
		"driver/driver.sec":       "module driver\n\nfn Peek() uint32 {\n    unsafe { return RawPtr[uint32](0x4000_0000).Read() }\n}\n",
	})
}

func TestAccessPlans(t *testing.T) {
	paths, _ := filepath.Glob("testdata/access/*.sec")
	for _, path := range paths {
		for _, variant := range []string{"board", "linux"} {
			t.Run(filepath.Base(path)+"/"+variant, func(t *testing.T) {
				t.Parallel()
				source := read(t, path)
				result := boardtest.Firmware{Path: accessProject(t, source), Variant: variant, Emit: build.Evidence}.Compile(t)
				found := map[int][]string{}
				for _, d := range result.Diagnostics {
					if d.Severity == diag.Error && d.Primary == nil {
						t.Fatal(boardtest.Diagnostics(t, result))
					} else if d.Severity == diag.Error {
						found[d.Primary.Start.Line] = append(found[d.Primary.Start.Line], string(d.ID)+" "+d.Message)
					}
				}
				for i, line := range strings.Split(source, "\n") {
					want, got := rejection.FindStringSubmatch(line), found[i+1]
					isOther := func(text string) bool {
						return want == nil || !strings.HasPrefix(text, want[1]) || !strings.Contains(text, want[2])
					}
					if slices.ContainsFunc(got, isOther) || want != nil && got == nil {
						t.Errorf("line %d, %s, gives %q", i+1, strings.TrimSpace(line), got)
					}
				}
			})
		}
	}
}

func TestThePlanClosesImportedModules(t *testing.T) {
	result := boardtest.Firmware{Path: accessProject(t, "module main\nimport \"driver\"\nfn main() void { discard driver.Peek() }\n"), Variant: "board"}.Compile(t)
	if got := boardtest.Diagnostics(t, result); !regexp.MustCompile(`driver.sec:4:\d+: error\[S5509\]`).MatchString(got) {
		t.Errorf("got %q", got)
	}
}

func TestEvidenceSetsApartWhatItTrusts(t *testing.T) {
	result := boardtest.Firmware{Path: accessProject(t, read(t, "testdata/access/trusted.sec")), Variant: "linux", Emit: build.Evidence}.Build(t)
	proved := decode(t, result)
	var got []string
	for _, site := range proved.Sites {
		got = append(got, site.Function+" "+site.Operation+" "+site.Address)
	}
	for _, predicate := range proved.Predicates {
		got = append(got, predicate.Name+" "+predicate.State+" "+predicate.Dependencies["Count"])
	}
	for _, premise := range proved.Premises[:1] {
		got = append(got, premise.About+" "+premise.Claim)
	}
	for _, trusted := range proved.Trusted {
		got = append(got, trusted.Kind+" "+cmp.Or(trusted.Position, "-"))
	}
	want := []string{
		"main.Word.Set write 0x50000000", "main.Word.Set write 0x50000004", "main.Lock.free write 0x50000000",
		"unused-pending pending 3", "unused-refuted refuted 3", "mapping booted boot-contract",
		"inline-assembly main.sec:40:14", "raw-pointer main.sec:42:14", "foreign-code main.sec:43:14", "run-time -",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestManifestEndpointsAndPointersOf64Bits(t *testing.T) {
	root := accessProject(t, read(t, "testdata/project_endpoints.sec"))
	manifest := strings.Replace(read(t, "testdata/access/sec.toml"), `access = "plan"`, "", 1) + read(t, "testdata/project_endpoints.toml")
	writeProject(t, root, map[string]string{".sec/sec.toml": manifest})
	listing := string(boardtest.Firmware{Path: root, Variant: "linux", Profile: "release", Emit: build.IR}.Build(t).Output)
	if !strings.Contains(listing, "ptr 0x60000010") || !strings.Contains(listing, "ptr 0x1200000008") || !strings.Contains(listing, "load i64") {
		t.Errorf("the accesses are not in\n%s", listing)
	}
	if got := boardtest.Diagnostics(t, boardtest.Firmware{Path: root, Variant: "board"}.Compile(t)); !strings.Contains(got, "no endpoint with the `name` `Wide`") {
		t.Errorf("a variant sees another's endpoint: %s", got)
	}
}

func TestTasksAreFollowed(t *testing.T) {
	compileWith := func(source string) *build.Result {
		root := writeProject(t, exampleWith(t, t.TempDir()), map[string]string{"main.sec": source})
		return boardtest.Firmware{Path: root, Emit: build.Evidence, Settings: []string{"capabilities.tasks=true"}}.Compile(t)
	}
	source := read(t, "testdata/task.sec")
	onlyInTask := strings.Replace(source, "    control.Refresh()\n    match", "    match", 1)
	if sites := decode(t, compileWith(onlyInTask)).Sites; len(sites) != 1 || sites[0].Register != "TIMER0.CTRL" {
		t.Errorf("the sites are %v, want the task's load", sites)
	}
	onlyInMain := strings.Replace(source, "    control.Refresh()\n    return", "    return", 1)
	if got := boardtest.Diagnostics(t, compileWith(onlyInMain)); !strings.Contains(got, string(diag.UnknownShadow)) {
		t.Errorf("a task knows what its creator does: %q", got)
	}
}
