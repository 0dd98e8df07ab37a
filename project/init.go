package project

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/layers"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
)

// entryName is the name of the module in which a program starts.
const entryName = "main"

// InitKind is what Init makes.
type InitKind string

// The things that Init makes. The last four are targets.
const (
	InitProject  InitKind = ""
	InitModule   InitKind = "module"
	InitCommand  InitKind = InitKind(manifest.Command)
	InitLibrary  InitKind = InitKind(manifest.Library)
	InitFirmware InitKind = InitKind(manifest.Firmware)
	InitTest     InitKind = InitKind(manifest.Test)
)

// InitOptions say what to add to a project, or what project to start.
type InitOptions struct {
	Kind   InitKind
	Folder string // of the new project, or in an existing one; empty means the current folder
	Name   string // a module's import path or a target's key; a project's is by default its folder's

	Platform, Device string // what a target is for; by default the project's variants, or the host
	Profile          string // the project's default build profile
	Minimal          bool   // a new project's only source lies in its root
	DryRun           bool   // plan, but change nothing
}

// Change is one step of Init.
type Change struct {
	Path     string // from the current folder
	IsFolder bool
	Exists   bool // the file is there, and is extended

	text string
}

// Initialization is what Init did, or would do.
type Initialization struct {
	Diagnostics Diagnostics
	Root        string   // of the project
	Changes     []Change // none if there are errors
}

// Init starts a project, or extends the one around the folder. It only ever adds. It plans first,
// and changes nothing if the plan conflicts with what is there. The result is never nil.
func Init(options InitOptions) *Initialization {
	p := &planner{InitOptions: options, planned: map[string]bool{}}
	if p.plan(); !p.failed() && !options.DryRun {
		p.apply()
	}
	result := &Initialization{Diagnostics: p.report.Merge(p.problems.Report()), Root: p.tree.Root}
	if !p.failed() {
		result.Changes = p.changes
	}
	return result
}

// planner works out the changes of one Init.
type planner struct {
	InitOptions
	tree     manifest.Tree
	draft    draft
	changes  []Change
	planned  map[string]bool // the paths of the changes
	problems config.Problems
	report   Diagnostics
}

func (p *planner) failed() bool { return p.problems.Failed() || p.report.Failed() }

func (p *planner) conflict(format string, args ...any) *config.Problem {
	return p.problems.Errorf(diag.InitConflict, config.Place{}, format, args...)
}

func (p *planner) plan() {
	if !utf8.ValidString(p.Name) {
		p.conflict("the name %q is not UTF-8", p.Name)
		return
	}
	folder := cmp.Or(p.Folder, ".")
	root, exists := manifest.Find(folder)
	switch p.tree.Root = disk.Shown(cmp.Or(root, folder)); {
	case exists:
		if existing := manifest.Read(p.tree.Root, &p.problems); existing != nil {
			p.draft.text = existing.Text
		}
	case p.Kind != InitProject:
		p.conflict("this folder is in no project").Helpf("start one with `secc init`")
	default:
		p.startManifest()
		manifest.CheckFolders(&p.tree, &p.problems)
	}
	before := p.draft.text
	if p.failed() || !p.reread() {
		return
	}
	switch p.Kind {
	case InitProject:
		p.planProject(exists)
	case InitModule:
		p.planModule(strings.TrimSuffix(path.Clean(filepath.ToSlash(p.Name)), "/"))
	default:
		p.planTarget(manifest.Kind(p.Kind), p.Name, "")
	}
	if !p.failed() && (!exists || p.draft.text != before) && p.reread() {
		p.addFolder(filepath.Dir(manifest.Path(p.tree.Root)))
		p.changes = append(p.changes, Change{Path: manifest.Path(p.tree.Root), Exists: exists, text: p.draft.text})
		p.draft.original = before
	}
}

