package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
)

// stampText follows the comment mark in the first line of an imported file, and precedes the
// checksum of the other lines. So a later import can tell whether the file has been edited.
const stampText = " Written by `secc device import`, format 1, checksum "

func stampOf(mark, body string) string {
	sum := sha256.Sum256([]byte(body))
	return fmt.Sprintf("%s%s%x.", mark, stampText, sum[:8])
}

// readStamped returns the first line of a file and the rest, whatever its line ends have become.
func readStamped(name string) (stamp, body string, err error) {
	if info, err := os.Lstat(name); err == nil && !disk.IsRegular(name) {
		return "", "", fmt.Errorf("it is not a file, but has the mode %s", info.Mode())
	}
	data, err := os.ReadFile(name)
	stamp, body, _ = strings.Cut(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	return stamp, body, err
}

// generation is a set of changes to generated files, which are made together or not at all.
type generation struct {
	problems *config.Problems
	force    bool
	planned  map[string]bool
	changes  []Change // one with no text removes its file
	kept     []string
	undo     []func() error
}

// add plans a file. The mark starts a comment in its language.
func (g *generation) add(name, mark, body string) {
	if g.planned == nil {
		g.planned = map[string]bool{}
	}
	g.planned[name] = true
	wanted := stampOf(mark, body)
	change := Change{Path: name, Exists: true, text: wanted + "\n" + body}
	switch stamp, existing, err := readStamped(name); {
	case errors.Is(err, fs.ErrNotExist):
		change.Exists = false
	case err != nil:
		if !g.problems.Failed() { // a file in place of the folder stops every one
			g.failToWrite(name, err)
		}
	case stamp == wanted && existing == body:
		return
	case g.force || stamp == stampOf(mark, existing):
	case stamp == wanted:
		g.kept = append(g.kept, name)
		return
	default:
		why := "the import did not write it"
		if strings.HasPrefix(stamp, mark+stampText) {
			why = "it has been edited, and the import would change it too"
		}
		g.problems.Errorf(diag.ImportConflict, config.Place{}, "`%s` is in the way: %s", name, why).
			Helpf("replace it with `--force`, or import elsewhere with `-o` and compare")
	}
	g.changes = append(g.changes, change)
}

func (g *generation) failToWrite(name string, err error) {
	g.problems.Errorf(diag.UnwritableOutput, config.Place{}, "cannot write `%s`: %s", name, disk.Reason(err))
}

// sweep plans the removal of what an earlier import left in the folders of a folder, unless it has been edited.
func (g *generation) sweep(folder string) {
	names, _ := fs.Glob(os.DirFS(folder), "*/*"+manifest.SourceExtension) // the pattern is valid
	for _, name := range names {
		if name = filepath.Join(folder, name); !g.planned[name] {
			if stamp, body, err := readStamped(name); err == nil && stamp == stampOf("//", body) {
				g.changes = append(g.changes, Change{Path: name, Exists: true})
			}
		}
	}
}

// commit writes every new text beside its place before it moves any, and takes all back on a failure.
func (g *generation) commit() {
	suffix := fmt.Sprintf(".%016x", rand.Uint64())
	fresh := func(c Change) string { return c.Path + suffix + ".new" }
	stale := func(c Change) string { return c.Path + suffix + ".old" }
	write := func(c Change) error {
		if c.text == "" {
			return nil
		}
		if err := g.makeFolder(filepath.Dir(c.Path)); err != nil {
			return err
		}
		g.undo = append(g.undo, func() error { return os.Remove(fresh(c)) })
		return disk.Create(fresh(c), 0o666, []byte(c.text))
	}
	swap := func(c Change) (err error) {
		if c.Exists {
			err = g.move(c.Path, stale(c))
		}
		if err == nil && c.text != "" {
			err = g.move(fresh(c), c.Path)
		}
		return err
	}
	for _, step := range []func(Change) error{write, swap} {
		for _, change := range g.changes {
			if err := step(change); err != nil {
				g.failToWrite(change.Path, err)
				for _, undo := range slices.Backward(g.undo) {
					_ = undo() // the first failure is the one to report
				}
				return
			}
		}
	}
	for _, change := range g.changes {
		if change.Exists && os.Remove(stale(change)) == nil && change.text == "" {
			_ = os.Remove(filepath.Dir(change.Path)) // it stays unless it is empty now
		}
	}
}

func (g *generation) move(from, to string) error {
	err := os.Rename(from, to)
	if err == nil {
		g.undo = append(g.undo, func() error { return os.Rename(to, from) })
	}
	return err
}

func (g *generation) makeFolder(name string) error {
	var missing []string
	for ; !disk.IsFolder(name) && name != filepath.Dir(name); name = filepath.Dir(name) {
		missing = append(missing, name)
	}
	for _, folder := range slices.Backward(missing) {
		if err := os.Mkdir(folder, 0o777); err != nil {
			return err
		}
		g.undo = append(g.undo, func() error { return os.Remove(folder) })
	}
	return nil
}
