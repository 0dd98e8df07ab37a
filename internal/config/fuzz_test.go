package config

import "testing"

// FuzzSize requires a size or a problem, and that a size reads back as FormatSize writes it.
func FuzzSize(f *testing.F) {
	for _, seed := range []string{"4096", "0x1_000", "64K", "64 KiB", "1MB", "17179869183GiB", `"3 G"`, "-1", "[1]"} {
		f.Add(seed)
	}
	read := func(text string) (size uint64, ok bool, problems *Problems) {
		problems = &Problems{}
		if root := ParseSetting("--set", "size="+text, problems); root != nil {
			size, ok = root.Get("size").Size()
		}
		return size, ok, problems
	}
	f.Fuzz(func(t *testing.T, text string) {
		size, ok, problems := read(text)
		if ok == problems.Failed() {
			t.Fatalf("%q gives %d, %v, with %d problems", text, size, ok, len(problems.List))
		}
		if again, _, _ := read(FormatSize(size)); again != size {
			t.Errorf("%d is written as %s, which reads as %d", size, FormatSize(size), again)
		}
	})
}
