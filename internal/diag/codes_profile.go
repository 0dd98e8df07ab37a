package diag

// InvalidProfile is the diagnostic of `secc profile`.
const InvalidProfile ID = "B5600"

func profileDefinitions() []Definition {
	return []Definition{
		{InvalidProfile, "profile.invalid", Error, "The file is not a whole profile of an instrumented program."},
	}
}
