package diag

// The diagnostics for files that are read after a build.
const (
	InvalidProfile ID = "B5600"
	InvalidPCode   ID = "B5601"
)

func profileDefinitions() []Definition {
	return []Definition{
		{InvalidProfile, "profile.invalid", Error, "The file is not a whole profile of an instrumented program."},
		{InvalidPCode, "pcode.invalid", Error, "A P-code file is malformed."},
	}
}
