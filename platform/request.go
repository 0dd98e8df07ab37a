package platform

// Request is what a user asks for. The zero Request is a debug build for the host.
type Request struct {
	// Project is the manifest's part of the request; nil for a build without one.
	Project *Project
	// ProjectTarget and Variant are keys of the manifest. Either may be empty.
	ProjectTarget, Variant string

	// The rest is the command line. An empty field leaves the choice to the levels below it.

	Target        string   // a platform's name, an alias or a triple
	Device        string   // a device's name, or the path of a `.toml` file
	CPU           string   // a CPU of the platform's architecture, or "native"
	Features      string   // changes to the CPU's features, such as "+popcnt,-bmi2"
	ABI           string   // by default the widest that the features allow
	TuneCPU       string   // the CPU whose costs guide the code; by default CPU
	TargetProfile string   // "hosted", "rtos", "baremetal", or one that the project derives
	Settings      []string // each KEY=VALUE, such as "capabilities.heap=true"
	Parameters    []string // each NAME=VALUE

	Profile              string // the build profile: "debug", "release", "size", or one of the project's
	Backend              string // "native", "c", "pcode" or "jvm"
	BackendOptimizations string // "all", "none" or a comma-separated list
	Instrument           string // "none", "calls" or "heap"

	CompressDebug bool   // compress the debug sections of an executable
	SourceRoot    string // the folder that debug information names as that of the sources

	// Runs says that the output is to run here, so a host without a native back end gets `vm`.
	Runs bool
}
