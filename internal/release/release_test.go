package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/secc-lang/secc/internal/version"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func standIn(h host) ([]file, error) { return []file{{h.program, executable, []byte(h.name)}}, nil }

func checkout(mode fs.FileMode, modified time.Time) fs.FS {
	tree := fstest.MapFS{}
	for _, name := range []string{"LICENSE", "README.md", "docs/language/types.md", "docs/docs_test.go", "examples/a/.sec/sec.toml", "examples/a/bin/evidence.json"} {
		tree[name] = &fstest.MapFile{Data: []byte(name), Mode: mode, ModTime: modified}
	}
	return tree
}

func unpack(archive file) (members []file) {
	if strings.HasSuffix(archive.name, zipFile.extension) {
		for _, member := range must(zip.NewReader(bytes.NewReader(archive.data), int64(len(archive.data)))).File {
			members = append(members, file{member.Name, member.Mode(), must(io.ReadAll(must(member.Open())))})
		}
		return members
	}
	reader := tar.NewReader(must(gzip.NewReader(bytes.NewReader(archive.data))))
	for header, err := reader.Next(); err == nil; header, err = reader.Next() {
		members = append(members, file{header.Name, header.FileInfo().Mode(), must(io.ReadAll(reader))})
	}
	return members
}

func TestArchivesHoldTheProgramAndTheManual(t *testing.T) {
	outputs := must(release(hosts, checkout(0o600, time.Now()), standIn))
	checksums := ""
	for i, h := range hosts {
		folder := "secc-" + version.Number + "-" + h.name
		want := []file{
			{folder + "/LICENSE", 0o644, []byte("LICENSE")},
			{folder + "/README.md", 0o644, []byte("README.md")},
			{folder + "/docs/language/types.md", 0o644, []byte("docs/language/types.md")},
			{folder + "/examples/a/.sec/sec.toml", 0o644, []byte("examples/a/.sec/sec.toml")},
			{folder + "/" + h.program, 0o755, []byte(h.name)},
		}
		if got := unpack(outputs[i]); !reflect.DeepEqual(got, want) {
			t.Errorf("%s holds %v, want %v", outputs[i].name, got, want)
		}
		checksums += fmt.Sprintf("%x  %s%s\n", sha256.Sum256(outputs[i].data), folder, h.format.extension)
	}
	if last := outputs[len(hosts)]; last.name != "SHA256SUMS" || string(last.data) != checksums {
		t.Errorf("%s holds:\n%s\nwant:\n%s", last.name, last.data, checksums)
	}
}

func TestArchivesDoNotDependOnTheCheckout(t *testing.T) {
	first := must(release(hosts, checkout(0o600, time.Unix(1, 0)), standIn))
	second := must(release(hosts, checkout(0o775, time.Now()), standIn))
	if !reflect.DeepEqual(first, second) {
		t.Error("the times or modes of the sources reach the archives")
	}
}

func TestOneFailureLeavesNoArchives(t *testing.T) {
	failure := errors.New("no compiler")
	outputs, err := release(hosts, checkout(0o600, time.Time{}), func(h host) ([]file, error) {
		if h.os == "windows" {
			return nil, failure
		}
		return standIn(h)
	})
	if outputs != nil || !errors.Is(err, failure) {
		t.Errorf("got %d files and %v", len(outputs), err)
	}
}

func TestChoose(t *testing.T) {
	if chosen := must(choose([]string{"macos-arm64", "macos-arm64"})); len(chosen) != 1 || chosen[0].os != "darwin" {
		t.Errorf("chose %v", chosen)
	}
	if _, err := choose([]string{"linux-amd64", "plan9-amd64"}); err == nil {
		t.Error("an unknown host is accepted")
	}
}

func TestLinuxProgramIsStaticAndSmall(t *testing.T) {
	program := func(segment elf.ProgType, padding int) []byte {
		header := elf.Header64{Version: 1, Phoff: 64, Phentsize: 56, Phnum: 1}
		copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
		data := must(binary.Append(nil, binary.LittleEndian, header))
		return append(must(binary.Append(data, binary.LittleEndian, elf.Prog64{Type: uint32(segment)})), make([]byte, padding)...)
	}
	if err := checkLinuxProgram(program(elf.PT_LOAD, 0)); err != nil {
		t.Error(err)
	}
	if checkLinuxProgram(program(elf.PT_INTERP, 0)) == nil || checkLinuxProgram(program(elf.PT_LOAD, maxLinuxBytes)) == nil {
		t.Error("a dynamic program, or one that is too large, is accepted")
	}
}