func (p *planner) planProject(exists bool) {
	project := p.draft.project
	if p.Name != "" && p.Name != project.Name {
		p.conflict("the project in `%s` is already named `%s`", p.tree.Root, project.Name)
		return
	}
	if p.Profile != "" && !p.setDefaultProfile() {
		return
	}
	key := manifest.KeyFor(project.Name, "app")
	switch named := project.Target(key); {
	case len(project.Targets) == 0:
	case p.Platform == "" && p.Device == "":
		return
	case named == nil && len(project.Targets) > 1:
		p.conflict("the project has several targets").Helpf("name the one that is for this platform, as in `secc init command NAME --target PLATFORM`")
		return
	default:
		named = cmp.Or(named, project.Targets[0])
		if p.isForFirmware() != (named.Kind == manifest.Firmware) && named.Kind.IsProgram() {
			p.conflict("the target `%s` is of kind `%s`, which does not suit that platform", named.Key, named.Kind).
				Helpf("add another with `secc init command NAME` or `secc init firmware NAME`")
			return
		}
		p.planTarget(named.Kind, named.Key, "")
		return
	}
	kind, entry := manifest.Command, "."
	if p.isForFirmware() {
		kind = manifest.Firmware
	}
	if key == manifest.InternalFolder {
		key = "app"
	}
	if !p.Minimal {
		entry = ""
		p.addFolder(filepath.Join(p.tree.Root, manifest.OutputFolder))
		p.addFolder(filepath.Join(p.tree.Root, manifest.InternalFolder))
	}
	p.draft.greets = !exists && (p.Platform == "" && p.Device == "" || p.Device != "" && p.hasConsole())
	p.planTarget(kind, key, entry)
}

// The first source of a module, with its name to be filled in.
const (
	programSource  = "module %s\n\nfn main() int {\n    return 0\n}\n"
	greetingSource = "module %s\n\nimport \"fmt\"\n\nfn main() int {\n    discard fmt.Println(\"Hello, world\")\n    return 0\n}\n"
	moduleSource   = "module %s\n"
	testSource     = "module %s\n\ntest \"it works\" {\n    testing.ExpectEqual(4, 2 + 2)\n}\n"
)

// planTarget adds a target and its entry module, which by default is in the usual place for its kind.
func (p *planner) planTarget(kind manifest.Kind, key, entry string) {
	if !manifest.IsKey(key) {
		p.conflict("the name of a target is a lower-case letter and then such letters, digits, `_` and `-`, but this is `%s`", key).
			Helpf("write `%s`", manifest.KeyFor(key, "app"))
		return
	}
	switch folder := strings.ReplaceAll(key, "-", "_"); {
	case entry != "":
	case kind.IsProgram():
		entry = path.Join(manifest.CommandFolder, key)
	case kind == manifest.Test:
		entry = path.Join(manifest.TestFolder, folder)
	default:
		entry = folder
	}
	if !p.declareTarget(kind, key, entry) {
		return
	}
	entry = p.draft.project.Target(key).Source
	switch hasSource := len(p.tree.List(entry).Sources) > 0; {
	case kind.IsProgram():
		template := programSource
		if p.draft.greets {
			template = greetingSource
		}
		if p.checkMembers(entry, entryName); !p.tree.List(entry).HasProduction() {
			p.addFile(path.Join(entry, entryName+manifest.SourceExtension), fmt.Sprintf(template, entryName))
		}
	case hasSource && (kind == manifest.Test || entry == ""):
	case kind == manifest.Test:
		name := cmp.Or(strings.TrimPrefix(path.Base(entry), "."), p.draft.project.RootModule())
		p.addFile(path.Join(entry, name+manifest.TestSuffix), fmt.Sprintf(testSource, name))
		p.checkModuleName(name)
	case hasSource:
		p.checkMembers(entry, path.Base(entry))
	default:
		p.planModule(entry)
	}
}

