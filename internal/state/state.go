// Package state keeps what builds remember in a project's disposable folder: the ledger of their
// outputs, and the lock on the build counters.
package state

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
)

// The ledger lists what builds have written below `bin`: after its header, a line for each file,
// with the SHA-256 of the content and the quoted path from `bin`. A damaged line is dropped, which
// at worst leaves a file behind.
const (
	ledgerName   = "outputs"
	ledgerHeader = "secc outputs 1\n"
)

// Ledger gives the digest of each output by its path.
type Ledger map[string]string

func parseLedger(text string) Ledger {
	entries := Ledger{}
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

func (l Ledger) text() []byte {
	text := []byte(ledgerHeader)
	for _, name := range slices.Sorted(maps.Keys(l)) {
		text = fmt.Appendf(text, "%s %q\n", l[name], name)
	}
	return text
}

// pathOf returns the name of a file of the state, and makes its folder.
func pathOf(root, name string) (string, error) {
	folder := filepath.Join(root, manifest.StateFolder)
	err := os.Mkdir(folder, 0o777)
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o666)
	} else if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return filepath.Join(folder, name), err
}

// EditLedger changes the ledger of a project while no other process does.
func EditLedger(root string, edit func(Ledger)) error {
	name, err := pathOf(root, ledgerName)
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

// HasLedger reports whether any build has recorded an output.
func HasLedger(root string) bool {
	return disk.IsFile(filepath.Join(root, manifest.StateFolder, ledgerName))
}

// Digest is the form in which the ledger holds a file's content.
func Digest(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// Output is a file that a build has written.
type Output struct {
	Name string
	Data []byte
}

// Record calls save once, whether or not the files that it writes below `bin` can be recorded.
func Record(root string, save func() []Output) error {
	save = sync.OnceValue(save)
	defer save()
	return EditLedger(root, func(entries Ledger) {
		for _, file := range save() {
			name := disk.PathFrom(filepath.Join(root, manifest.OutputFolder), file.Name)
			entries[name], _ = Digest(bytes.NewReader(file.Data)) // reading memory never fails
		}
	})
}

// LockCounters waits until no other process counts a build. The system releases the lock of one that is killed.
func LockCounters(root string) (unlock func(), err error) {
	name, err := pathOf(root, "manifest.lock")
	if err == nil {
		unlock, err = lockedfile.MutexAt(name).Lock()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock `%s` to count the build: %s", name, disk.Reason(err))
	}
	return unlock, nil
}
