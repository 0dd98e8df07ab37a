package build

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/cheader"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/seclib"
)

// DefaultName returns where the output goes if the user does not say: below `bin` for a target, and
// otherwise into the current folder, named after the source file or folder.
func (r *Result) DefaultName() string {
	name := r.programName() + [...]string{
		Executable: "", Object: ".o", Assembly: ".s", IR: irExtension, StaticLibrary: ".a", Map: ".map", Library: seclib.Extension,
		Binary: ".bin", IntelHex: ".hex", Evidence: "", CSource: cExtension,
	}[r.options.Emit]
	if r.options.Emit == Evidence {
		name = evidenceName
	}
	if r.options.Emit == Executable && r.plan != nil {
		name += r.plan.Extension()
	}
	switch at := r.options.place; {
	case at.isProduct && r.plan != nil:
		return shown(filepath.Join(at.root, manifest.OutputFolder, r.Target, r.Variant, r.plan.Profile().Name, name))
	case sameFile(name, r.options.Path) && isFolder(name):
		return filepath.Join(name, name)
	}
	return name
}

func (r *Result) programName() string {
	if at := r.options.place; at.isProduct {
		return at.target.Artifact
	}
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

// intermediate is a step on the way to the output.
type intermediate struct {
	extension string
	data      []byte
}

// savedFile is a file that Save has written.
type savedFile struct {
	name string
	data []byte
}

// Save writes the output to a file, whole or not at all. It never replaces source. If it fails,
// it adds a diagnostic and returns false. A library's header goes beside it, with `.h` as its
// extension, and the intermediates with their own extensions added.
func (r *Result) Save(name string) bool {
	mode := fs.FileMode(0o666)
	if r.options.Emit == Executable {
		mode = 0o777
	}
	if r.options.Emit == CSource && r.options.Output == "" && isUsersC(name) {
		r.failToWrite(name, errNotGenerated)
		return false
	}
	if slices.ContainsFunc(r.intermediates, func(step intermediate) bool { return step.extension == cExtension }) && isUsersC(name+cExtension) {
		r.failToWrite(name+cExtension, errNotGenerated)
		return false
	}
	failed, err := name, r.save(name, mode, r.Output)
	if info, missing := os.Stat(name); missing == nil && info.Mode().IsRegular() {
		if err == nil && len(r.Header) > 0 {
			failed = strings.TrimSuffix(name, filepath.Ext(name)) + ".h"
			err = r.saveHeader(failed)
		}
		if err == nil && r.keepsEvidence() {
			failed = filepath.Join(filepath.Dir(name), evidenceName)
			err = r.save(failed, 0o666, r.evidence)
		}
		for _, step := range r.intermediates {
			if err == nil {
				failed = name + step.extension
				err = r.save(failed, 0o666, step.data)
			}
		}
	}
	if err != nil {
		r.failToWrite(failed, err)
		return false
	}
	r.File = name
	return true
}

func (r *Result) failToWrite(name string, err error) {
	r.fail(&diag.Diagnostic{ID: diag.UnwritableOutput, Message: fmt.Sprintf("cannot write `%s`: %s", name, reason(err)),
		Help: []string{"choose another file with `-o`"}})
}

var errNotGenerated = errors.New("it is not a C file that secc wrote")

// isUsersC reports whether a file exists that the back end `c` did not write.
func isUsersC(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	existing, err := os.ReadFile(name)
	return err != nil || !bytes.HasPrefix(existing, []byte(codegen.CHeading))
}

func (r *Result) saveHeader(name string) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		if existing, err := os.ReadFile(name); err != nil || !cheader.IsGenerated(existing) {
			return errors.New("it is not a header that secc wrote")
		}
	}
	return r.save(name, 0o666, r.Header)
}

func (r *Result) save(name string, mode fs.FileMode, data []byte) error {
	written := savedFile{name, data}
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
	if project := r.options.place.project; project != nil && sameFile(name, manifest.Path(project.Root)) {
		return errors.New("it is the project's manifest")
	}
	if err = replaceFile(name, func(temporary string) error { return createFile(temporary, mode, data) }); err == nil {
		r.written = append(r.written, written)
	}
	return err
}

// replaceFile gives a file its new content at once: create makes a file beside it, which takes its place.
func replaceFile(name string, create func(temporary string) error) error {
	temporary := filepath.Join(filepath.Dir(name), fmt.Sprintf(".secc-%016x", rand.Uint64()))
	err := create(temporary)
	if err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been created
	}
	return err
}

// editFile replaces the text of a user's file at once and durably. It keeps the file's mode, and
// links to it, and refuses a file that may not be written.
func editFile(name, text string) error {
	name, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	return replaceFile(name, func(temporary string) error {
		if err := writeFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_SYNC, 0o600, []byte(text)); err != nil {
			return err
		}
		return os.Chmod(temporary, info.Mode().Perm())
	})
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
