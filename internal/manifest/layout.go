package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// The names that have a meaning in a project.
const (
	Folder         = ".sec" // of the manifest
	StateFolder    = Folder + "/state"
	DeviceFolder   = Folder + "/devices"
	OutputFolder   = "bin"
	CommandFolder  = "cmd"
	TestFolder     = "tests"
	InternalFolder = "internal"

	SourceExtension = ".sec"
	TestSuffix      = "_test.sec"

	fileName = "sec.toml"
)

// HoldsNoSource reports whether the folder at an import path is one that no module may be in.
func HoldsNoSource(importPath string) bool {
	return IsWithin(importPath, OutputFolder) || IsWithin(importPath, Folder) || importPath == CommandFolder || path.Base(importPath) == InternalFolder
}

// Listing is what a folder holds that matters to a build, in order of name.
type Listing struct {
	Sources []string // with the test files
	Err     error

	folders []string // with the links
	links   []string
}

// HasProduction reports whether any source is not a test file.
func (l *Listing) HasProduction() bool {
	return slices.ContainsFunc(l.Sources, func(name string) bool { return !IsTestFile(name) })
}

// HasTests reports whether any source is a test file.
func (l *Listing) HasTests() bool { return slices.ContainsFunc(l.Sources, IsTestFile) }

// IsTestFile reports whether a file is compiled only when its module is under test.
func IsTestFile(name string) bool { return strings.HasSuffix(name, TestSuffix) }

// isSourceName leaves out hidden files, in which editors keep their locks and backups.
func isSourceName(name string) bool { return path.Ext(name) == SourceExtension && name[0] != '.' }

// Tree lists each folder below a root at most once, and minds letter case on every host.
// It is not safe for concurrent use.
type Tree struct {
	Root     string
	Unsaved  map[string]string // an editor's texts by absolute path, some of which may not be on disk yet
	listings map[string]*Listing
}

// List returns what the folder at an import path holds.
func (t *Tree) List(importPath string) *Listing {
	if listed := t.listings[importPath]; listed != nil {
		return listed
	}
	entries, err := os.ReadDir(filepath.Join(t.Root, importPath))
	listed := &Listing{Err: err}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir():
			listed.folders = append(listed.folders, name)
		case isSourceName(name):
			listed.Sources = append(listed.Sources, name)
		case entry.Type()&fs.ModeSymlink != 0:
			listed.folders, listed.links = append(listed.folders, name), append(listed.links, name)
		}
	}
	t.addUnsaved(importPath, listed)
	if t.listings == nil {
		t.listings = map[string]*Listing{}
	}
	t.listings[importPath] = listed
	return listed
}

func (t *Tree) addUnsaved(importPath string, listed *Listing) {
	if len(t.Unsaved) == 0 {
		return
	}
	folder, _ := filepath.Abs(filepath.Join(t.Root, importPath)) // if this fails, nothing matches
	for file := range t.Unsaved {
		name := filepath.Base(file)
		if at, found := slices.BinarySearch(listed.Sources, name); !found && filepath.Dir(file) == folder && isSourceName(name) {
			listed.Sources = slices.Insert(listed.Sources, at, name)
		}
	}
}

func (t *Tree) hasFolder(importPath string) bool {
	reached := ""
	for component := range strings.SplitSeq(importPath, "/") {
		if _, found := slices.BinarySearch(t.List(reached).folders, component); !found {
			return false
		}
		reached = path.Join(reached, component)
	}
	return true
}

// HasModule reports whether a path names a folder with production source, or one that may not be read.
func (t *Tree) HasModule(importPath string) bool {
	return t.hasFolder(importPath) && (t.List(importPath).HasProduction() || errors.Is(t.List(importPath).Err, fs.ErrPermission))
}

// Nearest returns the path if it names a folder, or else the most similar one that does, or "".
func (t *Tree) Nearest(importPath string) (reached string) {
	for component := range strings.SplitSeq(importPath, "/") {
		if names := t.List(reached).folders; !slices.Contains(names, component) {
			if at := slices.IndexFunc(names, func(name string) bool { return looksTheSame(name, component) }); at >= 0 {
				component = names[at]
			} else if component, _ = diag.Suggest(component, names); component == "" {
				return ""
			}
		}
		reached = path.Join(reached, component)
	}
	return reached
}

