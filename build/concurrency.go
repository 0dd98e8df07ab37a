package build

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/check"
	"github.com/secc-lang/secc/parse"
	"github.com/secc-lang/secc/platform"
)

// schedulerPath is the part of the core that only concurrent programs load.
const schedulerPath = "core/concurrency"

// mentions is what a file says of concurrency.
type mentions struct {
	platform.Uses          // by its keywords
	named, types  []string // the scheduler's names that it uses, and those that it declares as types of its own
}

// findMentions reads tokens, as the bodies of an unchanged file are never parsed.
func findMentions(text string) (found mentions) {
	stems := []string{"spawn", "select", "cancel", "Channel", "Mutex", "Task", "Thread", "Context", "Sender", "Receiver", "CpuSet", "Message", "Function"}
	if !slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) }) {
		return found
	}
	for word := range parse.Words(text) {
		switch {
		case word.Text == "Function":
			found.PanicFunctions = true
		case word.Before == ".":
		case word.Text == "spawn" && word.After == "thread":
			found.Threads = true
		case word.Text == "spawn":
			found.Tasks = true
		case word.Text == "select" || word.Text == "cancel":
			found.Concurrency = true
		case word.After == ":" || !check.IsSchedulerName(word.Text):
		case word.Before == "type" || word.Before == "enum" || word.Before == "interface":
			found.types = append(found.types, word.Text)
		case !slices.Contains(found.named, word.Text):
			found.named = append(found.named, word.Text)
		}
	}
	return found
}

// addUses adds what a module asks of the scheduler.
func (m *module) addUses(uses *platform.Uses) {
	var own []string
	for _, file := range m.outlines {
		own = append(own, file.mentions.types...)
	}
	for _, file := range m.outlines {
		found := file.mentions
		uses.Tasks, uses.Threads = uses.Tasks || found.Tasks, uses.Threads || found.Threads
		uses.PanicFunctions = uses.PanicFunctions || found.PanicFunctions
		uses.Concurrency = uses.Concurrency || found.Concurrency || found.Tasks || found.Threads ||
			slices.ContainsFunc(found.named, func(name string) bool { return !slices.Contains(own, name) })
	}
}

// addScheduler makes the scheduler a part of the core, if the program asks for it.
func (l *loader) addScheduler(core *module) error {
	var uses platform.Uses
	for _, m := range l.found {
		m.addUses(&uses)
	}
	uses.Tasks = uses.Tasks && l.plan.Require(platform.Tasks) == nil
	uses.Threads = uses.Threads && l.plan.Require(platform.Threads) == nil
	uses.PanicFunctions = uses.PanicFunctions && (uses.Tasks || uses.Threads)
	if l.plan = l.plan.Using(uses); !uses.Concurrency {
		return nil
	}
	part := &module{Module: core.Module}
	part.Files = nil
	l.addLibrary(part, schedulerPath)
	err := l.outline([]*module{part})
	core.sources, core.trees = append(core.sources, part.sources...), append(core.trees, part.trees...)
	core.Files, core.outlines = append(core.Files, part.Files...), append(core.outlines, part.outlines...)
	return err
}
