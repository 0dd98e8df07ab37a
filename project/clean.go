package project

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/state"
)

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
	if disk.IsFolder(name) {
		folder = name
	}
	root, found := manifest.Find(folder)
	var problems config.Problems
	if found {
		cleaning.Root = disk.Shown(root)
	}
	if found && manifest.IsKey(name) && !disk.Same(name, root) {
		// The manifest is not needed otherwise: a broken project can be cleaned too.
		project := manifest.Read(cleaning.Root, &config.Problems{})
		if project != nil && project.Target(name) != nil || disk.IsFolder(filepath.Join(root, manifest.OutputFolder, name)) {
			target = name
		}
	}
	switch {
	case name != "" && target == "" && !disk.IsFolder(name):
		problems.Errorf(diag.UnknownTarget, config.Place{}, "there is no target or folder `%s`", name)
	case found && state.HasLedger(root):
		if err := state.EditLedger(root, func(entries state.Ledger) { cleaning.remove(entries, target, &problems) }); err != nil {
			problems.Errorf(diag.UnwritableOutput, config.Place{}, "cannot update the list of outputs in `%s`: %s", manifest.StateFolder, disk.Reason(err))
		}
	}
	cleaning.Diagnostics = problems.Report()
	return cleaning
}

// remove deletes the outputs of a target, or of all. No link leads it out of `bin`.
func (c *Cleaning) remove(entries state.Ledger, target string, problems *config.Problems) {
	folder := filepath.Join(c.Root, manifest.OutputFolder)
	bin, err := os.OpenRoot(folder)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			problems.Errorf(diag.UnwritableOutput, config.Place{}, "cannot open `%s`: %s", folder, disk.Reason(err))
		}
		return
	}
	defer func() { _ = bin.Close() }() // nothing was written through it
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if !manifest.IsWithin(name, target) {
			continue
		}
		shownAs := disk.Shown(filepath.Join(folder, name))
		switch digest, err := digestOf(bin, name); {
		case errors.Is(err, fs.ErrNotExist):
		case digest != entries[name]:
			c.Kept = append(c.Kept, shownAs)
			continue
		default:
			if err := bin.Remove(name); err != nil {
				problems.Errorf(diag.UnwritableOutput, config.Place{}, "cannot remove `%s`: %s", shownAs, disk.Reason(err))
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
	digest, err := state.Digest(file)
	return digest, errors.Join(err, file.Close())
}

func removeEmptyParents(bin *os.Root, name string) {
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		if info, err := bin.Lstat(parent); err != nil || !info.IsDir() || bin.Remove(parent) != nil {
			return
		}
	}
}
