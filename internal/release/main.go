// Release builds the archives that secc is downloaded as, and their checksums. From the root of a clone:
//
//	go run ./internal/release [-o FOLDER] [OS-ARCH...]
//
// The bytes depend only on the sources and on the version of Go.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/version"
)

const checksumsName = "SHA256SUMS"

// A host is a system that secc runs on.
type host struct {
	os, architecture string // as Go names them
	name             string // as secc does
	program          string
	format           format
}

var hosts = []host{
	{"linux", "amd64", "linux-amd64", "secc", tarball},
	{"linux", "arm64", "linux-arm64", "secc", tarball},
	{"darwin", "amd64", "macos-amd64", "secc", tarball},
	{"darwin", "arm64", "macos-arm64", "secc", tarball},
	{"windows", "amd64", "windows-amd64", "secc.exe", zipFile},
	{"windows", "arm64", "windows-arm64", "secc.exe", zipFile},
}

// A file is a member of an archive, or an archive.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func main() {
	folder := flag.String("o", "dist", "the `folder` to write to")
	flag.Parse()
	if err := run(*folder, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(folder string, names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	if _, err := os.Stat(mainPackage); err != nil {
		return fmt.Errorf("run this in the root of a clone: %w", err)
	}
	outputs, err := release(chosen, os.DirFS("."), compile)
	if err != nil {
		return err
	}
	for _, output := range outputs {
		if err := save(folder, output); err != nil {
			return err
		}
		fmt.Printf("%9d  %s\n", len(output.data), filepath.Join(folder, output.name))
	}
	return nil
}

// choose returns the hosts of some names, or all for none.
func choose(names []string) (chosen []host, err error) {
	var known []string
	for _, h := range hosts {
		if known = append(known, h.name); len(names) == 0 || slices.Contains(names, h.name) {
			chosen = append(chosen, h)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is none of %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// release returns an archive for each host, and last the list of their checksums.
func release(hosts []host, tree fs.FS, compile func(host) ([]file, error)) (outputs []file, err error) {
	documents, err := manual(tree)
	if err != nil {
		return nil, err
	}
	var checksums []byte
	for _, h := range hosts {
		members, err := compile(h)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", h.name, err)
		}
		name := "secc-" + version.Number + "-" + h.name
		archive, err := h.format.pack(name, slices.Concat(members, documents))
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, archive)
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive.data), archive.name)
	}
	return append(outputs, file{checksumsName, readable, checksums}), nil
}

// manual reads the licence, the README, the pages under docs and the examples.
func manual(tree fs.FS) (documents []file, err error) {
	names := []string{"LICENSE", "README.md"}
	for _, folder := range []string{"docs", "examples"} {
		err := fs.WalkDir(tree, folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && entry.Name() == manifest.OutputFolder:
				return fs.SkipDir
			case !entry.IsDir() && slices.Contains([]string{".md", ".txt", ".sec", ".toml", ".json"}, path.Ext(name)):
				names = append(names, name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		data, err := fs.ReadFile(tree, name)
		if err != nil {
			return nil, err
		}
		documents = append(documents, file{name, readable, data})
	}
	return documents, nil
}

// save writes a file whole or not at all.
func save(folder string, f file) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return disk.Replace(filepath.Join(folder, f.name), f.mode, f.data)
}
