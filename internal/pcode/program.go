package pcode

// panicFunction is called when a check fails.
const panicFunction = "secc.panic"

// Program is a file that has been verified.
type Program struct {
	files     []sourceFile
	data      []datum
	functions []*function
	engines   map[string]bool

	start, fault, task, panic *function // all but the first may be nil
}

type sourceFile struct {
	name      string
	isLibrary bool
}

type location struct{ file, line, column int32 }

type datum struct {
	name       string
	size       int64
	isWritable bool
	bytes      string
	addresses  []address
}

type address struct{ offset, value int64 }

type function struct {
	name            string
	params, results int
	locals, depth   int // depth is the most values that its operand stack holds
	slots           []int64
	code            []instruction
	switches        []map[uint64]int
	line            int
}

type instruction struct {
	operands [5]int64
	at       location // its line is 0 if there is none
	line     int32    // in the P-code file
	op       opcode
}
