package build

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/cheader"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/state"
)

// intermediate is a step on the way to the output.
type intermediate struct {
	extension string
	data      []byte
}

// product is one of the files that Save writes.
type product struct {
	state.Output
	mode fs.FileMode
	// isOurs, if not nil, says which existing file may be replaced: people write files of this kind too.
	isOurs func(existing []byte) bool
}

func isGeneratedC(text []byte) bool {
	return len(text) == 0 || bytes.HasPrefix(text, []byte(codegen.CHeading))
}

// Save writes the output to a file, whole or not at all. It never replaces source. If it fails,
// it adds a diagnostic and returns false. A library's header goes beside it, with `.h` as its
// extension, and the intermediates with their own extensions added.
func (r *Result) Save(name string) bool {
	products := r.products(name)
	if slices.ContainsFunc(products[1:], func(beside product) bool { return isSameName(beside.Name, name) }) {
		r.failToWrite(name, errors.New("a file that goes beside the output has that name"))
		return false
	}
	for _, step := range []func(product) error{r.mayWrite, r.write} {
		for _, each := range products {
			if err := step(each); err != nil {
				r.failToWrite(each.Name, err)
				return false
			}
		}
	}
	r.File = name
	return true
}

// products lists the output, and then what goes beside it unless it goes to a device or a pipe.
func (r *Result) products(name string) (all []product) {
	add := func(name string, data []byte) *product {
		all = append(all, product{Output: state.Output{Name: name, Data: data}, mode: 0o666})
		return &all[len(all)-1]
	}
	switch output := add(name, r.Output); {
	case r.options.Emit == Executable:
		output.mode = 0o777
	case r.options.Emit == CSource && r.options.Output == "":
		output.isOurs = isGeneratedC
	}
	if disk.IsDevice(name) {
		return all
	}
	if len(r.Header) > 0 {
		add(strings.TrimSuffix(name, filepath.Ext(name))+".h", r.Header).isOurs = cheader.IsGenerated
	}
	if r.keepsEvidence() {
		add(filepath.Join(filepath.Dir(name), evidenceName), r.evidence)
	}
	for _, step := range r.intermediates {
		if kept := add(name+step.extension, step.data); step.extension == cExtension {
			kept.isOurs = isGeneratedC
		}
	}
	return all
}

// isSameName ignores case, as some file systems do.
func isSameName(a, b string) bool {
	return strings.EqualFold(filepath.Clean(followed(a)), filepath.Clean(followed(b)))
}

// followed returns the file that a link leads to, which is then replaced in place of the link.
func followed(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return name
}

// mayWrite refuses to replace anything that is not an output.
func (r *Result) mayWrite(p product) error {
	project := r.options.place.project
	switch {
	case p.Data == nil:
		return errors.New("nothing was built")
	case disk.IsFolder(p.Name):
		return errors.New("it is a folder")
	case r.isInput(p.Name):
		return errors.New("it is an input of this build")
	case disk.IsDevice(p.Name):
	case strings.EqualFold(filepath.Ext(followed(p.Name)), sourceExtension):
		return errors.New("names that end in `.sec` are for source")
	case project != nil && disk.Same(p.Name, manifest.Path(project.Root)), isManifest(p.Name):
		return errors.New("it is the project's manifest")
	case p.isOurs != nil && disk.IsFile(p.Name):
		if existing, err := os.ReadFile(p.Name); err != nil || !p.isOurs(existing) {
			return errors.New("it is not a file that secc wrote")
		}
	}
	return nil
}

// isManifest finds that of any project, as a command that only reads a file opens none.
func isManifest(name string) bool {
	return disk.Same(name, manifest.Path(filepath.Dir(filepath.Dir(disk.Absolute(followed(name))))))
}

// isInput also counts the files that the target lists, which not every kind of output reads.
func (r *Result) isInput(name string) bool {
	if target := r.options.place.target; target != nil {
		for _, input := range target.Inputs(r.Variant) {
			if disk.Same(input.Path, name) {
				return true
			}
		}
	}
	return slices.ContainsFunc(r.inputs, func(input string) bool { return disk.Same(input, name) })
}

func (r *Result) write(p product) error {
	if disk.IsDevice(p.Name) {
		return disk.Send(p.Name, p.Data)
	}
	err := disk.Replace(followed(p.Name), p.mode, p.Data)
	if err == nil {
		r.written = append(r.written, p.Output)
	}
	return err
}

func (r *Result) failToWrite(name string, err error) {
	r.fail(&diag.Diagnostic{ID: diag.UnwritableOutput, Message: fmt.Sprintf("cannot write `%s`: %s", name, disk.Reason(err)),
		Help: []string{"choose another file with `-o`"}})
}