func looksTheSame(a, b string) bool { return norm.NFC.String(a) == norm.NFC.String(b) }

// Correction returns the help for a path that was written in place of the nearest that exists.
func Correction(written, nearest string) string {
	if looksTheSame(written, nearest) {
		return fmt.Sprintf("the accents are encoded differently, as after a copy from macOS: the folder is %+q, and this is %+q", nearest, written)
	}
	return "did you mean `" + nearest + "`?"
}

// all returns the paths of the root and the folders below it. It follows no link, and of the
// hidden folders enters only the root's `.sec`.
func (t *Tree) all() []string {
	paths := []string{""}
	for i := 0; i < len(paths); i++ {
		listed := t.List(paths[i])
		for _, name := range listed.folders {
			_, isLink := slices.BinarySearch(listed.links, name)
			if below := path.Join(paths[i], name); !isLink && (name[0] != '.' || below == Folder) {
				paths = append(paths, below)
			}
		}
	}
	return paths
}

// Modules returns the import paths of the folders that hold source, in order. It leaves out what
// is in a folder named `testdata`.
func (t *Tree) Modules() []string {
	paths := slices.DeleteFunc(t.all(), func(importPath string) bool {
		return len(t.List(importPath).Sources) == 0 || HoldsNoSource(importPath) || strings.Contains("/"+importPath+"/", "/testdata/")
	})
	slices.Sort(paths)
	return paths
}

// CheckLayout applies the rules for the project's folders, which tree lists, and for the sources
// of its targets. The problems are those that the manifest was read with.
func (m *Manifest) CheckLayout(tree *Tree, problems *config.Problems) {
	CheckFolders(tree, problems)
	for _, target := range m.Targets {
		target.checkSource(tree)
	}
}

// CheckFolders applies the rules that hold for the folders of any project.
func CheckFolders(tree *Tree, problems *config.Problems) {
	for _, importPath := range tree.all() {
		listed, folder := tree.List(importPath), filepath.Join(tree.Root, importPath)
		if importPath != "" && slices.Contains(listed.folders, Folder) && exists(Path(folder)) {
			problems.Errorf(diag.ProjectLayout, config.Place{}, "a project has one manifest, but there is another in `%s`", Path(folder)).
				Helpf("move that project out of this one, or make it a target here")
		}
		if len(listed.Sources) == 0 || !HoldsNoSource(importPath) {
			continue
		}
		file := filepath.Join(folder, listed.Sources[0])
		if IsWithin(importPath, OutputFolder) || IsWithin(importPath, Folder) {
			first, _, _ := strings.Cut(importPath, "/")
			problems.Errorf(diag.ProjectLayout, config.Place{}, "the folder `%s` holds no source, but there is `%s`", first, file)
		} else {
			problems.Errorf(diag.ProjectLayout, config.Place{}, "no source lies directly in `%s`, but there is `%s`", path.Base(importPath), file).
				Helpf("move it into a folder of its own below `%s`", folder)
		}
	}
}

func (t *Target) checkSource(tree *Tree) {
	if t.Source != "" && (!tree.hasFolder(t.Source) || errors.Is(tree.List(t.Source).Err, fs.ErrNotExist)) {
		problem := t.source.Errorf("`%s` is %s, but the project has no such folder", t.source.Path(), t.source.Shown())
		if nearest := tree.Nearest(t.Source); nearest != "" && nearest != t.Source {
			problem.Helpf("%s", Correction(t.Source, nearest))
		} else if path.Ext(t.Source) == SourceExtension {
			problem.Helpf("name the folder of the file: \"%s\"", path.Dir(t.Source))
		}
	} else if listed := tree.List(t.Source); listed.Err == nil && !listed.HasProduction() && (t.Kind != Test || !listed.HasTests()) {
		t.source.Errorf("`%s` is %s, but that folder holds no `.sec` file", t.source.Path(), t.source.Shown())
	}
}
