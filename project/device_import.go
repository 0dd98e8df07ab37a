package project

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/svd"
	"github.com/secc-lang/secc/platform"
)

// ImportOptions say which CMSIS-SVD file to import, and give what it lacks.
type ImportOptions struct {
	File string // may be compressed with gzip
	// Folder is where the device file and the folder of modules go. By default it is the root of the
	// project around the current folder, or else that folder. A project's root gets the device file in `.sec/devices`.
	Folder     string
	Name, CPU  string // by default the file's
	Flash, RAM string // each BASE:SIZE
	Like       string // a device, or a device file, that gives the CPU, the memories, the console and the emulator
	Force      bool   // replace files that have been edited
}

// DeviceImport is what ImportDevice wrote. With errors, it holds only the diagnostics.
type DeviceImport struct {
	Diagnostics Diagnostics
	Device      string // its name
	DeviceFile  string
	Folder      string   // of the modules
	Kept        []string // edited files that stay, as the import has nothing new for them
	Root        string   // of the project, or where one would have to be for the import paths to hold
	IsInProject bool     // the device file is among those of a project
	HasConsole  bool

	Peripherals, Registers, Interrupts int

	// ExampleModule is the import path of one module, and ExampleRegister a binding in it, or both are "".
	ExampleModule, ExampleRegister string
}

// ImportDevice writes a device file and modules of register types for a CMSIS-SVD file: all of
// them, or none. The result is never nil.
func ImportDevice(options ImportOptions) *DeviceImport {
	i := &importer{ImportOptions: options, result: &DeviceImport{}}
	if i.run(); i.problems.Failed() {
		*i.result = DeviceImport{Diagnostics: i.result.Diagnostics}
	}
	i.result.Diagnostics = i.result.Diagnostics.Merge(i.problems.Report())
	return i.result
}

type importer struct {
	ImportOptions
	result   *DeviceImport
	problems config.Problems
}

func (i *importer) run() {
	root, isInProject := manifest.Find(cmp.Or(i.Folder, "."))
	folder := disk.Shown(cmp.Or(i.Folder, root, "."))
	imported := i.read(root)
	if imported == nil {
		return
	}
	deviceFolder, prefix := folder, ""
	if isInProject && disk.Same(folder, root) {
		deviceFolder = filepath.Join(folder, manifest.DeviceFolder)
	} else if isInProject {
		prefix = disk.PathFrom(root, folder)
	}
	r := i.result
	*r = DeviceImport{
		Device: imported.Name, DeviceFile: filepath.Join(deviceFolder, imported.Name+".toml"), Folder: filepath.Join(folder, imported.Module),
		Root: disk.Shown(cmp.Or(root, folder)), IsInProject: deviceFolder != folder, HasConsole: imported.HasConsole,
		Peripherals: imported.Peripherals, Registers: imported.Registers, Interrupts: imported.Interrupts,
	}
	if example := imported.Example; example.Module != "" {
		r.ExampleModule, r.ExampleRegister = filepath.ToSlash(filepath.Join(prefix, imported.Module, example.Module)), example.Binding
	}
	if !i.validate(imported) {
		return
	}
	files := generation{problems: &i.problems, force: i.Force}
	for _, file := range imported.Files {
		files.add(filepath.Join(r.Folder, file.Path), "//", file.Text)
	}
	files.add(r.DeviceFile, "#", imported.DeviceFile)
	if files.sweep(r.Folder); !i.problems.Failed() {
		files.commit()
	}
	r.Kept = files.kept
}

// read returns nil if the flags or the file have errors. The root is that of the project, or "".
func (i *importer) read(root string) *svd.Result {
	options := svd.Options{Name: strings.ToLower(i.Name), CPU: i.CPU, Flash: i.memory("--flash", i.Flash), RAM: i.memory("--ram", i.RAM)}
	if i.Like != "" {
		request := platform.Request{Device: i.Like}
		if root != "" {
			if project := manifest.Read(disk.Shown(root), &config.Problems{}); project != nil {
				request.Project = project.Platform
			}
		}
		plan, err := platform.Resolve(request)
		if refusal, ok := errors.AsType[*platform.Error](err); ok {
			i.result.Diagnostics = refusal.Report()
			return nil
		}
		options.Like = plan.Device()
	}
	file, err := os.Open(i.File)
	if err == nil {
		defer func() { _ = file.Close() }() // it is only read
		if disk.IsFolder(i.File) {
			err = errors.New("it is a folder")
		}
	}
	if err != nil {
		i.problems.Errorf(diag.InvalidSVD, config.Place{}, "cannot read `%s`: %s", i.File, disk.Reason(err))
	}
	if i.problems.Failed() {
		return nil
	}
	return svd.Import(i.File, file, options, &i.problems)
}

// memory reads BASE:SIZE, whose parts are written as in a device file.
func (i *importer) memory(flag, written string) svd.Memory {
	if written == "" {
		return svd.Memory{}
	}
	base, size, _ := strings.Cut(written, ":")
	var problems config.Problems
	start, hasBase := config.ParseSetting(flag, "base="+base, &problems).Get("base").Unsigned()
	length, hasSize := config.ParseSetting(flag, "size="+size, &problems).Get("size").Size()
	const addresses, page = 1 << 32, 4096
	switch {
	case !hasBase || !hasSize || length == 0:
		problem := i.problems.Errorf(diag.SVDLacksFact, config.Place{}, "`%s %s` is not BASE:SIZE, such as `0x20000000:64K`", flag, written)
		if hasBase && size != "" && len(problems.List) > 0 {
			problem.Helpf("%s", problems.List[0].Message)
		}
	case start%page != 0 && !strings.ContainsAny(base, "xX"):
		// A data sheet's 20000000 is a decimal number too.
		i.problems.Errorf(diag.SVDLacksFact, config.Place{}, "the base in `%s %s` is decimal, and no multiple of %d", flag, written, page).
			Helpf("write it in hexadecimal, after `0x`")
	case start >= addresses || length > addresses-start:
		i.problems.Errorf(diag.SVDLacksFact, config.Place{}, "`%s %s` runs past the last address", flag, written)
	}
	return svd.Memory{Base: start, Size: length}
}

// validate reads the device file as a build will. Only the flags and the device's name can spoil it.
func (i *importer) validate(imported *svd.Result) bool {
	var problems config.Problems
	platform.ReadProject(config.Parse("", "", &problems), []platform.DeviceFile{{Name: i.result.DeviceFile, Text: imported.DeviceFile}})
	for _, problem := range problems.List {
		if problem.Severity == diag.Error {
			i.problems.Errorf(problem.ID, config.Place{}, "the device file would be invalid: %s", problem.Message).
				Helpf("`--name`, `--cpu`, `--flash`, `--ram` and `--like` decide what it says")
		}
	}
	return !problems.Failed()
}
