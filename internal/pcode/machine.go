package pcode

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/secc-lang/secc/internal/entrypoint"
)

// Options are the surroundings of a run.
type Options struct {
	Arguments, Environment []string
	Input                  io.Reader
	Output, Errors         io.Writer
	Directory              string // the working directory; empty for secc's own
	Isolated               bool   // the program gets no files, and never sleeps
	MaxBytes               int64  // of objects and stacks together; 0 means 4 GiB
	MaxSteps               int64  // 0 means any number
}

const (
	// PanicStatus is the exit status after a panic, and after a misuse of memory.
	PanicStatus = 101

	defaultBytes = 4 << 30
	// stackBytes is several times a native stack, as a frame has a word for each local.
	stackBytes = 128 << 20
	frameBytes = 48
)

// frame is a call in progress.
type frame struct {
	function  *function
	next      int // the index of an instruction
	base      int // where its locals start among the values; its operands follow them
	firstSlot int // where its own start among the task's
	bytes     int64
}

// task is the state of an SECD machine: the stack and the environment in values, the control in frame, and the dump.
type task struct {
	frame
	values []uint64
	dump   []frame
	slots  []uint64 // the objects of all frames
	used   int64    // by all frames
}

type machine struct {
	*task
	memory
	host
	program *Program
	tasks   map[uint64]*task // those that wait, by their handles
	handle  uint64           // of the one that runs
	counts  [opcodeCount]int64
	steps   int64 // that are left

	hasFaulted bool
}

// exit and malformed unwind to the machine's loop, as a violation does.
type (
	exit      int
	malformed string
	overflow  struct{}
)

// Run runs a program to its end. An error is a fault of the file that only running could show.
func (p *Program) Run(options Options) (status int, err *Error) {
	m := &machine{task: &task{}, program: p, host: newHost(options), tasks: map[uint64]*task{}, steps: cmp.Or(options.MaxSteps, 1<<63-1)}
	m.objects, m.room = make([]object, 1), cmp.Or(options.MaxBytes, defaultBytes)
	defer m.closeFiles()
	if !m.placeData() {
		return 0, &Error{1, "the program's data does not fit in the machine's memory"}
	}
	entry, arguments := p.start, []uint64(nil)
	for {
		switch stop := m.runFrom(entry, arguments).(type) {
		case exit:
			m.appendOpcodeCounts()
			return int(stop), nil
		case malformed:
			return 0, &Error{int(m.current().line), string(stop)}
		case violation:
			arguments = []uint64{0}
			if stop.what != "" || p.fault == nil || m.hasFaulted {
				m.report(stop)
				return PanicStatus, nil
			}
		case overflow:
			arguments = []uint64{1}
			if p.fault == nil || m.hasFaulted {
				m.complain("panic: stack overflow\n")
				return PanicStatus, nil
			}
		}
		// The program reports these two itself, as native code does.
		m.discard(m.task)
		m.task, m.hasFaulted, entry = &task{}, true, p.fault
	}
}

// stop is why the machine's loop has ended.
type stop interface{ stops() }

func (exit) stops()      {}
func (malformed) stops() {}
func (violation) stops() {}
func (overflow) stops()  {}

func (m *machine) runFrom(entry *function, arguments []uint64) (why stop) {
	defer func() {
		cause := recover()
		why, _ = cause.(stop)
		if why == nil {
			panic(cause)
		}
	}()
	m.values, m.frame = arguments, frame{function: entry}
	for {
		m.step()
	}
}

func (m *machine) placeData() bool {
	for _, d := range m.program.data {
		kind := constantObject
		if d.isWritable {
			kind = staticObject
		}
		pointer := m.allocate(uint64(d.size), kind, d.name, location{})
		if pointer == 0 {
			return false
		}
		o := &m.objects[numberOf(pointer)]
		o.generation = 0 // as the reader has taken it to be
		copy(o.bytes, d.bytes)
		for _, a := range d.addresses {
			binary.LittleEndian.PutUint64(o.bytes[a.offset:], uint64(a.value))
		}
	}
	return true
}

func (m *machine) current() *instruction { return &m.function.code[max(m.next-1, 0)] }

func (m *machine) push(value uint64) { m.values = append(m.values, value) }

func (m *machine) pop() uint64 {
	value := m.values[len(m.values)-1]
	m.values = m.values[:len(m.values)-1]
	return value
}

// call starts a fresh frame that holds only the arguments.
func (m *machine) call(callee *function) {
	m.dump = append(m.dump, m.frame)
	m.frame = frame{function: callee, base: len(m.values) - callee.params, firstSlot: len(m.slots)}
}

