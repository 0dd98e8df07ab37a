package build

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/manifest"
)

// The ledger lists what builds have written below `bin`: after its header, a line for each file,
// with the SHA-256 of the content and the quoted path from `bin`. A damaged line is dropped, which
// at worst leaves a file behind.
const (
	ledgerName   = "outputs"
	ledgerHeader = "secc outputs 1\n"
)

// ledger gives the digest of each output by its path.
type ledger map[string]string

func parseLedger(text string) ledger {
	entries := ledger{}
	if text, known := strings.CutPrefix(text, ledgerHeader); known {
		for line := range strings.Lines(text) {
			var digest, name string
			if _, err := fmt.Sscanf(line, "%s %q\n", &digest, &name); err == nil && manifest.PathProblem(name) == "" {
				entries[name] = digest
			}
		}
	}
	return entries
}

func (l ledger) text() []byte {
	text := []byte(ledgerHeader)
	for _, name := range slices.Sorted(maps.Keys(l)) {
		text = fmt.Appendf(text, "%s %q\n", l[name], name)
	}
	return text
}

// statePath returns the name of a file of a project's disposable state, and makes its folder.
func statePath(root, name string) (string, error) {
	folder := filepath.Join(root, manifest.StateFolder)
	err := os.Mkdir(folder, 0o777)
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o666)
	} else if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return filepath.Join(folder, name), err
}

// editLedger changes the ledger of a project while no other process does.
func editLedger(root string, edit func(ledger)) error {
	name, err := statePath(root, ledgerName)
	if err != nil {
		return err
	}
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("`%s` is not a regular file", name)
	}
	return lockedfile.Transform(name, func(text []byte) ([]byte, error) {
		entries := parseLedger(string(text))
		edit(entries)
		return entries.text(), nil
	})
}

// recordOutputs calls save once, whether or not the files that it writes below `bin` can be recorded.
func recordOutputs(root string, save func() []savedFile) error {
	saved := false
	bin, _ := filepath.Abs(filepath.Join(root, manifest.OutputFolder)) // this worked when the root was found
	err := editLedger(root, func(entries ledger) {
		saved = true
		for _, file := range save() {
			entries[importPathOf(file.name, bin)] = fmt.Sprintf("%x", sha256.Sum256(file.data))
		}
	})
	if !saved {
		save()
	}
	return err
}

// Cleaning is what Clean did, with each file named from the current folder.
type Cleaning struct {
	Diagnostics Diagnostics
	Root        string // of the project; empty if there is none
	Removed     []string
	Kept        []string // outputs that have changed since they were built
}

// Clean removes what builds have written below the `bin` of a project, and the folders that this
// empties. It leaves every other file alone, and every output that has changed. The path is a
// folder of the project, or the name of a target; empty means the current folder.
func Clean(name string) *Cleaning {
	cleaning, folder, target := &Cleaning{}, ".", ""
	if isFolder(name) {
		folder = name
	}
	root, found := manifest.Find(folder)
	var problems config.Problems
	if found {
		cleaning.Root = shown(root)
	}
	if found && manifest.IsKey(name) && !sameFile(name, root) {
		// The manifest is not needed otherwise: a broken project can be cleaned too.
		project := manifest.Read(cleaning.Root, &config.Problems{})
		if project != nil && project.Target(name) != nil || isFolder(filepath.Join(root, manifest.OutputFolder, name)) {
			target = name
		}
	}
	switch {
	case name != "" && target == "" && !isFolder(name):
		problems.Errorf(diag.UnknownTarget, config.Place{}, "there is no target or folder `%s`", name)
	case found && isFile(filepath.Join(root, manifest.StateFolder, ledgerName)):
		if err := editLedger(root, func(entries ledger) { cleaning.remove(entries, target, &problems) }); err != nil {
			problems.Errorf(diag.UnwritableOutput, config.Place{}, "cannot update the list of outputs in `%s`: %s", manifest.StateFolder, reason(err))
		}
	}
	cleaning.Diagnostics = problems.Report()
	return cleaning
}

// remove deletes the outputs of a target, or of all. No link leads it out of `bin`.
func (c *Cleaning) remove(entries ledger, target string, problems *config.Problems) {
	folder := filepath.Join(c.Root, manifest.OutputFolder)
	bin, err := os.OpenRoot(folder)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			problems.Errorf(diag.UnwritableOutput, config.Place{}, "cannot open `%s`: %s", folder, reason(err))
		}
		return
	}
	defer func() { _ = bin.Close() }() // nothing was written through it
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if !manifest.IsWithin(name, target) {
			continue
		}
		shownAs := shown(filepath.Join(folder, name))
		switch digest, err := digestOf(bin, name); {
		case errors.Is(err, fs.ErrNotExist):
		case digest != entries[name]:
			c.Kept = append(c.Kept, shownAs)
			continue
		default:
			if err := bin.Remove(name); err != nil {
				problems.Errorf(diag.UnwritableOutput, config.Place{}, "cannot remove `%s`: %s", shownAs, reason(err))
				continue
			}
			c.Removed = append(c.Removed, shownAs)
		}
		delete(entries, name)
		removeEmptyParents(bin, name)
	}
}

// digestOf returns "" for anything but a regular file.
func digestOf(bin *os.Root, name string) (string, error) {
	if info, err := bin.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	file, err := bin.Open(name)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), errors.Join(err, file.Close())
}

func removeEmptyParents(bin *os.Root, name string) {
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		if info, err := bin.Lstat(parent); err != nil || !info.IsDir() || bin.Remove(parent) != nil {
			return
		}
	}
}
