package seclib

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/secc-lang/secc/platform"
)

func sample(t *testing.T) (*Library, []byte) {
	library := &Library{
		Name: "geo", Version: "1.2", Tag: Tag{"linux-amd64", "aa", "bb"},
		Parameters: []platform.Parameter{{Name: "scale", Kind: platform.IntegerParameter, Text: "3"}},
		Modules:    []Module{{"geo", []File{{"geo.sec", "\uFEFFmodule geo\r\n// größe <&> \x00\n" + strings.Repeat("// more\n", 200)}}}},
	}
	data, err := Write(library)
	if err != nil {
		t.Fatal(err)
	}
	return library, data
}

func TestRoundTrip(t *testing.T) {
	library, data := sample(t)
	if got, err := Read(data); err != nil || !reflect.DeepEqual(got, library) {
		t.Errorf("read %+v, %v", got, err)
	}
	if _, again := sample(t); !bytes.Equal(data, again) {
		t.Error("one library gave two files")
	}
}

func TestDamageNeverGivesAnotherLibrary(t *testing.T) {
	library, data := sample(t)
	for at := range data {
		if _, err := Read(data[:at]); err == nil {
			t.Errorf("read the first %d bytes as a library", at)
		}
		changed := bytes.Clone(data)
		changed[at] ^= 0x14
		if got, err := Read(changed); err == nil && !reflect.DeepEqual(got, library) {
			t.Errorf("a change to byte %d went unnoticed", at)
		}
	}
}

func TestRefusals(t *testing.T) {
	_, data := sample(t)
	if _, err := read(data, 100); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	data[len(magic)] = 2
	if _, err := Read(data); err == nil || !strings.Contains(err.Error(), "format version 2") {
		t.Errorf("a later version: %v", err)
	}
	data, _ = pack([]byte(`{"name":"a","tag":{"platform":"p"},"modules":[{"path":"a"}]}`))
	if _, err := Read(data); err == nil || !strings.Contains(err.Error(), "empty") {
		t.Errorf("an empty module: %v", err)
	}
}
