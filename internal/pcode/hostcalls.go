package pcode

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// hostCall is a service of the machine. The library's layer `vm` declares the same ones.
type hostCall struct {
	name            string
	params, results int
	run             func(m *machine, a [4]uint64) int64
}

var hostCalls = []hostCall{
	{"exit", 1, 0, func(_ *machine, a [4]uint64) int64 { panic(exit(a[0] & 0xFF)) }},
	{"read", 3, 1, func(m *machine, a [4]uint64) int64 { return m.read(a[0], m.bytes(a[1], a[2], true)) }},
	{"write", 3, 1, func(m *machine, a [4]uint64) int64 { return m.write(a[0], m.bytes(a[1], a[2], false)) }},
	{"open", 2, 1, func(m *machine, a [4]uint64) int64 { return m.open(m.path(a[0]), a[1]) }},
	{"close", 1, 1, func(m *machine, a [4]uint64) int64 { return m.close(a[0]) }},
	{"sync", 1, 1, func(m *machine, a [4]uint64) int64 { return outcome(0, m.files[a[0]].Sync()) }},
	{"seek", 3, 1, func(m *machine, a [4]uint64) int64 { return outcome(m.files[a[0]].Seek(int64(a[1]), int(a[2]&3))) }},
	{"truncate", 2, 1, func(m *machine, a [4]uint64) int64 { return outcome(0, m.files[a[0]].Truncate(int64(a[1]))) }},
	{"access", 2, 1, func(m *machine, a [4]uint64) int64 { return outcome(0, access(m.path(a[0]), a[1])) }},
	{"make_directory", 1, 1, func(m *machine, a [4]uint64) int64 { return outcome(0, os.Mkdir(m.path(a[0]), 0o777)) }},
	{"remove", 2, 1, func(m *machine, a [4]uint64) int64 { return outcome(0, remove(m.path(a[0]), a[1]&1 != 0)) }},
	{"rename", 2, 1, func(m *machine, a [4]uint64) int64 { return outcome(0, rename(m.path(a[0]), m.path(a[1]))) }},
	{"next_entry", 3, 1, func(m *machine, a [4]uint64) int64 { return m.nextEntry(a[0], m.bytes(a[1], a[2], true)) }},
	{"working_directory", 2, 1, func(m *machine, a [4]uint64) int64 { return m.workingDirectory(m.bytes(a[0], a[1], true)) }},
	{"change_directory", 1, 1, func(m *machine, a [4]uint64) int64 { return outcome(0, m.changeDirectory(m.path(a[0]))) }},
	{"process_id", 0, 1, func(*machine, [4]uint64) int64 { return int64(os.Getpid()) }},
	{"random", 2, 1, func(m *machine, a [4]uint64) int64 {
		count, err := rand.Read(m.bytes(a[0], a[1], true))
		return outcome(int64(count), err)
	}},
	{"clock", 1, 1, func(m *machine, a [4]uint64) int64 {
		if a[0]&1 != 0 {
			return time.Now().UnixNano()
		}
		return int64(time.Since(m.started)) + 1
	}},
	{"sleep", 1, 0, func(m *machine, a [4]uint64) int64 {
		if !m.Isolated {
			time.Sleep(time.Duration(a[0]))
		}
		return 0
	}},
	{"word", 4, 1, func(m *machine, a [4]uint64) int64 {
		words := [2][]string{m.Arguments, m.Environment}[a[0]&1]
		if a[1] >= uint64(len(words)) {
			return 0
		}
		putText(m.bytes(a[2], a[3], true), words[a[1]])
		return int64(len(words[a[1]])) + 1
	}},
	{"map", 1, 1, func(m *machine, a [4]uint64) int64 { return int64(m.allocateBlock(a[0])) }},
	{"unmap", 2, 0, func(m *machine, a [4]uint64) int64 { m.free(a[0], a[1]); return 0 }},
	{"prepare_task", 1, 1, func(m *machine, a [4]uint64) int64 { m.prepareTask(a[0]); return int64(a[0]) }},
	{"switch", 2, 0, func(m *machine, a [4]uint64) int64 { m.switchTo(a[0], a[1]); return 0 }},
	{"forget_task", 1, 0, func(m *machine, a [4]uint64) int64 { m.forgetTask(a[0]); return 0 }},
}

func findHostCall(name string) int {
	return slices.IndexFunc(hostCalls, func(call hostCall) bool { return call.name == name })
}

// HasHostCall reports whether the machine offers one of this name.
func HasHostCall(name string) bool { return findHostCall(name) >= 0 }

func (m *machine) callHost(call *hostCall) {
	var arguments [4]uint64
	rest := len(m.values) - call.params
	copy(arguments[:], m.values[rest:])
	m.values = m.values[:rest]
	if result := call.run(m, arguments); call.results > 0 {
		m.push(uint64(result))
	}
}

func (m *machine) path(pointer uint64) string { return m.resolve(m.text(pointer)) }

// appendOpcodeCounts adds to the profile, which is the last file that an instrumented program writes.
func (m *machine) appendOpcodeCounts() {
	if !m.program.engines[ProfileEngine] {
		return
	}
	if info, err := os.Stat(m.lastCreated); err != nil || !info.Mode().IsRegular() {
		return
	}
	text, err := os.ReadFile(m.lastCreated)
	if err != nil || !strings.HasPrefix(string(text), "secc-profile ") {
		return
	}
	for op, count := range m.counts {
		if count > 0 {
			text = fmt.Appendf(text, "opcode %s %d %d\n", descriptions[op].name, count, count*descriptions[op].cost)
		}
	}
	if err := os.WriteFile(m.lastCreated, text, 0o666); err != nil {
		m.complain("cannot write the profile\n")
	}
}
