package main

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	mainPackage = "./cmd/secc"
	// maxLinuxBytes is the size that the README promises.
	maxLinuxBytes = 25_000_000
)

// compile returns secc for a host, and the licences of what is linked into it.
func compile(h host) ([]file, error) {
	folder, err := os.MkdirTemp("", "secc-release")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }() // what is left in the temporary folder does no harm
	output := filepath.Join(folder, h.program)
	// The build id stays: it follows from the sources, and tells the cache one secc from another.
	if _, err := h.runGo("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output, mainPackage); err != nil {
		return nil, err
	}
	program, err := os.ReadFile(output)
	if err == nil && h.os == "linux" {
		err = checkLinuxProgram(program)
	}
	if err != nil {
		return nil, err
	}
	licences, err := h.notices()
	return []file{{h.program, executable, program}, {"NOTICES", readable, licences}}, err
}

// runGo runs the go command for the host, without those of the user's settings that change code.
func (h host) runGo(arguments ...string) (string, error) {
	command := exec.Command("go", arguments...)
	command.Env = append(os.Environ(), "GOOS="+h.os, "GOARCH="+h.architecture, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off", "GOFLAGS=-mod=readonly", "GOEXPERIMENT=", "GOWORK=off")
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", arguments[0], err)
	}
	return strings.TrimSpace(string(printed)), nil
}

func checkLinuxProgram(program []byte) error {
	if len(program) >= maxLinuxBytes {
		return fmt.Errorf("the program has %d bytes, and must have under %d", len(program), maxLinuxBytes)
	}
	image, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(image.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP || p.Type == elf.PT_DYNAMIC }) {
		return errors.New("the program is not static")
	}
	return nil
}

// notices joins the licences of Go and of the modules, which ask to accompany a binary.
func (h host) notices() (text []byte, err error) {
	const eachModule = "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{else}}Go\t{{.Root}}{{end}}"
	listing, err := h.runGo("list", "-deps", "-f", eachModule, mainPackage)
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(listing, "\n"))) {
		name, folder, _ := strings.Cut(line, "\t")
		licence, err := licenceIn(folder)
		if err != nil {
			return nil, fmt.Errorf("the licence of %s: %w", name, err)
		}
		text = fmt.Appendf(text, "==== %s\n\n%s\n", name, licence)
	}
	return text, nil
}

func licenceIn(folder string) (text []byte, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if stem, _, _ := strings.Cut(strings.ToUpper(entry.Name()), "."); slices.Contains([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE"}, stem) {
			part, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = append(text, part...)
		}
	}
	if text == nil {
		return nil, fmt.Errorf("there is none in %s", folder)
	}
	return text, nil
}
