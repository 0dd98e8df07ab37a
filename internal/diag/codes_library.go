package diag

// The rules that the library's functions set for literal arguments.
const (
	BadNumberFormat ID = "S5400"
	BadFormatString ID = "S5401"
)

func libraryDefinitions() []Definition {
	return []Definition{
		{BadNumberFormat, "library.bad-number-format", Error, "The literal format of a number's `ToString` is one letter that suits the type, and an optional count up to 99."},
		{BadFormatString, "library.bad-format-string", Warning, "A literal format string does not fit its values, so the `fmt` call will fail."},
	}
}
