package build

import (
	"path/filepath"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/seclib"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
)

// Emit is a kind of output.
type Emit uint8

// The kinds of output.
const (
	Executable    Emit = iota
	Object             // one relocatable object with all that the program needs
	Assembly           // a listing of the generated code
	IR                 // the optimised IR, in the text form that Compile also reads
	StaticLibrary      // an archive of the exported functions with all that they need, for C programs
	Map                // the address and origin of every section and symbol of the executable
	Library            // a .seclib, which is also what Executable gives for a target of kind `library`
	Binary             // the bytes of firmware, as they lie in the device's code memory
	IntelHex           // the same with their addresses, as text
	Evidence           // what has been proved of each access under the target's access plan, as JSON
	CSource            // the C file of the back end `c`
)

// IsText reports whether the output is for people to read.
func (e Emit) IsText() bool { return e == Assembly || e == IR || e == Map }

func (e Emit) isFlat() bool { return e == Binary || e == IntelHex }

// isLinked reports whether the output is made from a whole program's image.
func (e Emit) isLinked() bool { return e == Executable || e == Map || e.isFlat() }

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
		return disk.Shown(filepath.Join(at.root, manifest.OutputFolder, r.Target, r.Variant, r.plan.Profile().Name, name))
	case disk.Same(name, r.options.Path) && disk.IsFolder(name):
		return filepath.Join(name, name)
	}
	return name
}

func (r *Result) programName() string {
	if at := r.options.place; at.isProduct {
		return at.target.Artifact
	}
	name := disk.Absolute(r.options.Path)
	if !disk.IsFolder(name) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	if _, base := filepath.Split(name); strings.Trim(base, ".") != "" {
		return base
	}
	return entryName
}

// checkOutputKind refuses an output that the platform cannot have.
func (s *session) checkOutputKind() {
	switch emit := s.options.Emit; {
	case s.isInstrumented() && (emit == StaticLibrary || filepath.Ext(s.options.Path) == irExtension):
		s.diagnostics.Platformf(diag.UnsupportedCombination, source.Span{}, "only a Sec program can be instrumented, as it writes its counters when it exits").
			Helpf("pass `--instrument none`")
	case s.plan.IsPortable():
		s.checkPortableOutput()
	case emit == CSource:
		s.diagnostics.Platformf(diag.UnsupportedCombination, source.Span{}, "only the back end `c` writes C").Helpf("add `--backend c`")
	case emit.isFlat() && !s.plan.IsFirmware():
		s.diagnostics.Platformf(diag.UnsupportedCombination, source.Span{}, "`bin` and `hex` are the contents of a device's flash, but the platform is `%s`", s.plan.Name()).
			Helpf("select a device with `--device`")
	case emit.isLinked() && s.plan.IsFirmware() && s.plan.Device() == nil:
		s.diagnostics.Platformf(diag.InvalidConfiguration, source.Span{}, "an image for `%s` needs a device, whose memories say where it goes", s.plan.Name()).
			Helpf("select one with `--device`, or build a library with `--emit staticlib`")
	}
}

// checkPortableOutput refuses the kinds of output that only the native back end makes.
func (s *session) checkPortableOutput() {
	if filepath.Ext(s.options.Path) == irExtension {
		s.diagnostics.Platformf(diag.MissingBackendSupport, source.Span{}, "only the native back end builds a `%s` file", irExtension)
	}
	if emit := s.options.Emit; emit != Executable && emit != IR && (emit != CSource || s.plan.Profile().Backend != platform.CBackend) {
		s.diagnostics.Platformf(diag.MissingBackendSupport, source.Span{}, "the back end `%s` cannot make this kind of output", s.plan.Profile().Backend).
			Helpf("leave out `--emit`, or use `--backend native`")
	}
}
