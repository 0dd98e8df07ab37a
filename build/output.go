package build

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/secc-lang/secc/internal/cheader"
	"github.com/secc-lang/secc/internal/diag"
)

// DefaultName returns where the output goes if the user does not say: into the current folder,
// named after the source file or folder.
func (r *Result) DefaultName() string {
	name := r.programName() + [...]string{Executable: "", Object: ".o", Assembly: ".s", IR: irExtension, StaticLibrary: ".a", Map: ".map"}[r.options.Emit]
	if sameFile(name, r.options.Path) && isFolder(name) {
		return filepath.Join(name, name)
	}
	return name
}

func (r *Result) programName() string {
	name, err := filepath.Abs(r.options.Path)
	if err != nil {
		name = r.options.Path
	}
	if !isFolder(name) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	if _, base := filepath.Split(name); base != "" {
		return base
	}
	return entryName
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// Save writes the output to a file, whole or not at all. It never replaces source. If it fails,
// it adds a diagnostic and returns false. A library's header goes beside it, with `.h` as its extension.
func (r *Result) Save(name string) bool {
	err := r.save(name, r.Output)
	if info, missing := os.Stat(name); err == nil && r.Header != nil && missing == nil && info.Mode().IsRegular() {
		name = strings.TrimSuffix(name, filepath.Ext(name)) + ".h"
		err = r.saveHeader(name)
	}
	if err != nil {
		r.fail(&diag.Diagnostic{ID: diag.UnwritableOutput, Message: fmt.Sprintf("cannot write `%s`: %s", name, reason(err)),
			Help: []string{"choose another file with `-o`"}})
		return false
	}
	return true
}

func (r *Result) saveHeader(name string) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		if existing, err := os.ReadFile(name); err != nil || !cheader.IsGenerated(existing) {
			return errors.New("it is not a header that secc wrote")
		}
	}
	return r.save(name, r.Header)
}

func (r *Result) save(name string, data []byte) error {
	info, err := os.Stat(name)
	switch {
	case data == nil:
		return errors.New("nothing was built")
	case err == nil && info.IsDir():
		return errors.New("it is a folder")
	case err == nil && !info.Mode().IsRegular():
		// A device or a pipe must stay what it is.
		return writeFile(name, os.O_WRONLY, 0, data)
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	if slices.ContainsFunc(r.inputs, func(input string) bool { return sameFile(input, name) }) {
		return errors.New("it is an input of this build")
	}
	if strings.EqualFold(filepath.Ext(name), sourceExtension) {
		return errors.New("names that end in `.sec` are for source")
	}
	mode := fs.FileMode(0o666)
	if r.options.Emit == Executable {
		mode = 0o777
	}
	temporary := filepath.Join(filepath.Dir(name), fmt.Sprintf(".secc-%016x", rand.Uint64()))
	if err = createFile(temporary, mode, data); err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been created
	}
	return err
}

// createFile keeps other goroutines from forking meanwhile. A child would inherit the file open
// for writing, and until it had started its own program, Linux would refuse to run this one.
func createFile(name string, mode fs.FileMode, data []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return writeFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, data)
}

func writeFile(name string, flags int, mode fs.FileMode, data []byte) error {
	file, err := os.OpenFile(name, flags, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if closing := file.Close(); err == nil {
		err = closing
	}
	return err
}
