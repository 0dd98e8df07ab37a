package platform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// Optimization is what the optimiser aims for.
type Optimization uint8

// The aims of the `debug`, `release` and `size` profiles.
const (
	OptimizeNone Optimization = iota
	OptimizeSpeed
	OptimizeSize
)

var optimizationNames = []string{"none", "speed", "size"}

func (o Optimization) String() string { return optimizationNames[o] }

// BackendPasses is a set of the three passes that follow selection.
type BackendPasses uint8

// The back-end passes, in the order in which they always run.
const (
	RegisterAllocation BackendPasses = 1 << iota
	InstructionScheduling
	Peephole

	AllBackendPasses = RegisterAllocation | InstructionScheduling | Peephole
)

// passNames names the bits of BackendPasses, lowest first.
var passNames = []string{"register-allocation", "instruction-scheduling", "peephole"}

// Has reports whether pass is in the set.
func (s BackendPasses) Has(pass BackendPasses) bool { return s&pass != 0 }

// Names returns the names of the passes, in the order in which they run.
func (s BackendPasses) Names() []string {
	names := []string{}
	for bit, name := range passNames {
		if s&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Instrumentation says what a program counts about itself.
type Instrumentation string

// The kinds of instrumentation.
const (
	CountNothing Instrumentation = "none"
	CountCalls   Instrumentation = "calls" // entries of functions, and iterations of loops
	CountHeap    Instrumentation = "heap"
)

// Profile is a build profile.
type Profile struct {
	Name          string
	Optimization  Optimization
	Debug         bool   // emit line tables and call-frame information
	FullDebug     bool   // describe variables too
	CompressDebug bool   // with zstd, in an executable
	SourceRoot    string // the folder that debug information names; empty for none
	Strip         bool   // leave symbols and debug information out of an executable
	LTO           bool   // inline across modules
	Instrument    Instrumentation
	Backend       Backend
	BackendPasses BackendPasses
}

var optionKeys = []string{
	"optimization", "debug", "strip", "lto", "instrument", "backend_optimizations", "backend",
	"warnings", "diagnostics", "bounds_checks", "overflow_checks",
}

// options are the compiler options that one level sets.
type options struct {
	optimization, debug, instrument, backend setting[string]
	strip, lto                               setting[bool]
	passes                                   setting[BackendPasses]
}

func (o *options) read(table *config.Value, level precedence) {
	choice := func(into *setting[string], key string, choices ...string) {
		if value, ok := table.Get(key).Choice(choices...); ok {
			*into = setting[string]{value, origin{level: level, at: table.Get(key).KeyAt}}
		}
	}
	boolean := func(into *setting[bool], key string) {
		if value, ok := table.Get(key).Bool(); ok {
			*into = setting[bool]{value, origin{level: level, at: table.Get(key).KeyAt}}
		}
	}
	choice(&o.optimization, "optimization", optimizationNames...)
	choice(&o.debug, "debug", "none", "line", "full")
	choice(&o.instrument, "instrument", "none", "calls", "heap")
	choice(&o.backend, "backend", "native", "c", "pcode", "jvm", "mlir", "llvm")
	if o.backend.value == "mlir" || o.backend.value == "llvm" {
		o.backend.value = string(NativeBackend)
	}
	boolean(&o.strip, "strip")
	boolean(&o.lto, "lto")
	if passes := table.Get("backend_optimizations"); passes != nil {
		o.passes = setting[BackendPasses]{readPasses(passes), origin{level: level, at: passes.KeyAt}}
	}
	table.Get("warnings").Choice("default")
	table.Get("diagnostics").Choice("default")
	for _, key := range []string{"bounds_checks", "overflow_checks"} {
		if checks, ok := table.Get(key).Bool(); ok && !checks {
			table.Get(key).Errorf("`%s` cannot be false: every check is proved away or executed, in every profile", key)
		}
	}
}

func readPasses(v *config.Value) (passes BackendPasses) {
	if v.Kind() == config.String {
		return parsePasses(text(v), v.At, v.Problems())
	}
	if v.Kind() != config.Array {
		v.Expected(`"all", "none" or an array of pass names`)
		return 0
	}
	for _, item := range v.Items() {
		if name, ok := item.Choice(passNames...); ok {
			passes |= 1 << slices.Index(passNames, name)
		}
	}
	return passes
}

func parsePasses(list string, at config.Place, problems *config.Problems) (passes BackendPasses) {
	switch list {
	case "all":
		return AllBackendPasses
	case "none":
		return 0
	}
	for name := range strings.SplitSeq(list, ",") {
		bit := slices.Index(passNames, strings.TrimSpace(name))
		if bit >= 0 {
			passes |= 1 << bit
			continue
		}
		problem := problems.Errorf(diag.InvalidConfiguration, at, "unknown back-end optimisation `%s`; the choices are %s", name, join(passNames))
		if nearest, found := diag.Suggest(name, passNames); found {
			problem.Helpf("did you mean `%s`?", nearest)
		} else {
			problem.Helpf("`all` and `none` stand alone")
		}
	}
	return passes
}

func (o *options) override(higher options) {
	o.optimization.override(higher.optimization)
	o.debug.override(higher.debug)
	o.instrument.override(higher.instrument)
	o.backend.override(higher.backend)
	o.strip.override(higher.strip)
	o.lto.override(higher.lto)
	o.passes.override(higher.passes)
}

const defaultBuildProfile = "debug"

func (p *Project) buildProfileNames() []string {
	names := slices.Concat(builtIn().root.Get("profile").Keys(), sortedKeys(p.profiles))
	slices.Sort(names)
	return slices.Compact(names)
}

// resolveOptions merges the built-in profile, `[build]`, the manifest's profile and the flags.
func (r *resolver) resolveOptions() {
	r.buildProfile = setting[string]{defaultBuildProfile, origin{level: familyLevel, why: "the default"}}
	r.buildProfile.override(r.project.defaultProfile)
	if r.request.Profile != "" {
		r.buildProfile = setting[string]{strings.ToLower(r.request.Profile), origin{level: commandLineLevel, at: config.Place{Flag: "--profile"}}}
	}
	base := r.root.Get("profile").Get(r.buildProfile.value)
	adjustments, isProjects := r.project.profiles[r.buildProfile.value]
	if base == nil {
		if base = r.root.Get("profile").Get(defaultBuildProfile); !isProjects {
			unknown(&r.problems, r.buildProfile.at, "build profile", r.buildProfile.value, r.project.buildProfileNames())
		}
	}
	r.options.read(base, familyLevel)
	r.options.override(r.project.options)
	r.options.override(adjustments)
	r.options.override(r.flagOptions)
}

// resolveProfile freezes the options.
func (r *resolver) resolveProfile() {
	o := r.options
	r.plan.profile = Profile{
		Name: r.buildProfile.value, Optimization: Optimization(slices.Index(optimizationNames, o.optimization.value)),
		Debug: o.debug.value != "none", FullDebug: o.debug.value == "full", Strip: o.strip.value, LTO: o.lto.value,
		Instrument: Instrumentation(o.instrument.value), Backend: Backend(o.backend.value), BackendPasses: o.passes.value,
		CompressDebug: r.request.CompressDebug, SourceRoot: r.request.SourceRoot,
	}
	r.record("build_profile", r.buildProfile, overridable)
	r.record("optimization", o.optimization, overridable)
	r.record("debug", o.debug, overridable)
	r.recordAs("strip", strconv.FormatBool(o.strip.value), o.strip.origin, overridable)
	r.recordAs("lto", strconv.FormatBool(o.lto.value), o.lto.origin, overridable)
	r.record("instrument", o.instrument, overridable)
	r.record("backend", o.backend, overridable)
	r.recordAs("backend_optimizations", orNone(o.passes.value.Names()), o.passes.origin, overridable)
}

func orNone[T ~string](names []T) string {
	if len(names) == 0 {
		return "none"
	}
	return join(names)
}

// CountsBytes reports whether the plan is for firmware that is to be as small as it can be.
func (p *Plan) CountsBytes() bool { return p.isFirmware && p.profile.Optimization == OptimizeSize }
