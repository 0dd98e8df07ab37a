package config

import (
	"fmt"
	"strings"
	"testing"
)

func first(problems *Problems) string {
	if len(problems.List) == 0 {
		return "no problem"
	}
	problem := problems.List[0]
	return fmt.Sprintf("%d:%d: %s %s", problem.At.Position().Line, problem.At.Position().Column, problem.Message, problem.Help)
}

func TestWhatIsNotTOML(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\na = 2":                   "2:1: `a` is defined twice",
		"[t]\n[t]":                       "2:2: `t` is defined twice",
		"t = {}\n[t.u]":                  "2:2: `t` is defined twice",
		"t.u = 1\n[t]":                   "2:2: `t` is defined twice",
		"[t.u]\n[t]\nu.v = 1":            "3:1: `t.u` is defined twice",
		"[[t]]\n[t]":                     "2:2: `t` is defined twice",
		"\uFEFFa = 1\r\nb = word\r\n":    "2:5: this is not TOML",
		"a = “b”":                        "straight quotes",
		`a = "C:\Users"`:                 "write paths with `/`",
		"a = 0xFFFFFFFFFFFFFFFF":         "1:5: `a` is 0xFFFFFFFFFFFFFFFF",
		"a = 010":                        "this is not TOML",
		"a = \"caf\xE9\"":                "1:9: the byte 0xE9 is not UTF-8",
		"\xFF\xFEa\x00":                  "UTF-16",
		"a = ":                           "this is not TOML",
		"a = " + strings.Repeat("[", 99): "this is not TOML",
	} {
		var problems Problems
		if root := Parse("f", text, &problems); root != nil || !strings.Contains(first(&problems), want) {
			t.Errorf("%q gives %s, want %s", text, first(&problems), want)
		}
	}
}

func TestGettersNameTheKeyTheValueAndWhatWasExpected(t *testing.T) {
	var problems Problems
	root := Parse("f", "\uFEFF[t.u]\r\n[t]\r\n\"é\" = 1\r\nnmae = [\"a\", 2]\r\n", &problems)
	table := root.Get("t").Only("u", "é", "name")
	table.Get("é").Text()
	table.Get("nmae").Texts()
	table.Require("name").Get("deeper").Bool()
	var got []string
	for ; len(problems.List) > 0; problems.List = problems.List[1:] {
		got = append(got, first(&problems))
	}
	want := "4:1: unknown key `t.nmae` [did you mean `name`?]\n3:7: `t.é` must be a string, but is 1 []\n" +
		"4:14: each item of `t.nmae` must be a string, but one is 2 []\n2:2: `t` lacks the key `name` []"
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), want)
	}
}

func TestSizes(t *testing.T) {
	for written, want := range map[string]uint64{
		"65536": 65536, "0x10000": 65536, `"0x10000"`: 65536, "64K": 65536, "64KiB": 65536, `"64 KiB"`: 65536, "0x10 K": 16384,
		"3B": 3, "2M": 2 << 20, "8GiB": 8 << 30, "0x1B": 27,
		"64KB": 0, "1 MB": 0, "64k": 0, "-1": 0, "1.5K": 0, "K": 0, "true": 0, "17179869184G": 0, "": 0,
	} {
		var problems Problems
		if size, ok := ParseSetting("--set", "size="+written, &problems).Get("size").Size(); size != want || ok == problems.Failed() || ok != (want != 0) {
			t.Errorf("%s gives %d and %s, want %d", written, size, first(&problems), want)
		}
	}
}
