package diag

// The rules of projects. What is wrong with a key of the manifest has a platform category instead.
const (
	ProjectLayout  ID = "B5114"
	ManifestOddity ID = "B5115"
	UnknownTarget  ID = "B5116"
	BuildCounter   ID = "B5117"
	InvalidLibrary ID = "B5118"
	InitConflict   ID = "B5119"
	UntrackedFile  ID = "B5120"
)

func projectDefinitions() []Definition {
	return []Definition{
		{ProjectLayout, "project.invalid-layout", Error, "A project has one manifest, and no source in `bin` or `.sec`, or directly in `cmd` or `internal`."},
		{ManifestOddity, "project.manifest-oddity", Warning, "The configuration is valid, but is unlikely to do what was meant."},
		{UnknownTarget, "project.unknown-target", Error, "The project has no such target, or none that the command can use."},
		{BuildCounter, "project.build-counter", Error, "The build number cannot be advanced: it would overflow, it changed during the build, or it cannot be written."},
		{InvalidLibrary, "project.invalid-library", Error, "A `.seclib` is missing or damaged, or has a module that another has too."},
		{InitConflict, "project.init-conflict", Error, "`init` would have to replace or contradict what is there, so it changed nothing."},
		{UntrackedFile, "project.untracked-output", Warning, "An output could not be recorded, so `secc clean` will leave it alone."},
	}
}
