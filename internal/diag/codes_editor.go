package diag

// The hints that only the language server gives.
const (
	InactiveCode ID = "B5700"
	UnusedImport ID = "B5701"
)

func editorDefinitions() []Definition {
	return []Definition{
		{InactiveCode, "editor.inactive-code", Information, "The active variant leaves this code out. Only an editor shows this."},
		{UnusedImport, "editor.unused-import", Information, "The file does not use this import. Only an editor shows this."},
	}
}
