package platform

import "slices"

// Backend is a kind of generated code.
type Backend string

// The back ends.
const (
	NativeBackend Backend = "native"
	CBackend      Backend = "c"
	PCodeBackend  Backend = "pcode"
	JVMBackend    Backend = "jvm"
)

// Facility is a part of the language or the library that a back end may lack.
type Facility string

// The facilities that are not capabilities.
const (
	InlineAssembly Facility = "inline-assembly"
	ForeignCalls   Facility = "extern-c"
	ChildProcesses Facility = "process.Run"
)

// BackendTraits says what a back end makes, and what it cannot do.
type BackendTraits struct {
	Name     Backend `json:"name"`
	Standard string  `json:"standard"` // that the output conforms to
	Runtime  string  `json:"runtime"`
	Debug    string  `json:"debug"`
	Profiles string  `json:"profiles"`
	Closures string  `json:"closures"`
	Numerics string  `json:"numerics"`
	Heap     string  `json:"heap"`
	// Lacks holds facilities and the names of capabilities. Using one is `missing-backend-support`.
	Lacks []Facility `json:"lacks"`

	layers    []string // of the run time, after the platform's own
	extension string   // of an executable, if it is not the platform's
}

// Backends returns the traits of every back end.
func Backends() []BackendTraits {
	const counters = "counters in the program, written as it exits"
	const descriptor = "a descriptor and three words of captures"
	machine := []Facility{InlineAssembly, Facility(Interrupts), Facility(MMIO), Facility(Threads), ChildProcesses}
	tasks := []Facility{Facility(Tasks), Facility(Scheduler), Facility(Detach)}
	return []BackendTraits{
		{
			Name: NativeBackend, Standard: "ELF for amd64, arm64, Thumb-2 and RV32", Runtime: "Sec, making its own system calls or on bare metal",
			Debug: "DWARF 5", Profiles: counters, Closures: descriptor,
			Numerics: "machine instructions, and helpers for what the processor lacks", Heap: "size classes, or first fit in a region",
			Lacks: []Facility{},
		},
		{
			Name: CBackend, Standard: "ISO C99", Runtime: "Sec, over libc",
			Debug: "Sec names and #line directives", Profiles: counters, Closures: descriptor,
			Numerics: "fixed-width integers with explicit checks; IEEE 754 without contraction", Heap: "the native allocator",
			Lacks:  slices.Concat(machine, tasks),
			layers: []string{"host", "libc"},
		},
		{
			Name: PCodeBackend, Standard: "secc P-code 1", Runtime: "Sec, over the host calls of secc's virtual machine",
			Debug: "source-location records", Profiles: counters + ", and counts and costs of opcodes", Closures: "MAKE_CLOSURE, CAPTURE and APPLY",
			Numerics: "opcodes tagged NUMERIC", Heap: "checked: each object has its size, type, site and liveness",
			Lacks:  slices.Concat(machine, []Facility{ForeignCalls}),
			layers: []string{"host", "vm", "vm-pcode"}, extension: ".pcode",
		},
		{
			Name: JVMBackend, Standard: "a jar for Java 11 and later", Runtime: "Sec, over a generated support class",
			Debug: "LineNumberTable and SourceFile", Profiles: counters, Closures: descriptor,
			Numerics: "int, long, float and double", Heap: "the native allocator, in one linear buffer",
			Lacks:  slices.Concat(machine, []Facility{ForeignCalls}, tasks),
			layers: []string{"host", "vm", "vm-jvm"}, extension: ".jar",
		},
	}
}

// resolveBackend lets the platform choose the back end, if nobody else has.
func (r *resolver) resolveBackend() {
	p, backend := r.plan, &r.options.backend
	if !backend.isSet() {
		*backend = setting[string]{string(NativeBackend), r.byPlatform()}
		if p.IsVirtual() {
			backend.value = string(PCodeBackend)
		}
	}
	p.profile.Backend = Backend(backend.value)
	for _, traits := range Backends() {
		if traits.Name == p.profile.Backend {
			p.traits = traits
		}
	}
}

// Lacks reports whether the plan's back end cannot do something.
func (p *Plan) Lacks(facility Facility) bool { return slices.Contains(p.traits.Lacks, facility) }

// CompilerFlags returns what tells a GCC-compatible compiler the plan's architecture.
func (p *Plan) CompilerFlags() []string {
	return slices.Clone(builtIn().platforms[p.name].compilerFlags)
}

// IsPortable reports whether the plan's back end is another than the native one.
func (p *Plan) IsPortable() bool { return p.profile.Backend != NativeBackend }