func (p *planner) planModule(importPath string) {
	name := path.Base(importPath)
	switch problem := manifest.PathProblem(importPath); {
	case problem != "":
		p.conflict("the path of a module cannot %s", problem).Helpf("give its path from the project's root, as in `shop/item`")
	case manifest.HoldsNoSource(importPath):
		p.conflict("the folder `%s` holds no source", importPath)
	case slices.Contains(layers.StandardModules(), importPath) || importPath == layers.Core || manifest.IsWithin(importPath, "platform"):
		p.conflict("`%s` is a path of the standard library, so a module there could not be imported", importPath)
	case name == entryName:
		p.conflict("`main` is the name of a program's entry module").Helpf("add a program with `secc init command NAME`")
	default:
		p.checkMembers(importPath, name)
		p.addFile(path.Join(importPath, name+manifest.SourceExtension), fmt.Sprintf(moduleSource, name))
		p.checkModuleName(name)
	}
}

func (p *planner) checkModuleName(name string) {
	var problems diag.List
	parse.File(new(source.FileSet).Add(name, fmt.Sprintf(moduleSource, name)), &problems)
	if !config.IsIdentifier(name) {
		p.conflict("a module is named after its folder, but `%s` is not an identifier", name)
	} else if problems.ErrorCount() > 0 || ast.IsReserved(name) || ast.IsMemberOfAll(name) {
		p.conflict("a module is named after its folder, but the name `%s` is reserved", name)
	}
}

// checkMembers makes sure that the files that a folder has already declare the module's name.
func (p *planner) checkMembers(importPath, name string) {
	for _, base := range p.tree.List(importPath).Sources {
		file := filepath.Join(p.tree.Root, importPath, base)
		var tree *ast.File
		if text, err := disk.Read(file, disk.MaxTextBytes); err == nil {
			tree = parse.File(new(source.FileSet).Add(base, string(text)), &diag.List{})
		}
		if tree == nil || tree.Module.Text != name {
			p.conflict("`%s` is in the way: it does not start with `module %s`", file, name)
		}
	}
}

// addFolder plans a folder and those above it, where they are missing.
func (p *planner) addFolder(name string) {
	var missing []Change
	for ; !p.planned[name] && !disk.IsFolder(name); name = filepath.Dir(name) {
		if _, err := os.Lstat(name); err == nil || name == filepath.Dir(name) {
			p.conflict("`%s` is in the way: it is not a folder", name)
			return
		}
		p.planned[name], missing = true, append(missing, Change{Path: name, IsFolder: true})
	}
	slices.Reverse(missing)
	p.changes = append(p.changes, missing...)
}

// addFile plans a file, by its path from the root, unless there is one.
func (p *planner) addFile(relative, text string) {
	name := filepath.Join(p.tree.Root, relative)
	if _, err := os.Lstat(name); err != nil {
		p.addFolder(filepath.Dir(name))
		p.changes = append(p.changes, Change{Path: name, text: text})
	} else if !disk.IsFile(name) {
		p.conflict("`%s` is in the way: it is not a file", name)
	}
}

// apply makes the changes, of which the manifest is the last, and takes them back if one fails.
func (p *planner) apply() {
	for done, change := range p.changes {
		err := p.perform(change)
		if err == nil {
			continue
		}
		p.problems.Errorf(diag.UnwritableOutput, config.Place{}, "cannot write `%s`: %s", change.Path, disk.Reason(err))
		for _, made := range slices.Backward(p.changes[:done]) {
			_ = os.Remove(made.Path) // a folder that someone else has filled meanwhile stays
		}
		return
	}
}

func (p *planner) perform(change Change) error {
	switch {
	case change.IsFolder:
		return os.Mkdir(change.Path, 0o777)
	case !change.Exists:
		return disk.Create(change.Path, 0o666, []byte(change.text))
	}
	if current, err := os.ReadFile(change.Path); err != nil || string(current) != p.draft.original {
		return cmp.Or(err, errors.New("it has changed meanwhile"))
	}
	return disk.Edit(change.Path, change.text)
}
