package diag

// The rules of files and modules.
const (
	UnreadableSource  ID = "B5100"
	UnwritableOutput  ID = "B5101"
	InvalidImportPath ID = "B5102"
	UnknownModule     ID = "B5103"
	ForbiddenImport   ID = "B5104"
	ImportCycle       ID = "B5106"
	WrongModuleName   ID = "B5107"
	ModuleHidden      ID = "B5108"
	LinkFailure       ID = "B5109"
	InvalidIR         ID = "B5110"
	CannotRun         ID = "B5111"
	NothingExported   ID = "B5112"
	InvalidObject     ID = "B5113"
)

func buildDefinitions() []Definition {
	return []Definition{
		{UnreadableSource, "build.unreadable-source", Error, "A path names no `.sec` file or folder of them that can be read."},
		{UnwritableOutput, "build.unwritable-output", Error, "The output cannot be written there, or would replace a source file."},
		{InvalidImportPath, "modules.invalid-import-path", Error, "An import path is names joined by `/`, none of them empty, `.` or `..`."},
		{UnknownModule, "modules.unknown", Error, "Neither the library nor the project has a module with this path for this platform."},
		{ForbiddenImport, "modules.forbidden-import", Error, "The module is an entry module, the importer itself, or internal to another part of the tree."},
		{ImportCycle, "modules.import-cycle", Error, "Modules cannot import each other, directly or through others."},
		{WrongModuleName, "modules.wrong-name", Error, "The files of a module all declare the name of its folder, or `main` in a program's entry module."},
		{ModuleHidden, "modules.hidden-by-library", Warning, "A folder has the path of a library module, which is imported in its place."},
		{LinkFailure, "build.link-failure", Error, "A symbol that the program needs is defined nowhere or twice, or the objects do not fit together."},
		{InvalidIR, "build.invalid-ir", Error, "A `.ssa` file is not well-formed IR for the platform."},
		{CannotRun, "build.cannot-run", Error, "The program was built, but the system would not start it."},
		{NothingExported, "build.nothing-exported", Error, "A library without `@export` functions would be empty."},
		{InvalidObject, "build.invalid-object", Error, "A file is not an ELF file or archive that secc can read, or is damaged."},
	}
}
