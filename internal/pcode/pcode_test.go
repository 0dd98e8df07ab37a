package pcode

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

const heading = Header + "\nRUNTIME_BLOCK\nENGINE NUMERIC\nENGINE HEAP\nHOST_CALL exit\nEND\nFILE 0 \"a.sec\" PROGRAM\n"

// entry makes a file of one function. Commas part its lines, the first of which is line 10.
func entry(body string) string {
	return heading + "FUNCTION \"secc_start\" 0 0\nSSTD_ENTER 1\n" + strings.ReplaceAll(body, ", ", "\n") + "\nEND\n"
}

const exits = ", HOST_CALL exit, UNREACHABLE"

// outcomes pairs files with a part of what comes of them.
var outcomes = [][2]string{
	{entry("PUSH 6, PUSH 7, NUMERIC MUL I32" + exits), "status 42"},
	{entry("PUSH -1, SWITCH I32 1  4294967295 2, LABEL 1, UNREACHABLE, LABEL 2, PUSH 3" + exits), "status 3"},
	{entry("LOC 0 3 9, PUSH 8, HEAP_ALLOC, KEEP_LOCAL 0, PUSH 8, HEAP_FREE, LOC 0 5 1, LOAD_LOCAL 0, HEAP_LOAD I8 0" + exits),
		"status 101: panic: invalid memory access: use after free at a.sec:5:1\n  the heap block has 8 bytes, and is from `secc_start` at a.sec:3:9\n"},
	{entry("PUSH 8, HEAP_ALLOC, HEAP_LOAD I16 7" + exits), "out-of-bounds access of 2 bytes from offset 7"},
	{entry("SLOT 4, PUSH_SLOT 0, HEAP_LOAD I8 -1" + exits), "the local has 4 bytes"},
	{entry("PUSH 8, HEAP_ALLOC, KEEP_LOCAL 0, PUSH 8, HEAP_FREE, LOAD_LOCAL 0, PUSH 8, HEAP_FREE, UNREACHABLE"), "double free"},
	{entry("PUSH 0, CALL_INDIRECT 0 0, UNREACHABLE"), "status 101: panic: invalid memory access\n"},
	{entry("CALL \"secc_start\", UNREACHABLE"), "status 101: panic: stack overflow\n"},
	{entry("PUSH 2000000000, HEAP_ALLOC" + exits), "status 0"},
	{entry("PUSH 1, PUSH 0, NUMERIC DIV_S I64" + exits), "line 12: a division by zero"},
	{entry("LABEL 1, JUMP 1"), "line 11: the program has used up its steps"},
	{entry("SSTD_LEAVE"), "line 10: the first function of a task has returned"},

	{"", "line 1: this is not P-code"},
	{"SECC_PCODE 2", `line 1: the file has version "2"`},
	{heading, "to start at"},
	{strings.TrimSuffix(entry("UNREACHABLE"), "END\n"), "ends before an END"},
	{entry("DROP, UNREACHABLE"), "line 10: DROP takes 1 values, but the stack holds 0"},
	{entry("PUSH 1"), "line 10: PUSH leads past the end"},
	{entry("LABEL 1, PUSH 1, JUMP 1"), "line 12: JUMP leaves 1 values on the stack, where another path has 0"},
	{entry("JUMP 7"), "line 10: a label of this jump"},
	{entry("LOAD_LOCAL 1" + exits), "line 10: expected a number from 0 to 0"},
	{entry("CALL \"absent\", UNREACHABLE"), `line 10: "absent" is not defined`},
	{entry("HOST_CALL write"), "line 10: the RUNTIME_BLOCK does not list"},
	{entry("PUSH 0, APPLY 1 0, UNREACHABLE"), "line 11: APPLY needs the engine CLOSURES"},
	{entry("PUSH 1, NEG I32"), "line 11: arithmetic opcodes, and no others"},
	{heading + "DATA \"d\" 4 CONSTANT \"\"\nADDRESS 0 \"d\" 0", "line 9: expected a number"},
}

func outcomeOf(text string) string {
	program, err := Read(text)
	if err != nil {
		return err.Error()
	}
	var errors strings.Builder
	status, err := program.Run(Options{Errors: &errors, Isolated: true, MaxBytes: 1 << 20, MaxSteps: 100_000})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("status %d: %s", status, &errors)
}

func TestOutcomes(t *testing.T) {
	for _, c := range outcomes {
		if got := outcomeOf(c[0]); !strings.Contains(got, c[1]) {
			t.Errorf("got %q, want %q, from\n%s", got, c[1], c[0])
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range outcomes {
		f.Add(c[0])
	}
	for op := range opcodeCount {
		f.Add(everyKindOfRecord(op))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := outcomeOf(text); !strings.HasPrefix(got, "line ") && !strings.HasPrefix(got, "status ") {
			t.Errorf("neither an error with its line nor a status: %s", got)
		}
	})
}

// everyKindOfRecord makes a file in which an opcode has all that it can need.
func everyKindOfRecord(op opcode) string {
	text := descriptions[op].name
	if op.isNumeric() {
		text = NumericTag + " " + text
	}
	for _, kind := range descriptions[op].operands {
		text += " " + map[rune]string{'t': "I32", 'n': "0", 'c': "1", 'l': "0", 's': "0", 'j': "1", 'y': `"d"`, 'f': `"secc_fault"`, 'h': "switch", 'w': "2 1"}[kind]
	}
	requirements := "ENGINE CLOSURES\nENGINE TASKS\n"
	for _, call := range hostCalls {
		requirements += "HOST_CALL " + call.name + "\n"
	}
	return strings.Replace(entry(`SLOT 16, PUSH 5, HOST_CALL prepare_task, PUSH_SLOT 0, PUSH_SYMBOL "d", PUSH 5, `+text+", JUMP 2, LABEL 1, UNREACHABLE, LABEL 2, UNREACHABLE"),
		"ENGINE HEAP\n", "ENGINE HEAP\n"+requirements, 1) + `DATA "d" 16 WRITABLE "text"` + "\nADDRESS 8 \"secc_fault\" 0\n" +
		"FUNCTION \"secc_fault\" 1 0\nSSTD_ENTER 1\nSSTD_LEAVE\nEND\nFUNCTION \"secc.panic\" 4 0\nSSTD_ENTER 4\nSSTD_LEAVE\nEND\n" +
		"FUNCTION \"secc_run_task\" 0 0\nSSTD_ENTER 0\nPUSH 0\nHOST_CALL exit\nUNREACHABLE\nEND\n"
}

func TestTheManualHasEachOpcode(t *testing.T) {
	manual, err := os.ReadFile("../../docs/pcode.md")
	if err != nil {
		t.Fatal(err)
	}
	count := func(n int) string { return strings.Replace(strconv.Itoa(n), "-1", "n", 1) }
	for _, d := range descriptions {
		found := false
		for row := range strings.Lines(string(manual)) {
			cells := strings.Split(strings.ReplaceAll(row, " ", ""), "|")[1:]
			found = found || len(cells) > 3 && strings.Contains(cells[0], "`"+d.name+"`") &&
				cells[2] == count(d.pops)+"→"+count(d.pushes) && cells[3] == strconv.FormatInt(d.cost, 10)
		}
		if !found {
			t.Errorf("no row gives %s its stack effect and its cost", d.name)
		}
	}
}