func (m *machine) callThrough(pointer uint64, params, results int64) {
	callee := m.program.functionAt(pointer)
	if callee == nil || int64(callee.params) != params || int64(callee.results) != results {
		panic(violation{})
	}
	m.call(callee)
}

func (m *machine) enter() {
	f := m.function
	m.growFrame(frameBytes + 8*int64(f.locals+f.depth))
	m.values = append(m.values, make([]uint64, f.locals-f.params)...)
	for _, size := range f.slots {
		m.addSlot(uint64(size))
	}
}

func (m *machine) growFrame(bytes int64) {
	if m.used+bytes > stackBytes || bytes > m.room {
		panic(overflow{})
	}
	m.frame.bytes, m.used, m.room = m.frame.bytes+bytes, m.used+bytes, m.room-bytes
}

func (m *machine) addSlot(size uint64) uint64 {
	m.growFrame(int64(min(size, largestObject)) + objectOverhead)
	pointer := m.allocate(size, stackObject, m.function.name, location{})
	if pointer == 0 {
		panic(overflow{})
	}
	m.slots = append(m.slots, pointer)
	return pointer
}

// leave restores the caller from the dump, and pushes the results.
func (m *machine) leave() {
	if len(m.dump) == 0 {
		panic(malformed("the first function of a task has returned"))
	}
	for _, pointer := range m.slots[m.firstSlot:] {
		m.release(pointer)
	}
	m.slots, m.used, m.room = m.slots[:m.firstSlot], m.used-m.frame.bytes, m.room+m.frame.bytes
	m.values = append(m.values[:m.base], m.values[len(m.values)-m.function.results:]...)
	m.frame, m.dump = m.dump[len(m.dump)-1], m.dump[:len(m.dump)-1]
}

func (m *machine) discard(t *task) {
	for _, pointer := range t.slots {
		m.release(pointer)
	}
	m.room += t.used
}

// usersPlace returns the innermost place in the program's own code, and the function that it has called there.
func (m *machine) usersPlace() (at location, callee string) {
	const deepest = 32
	callee = m.function.name
	for depth, f := 0, m.frame; ; depth++ {
		at = f.function.code[max(f.next-1, 0)].at
		if at.line != 0 && !m.program.files[at.file].isLibrary {
			return at, callee
		}
		if depth == len(m.dump) || depth == deepest {
			return m.current().at, m.function.name
		}
		callee, f = f.function.name, m.dump[len(m.dump)-1-depth]
	}
}

func (m *machine) allocateBlock(size uint64) uint64 {
	site, owner := m.usersPlace()
	return m.allocate(size, heapObject, owner, site)
}

func (m *machine) describe(at location) string {
	if at.line == 0 {
		return ""
	}
	return fmt.Sprintf(" at %s:%d:%d", m.program.files[at.file].name, at.line, at.column)
}

func (m *machine) report(v violation) {
	at, _ := m.usersPlace()
	text := strings.TrimSuffix("panic: invalid memory access: "+v.what, ": ") + m.describe(at) + "\n"
	if o := v.object; o != nil {
		text += fmt.Sprintf("  the %s has %d bytes, and is from `%s`%s\n", kindNames[o.kind], o.size, o.owner, m.describe(o.site))
	}
	m.complain(text)
}

// switchTo suspends the running task, whose handle it stores.
func (m *machine) switchTo(saved, handle uint64) {
	m.store(saved, 64, m.handle)
	if handle == m.handle {
		return
	}
	next := m.tasks[handle]
	if next == nil {
		panic(malformed("there is no such task to switch to"))
	}
	delete(m.tasks, handle)
	m.tasks[m.handle], m.task, m.handle = m.task, next, handle
}

func (m *machine) prepareTask(handle uint64) {
	if m.program.task == nil || !m.program.engines[TaskEngine] || m.room < objectOverhead {
		panic(malformed(fmt.Sprintf("a task needs the engine %s, the function %q, and memory", TaskEngine, entrypoint.Task)))
	}
	m.forgetTask(handle)
	m.tasks[handle], m.room = &task{frame: frame{function: m.program.task}, used: objectOverhead}, m.room-objectOverhead
}

func (m *machine) forgetTask(handle uint64) {
	if ended := m.tasks[handle]; ended != nil {
		m.discard(ended)
		delete(m.tasks, handle)
	}
}

// fail calls the program's own report of a panic. The site is the last operands of the instruction.
func (m *machine) fail(in *instruction) {
	count := len(descriptions[in.op].operands)
	for _, operand := range in.operands[count-len(panicSite) : count] {
		m.push(uint64(operand))
	}
	m.call(m.program.panic)
}
