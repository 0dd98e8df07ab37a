package build

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

const (
	sourceExtension = ".sec"
	testSuffix      = "_test.sec"
	irExtension     = ".ssa"

	// maxSourceBytes bounds all the source of a build together, as positions have 32 bits.
	maxSourceBytes = 1 << 30
)

// reason returns what the system said, without the operation and path that Go adds.
func reason(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

// shown returns a path as diagnostics give it: relative, if it lies below the current folder.
func shown(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		if current, err := os.Getwd(); err == nil {
			if relative, err := filepath.Rel(current, absolute); err == nil && filepath.IsLocal(relative) {
				return relative
			}
		}
	}
	return filepath.Clean(name)
}

// read returns the text of an input file, or reports why it cannot.
func (s *session) read(name string) (string, bool) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case s.sourceBytes+info.Size() > maxSourceBytes:
		err = errors.New("a program's source is limited to 1 GiB")
	default:
		var data []byte
		if data, err = os.ReadFile(name); err == nil {
			s.inputs, s.sourceBytes = append(s.inputs, name), s.sourceBytes+int64(len(data))
			return string(data), true
		}
	}
	problem := s.diagnostics.Errorf(diag.UnreadableSource, source.Span{}, "cannot read `%s`: %s", name, reason(err))
	if errors.Is(err, fs.ErrNotExist) {
		folder, base := filepath.Split(name)
		siblings, _ := sourceNames(filepath.Join(folder, "."))
		if slices.Contains(siblings, base+sourceExtension) {
			problem.Helpf("did you mean `%s`?", name+sourceExtension)
		} else if nearest, found := diag.Suggest(base, siblings); found {
			problem.Helpf("did you mean `%s`?", folder+nearest)
		}
	}
	return "", false
}

// sourceNames returns, in order, the names of the files that make up the module in a folder.
func sourceNames(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var names []string
	for _, entry := range entries {
		// Editors keep their locks and backups in hidden files.
		name := entry.Name()
		if path.Ext(name) == sourceExtension && !entry.IsDir() && name[0] != '.' && !strings.HasSuffix(name, testSuffix) {
			names = append(names, name)
		}
	}
	return names, err
}

// subfolders returns the names of the folders, and of the links, in a folder.
func subfolders(folder string) (names []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 {
			names = append(names, entry.Name())
		}
	}
	return names
}

// findFolder follows an import path from root, minding letter case on every host. It returns the
// path if it names a folder, or else the most similar one that does, or "".
func findFolder(root, importPath string) (nearest string) {
	for component := range strings.SplitSeq(importPath, "/") {
		if names := subfolders(filepath.Join(root, nearest)); !slices.Contains(names, component) {
			if component, _ = diag.Suggest(component, names); component == "" {
				return ""
			}
		}
		nearest = path.Join(nearest, component)
	}
	return nearest
}
