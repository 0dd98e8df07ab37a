package diag

// The diagnostics of a program that is valid Sec, but beyond what secc takes on.
const (
	ProgramTooLarge ID = "S5800"
	OutputTooLarge  ID = "B5800"
	OutOfMemory     ID = "B5801"
)

func limitDefinitions() []Definition {
	return []Definition{
		{ProgramTooLarge, "limits.program-too-large", Error, "The program asks for more instances, constant text or elements, or a longer chain of declarations, than secc checks."},
		{OutputTooLarge, "limits.output-too-large", Error, "A function's variables, or the program's statics, take more memory than its code can address."},
		{OutOfMemory, "limits.out-of-memory", Error, "The build needs more memory than the machine, the container or the limits of the process allow."},
	}
}
