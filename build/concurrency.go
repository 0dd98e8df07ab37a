package build

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/check"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/platform"
)

// schedulerPath is the part of the core that only concurrent programs load.
const schedulerPath = "core/concurrency"

// mentions is what a file says of concurrency.
type mentions struct {
	execution.Uses          // by its keywords
	named, types   []string // the scheduler's names that it uses, and those that it declares as types of its own
}

// findMentions reads tokens, as the bodies of an unchanged file are never parsed.
func findMentions(text string) (found mentions) {
	stems := []string{"spawn", "select", "cancel", "Channel", "Mutex", "Task", "Thread", "Context", "Sender", "Receiver", "CpuSet", "Message"}
	if !slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) }) {
		return found
	}
	for word := range parse.Words(text) {
		switch {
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
func (m *module) addUses(uses *execution.Uses) {
	var own []string
	for _, file := range m.outlines {
		own = append(own, file.mentions.types...)
	}
	for _, file := range m.outlines {
		found := file.mentions
		uses.Tasks, uses.Threads = uses.Tasks || found.Tasks, uses.Threads || found.Threads
		uses.Concurrency = uses.Concurrency || found.Concurrency || found.Tasks || found.Threads ||
			slices.ContainsFunc(found.named, func(name string) bool { return !slices.Contains(own, name) })
	}
}

// partStems has texts of which a program must contain one to use a part. One in a comment only costs bytes.
var partStems = map[execution.Parts][]string{
	execution.ChannelPart: {"Channel"}, execution.ChannelOptionsPart: {"ChannelOptions"},
	execution.MutexPart: {"Mutex"}, execution.ContextPart: {"Context"},
	execution.ObserverPart: {"Observe"}, execution.DetachPart: {"detach"},
	execution.CallbackPart:  {"callback", "export"},
	execution.PanicInfoPart: {"Panic"}, execution.PanicFieldPart: {"ID", "File", "Line", "Column", "Function"},
	execution.PanicFunctionPart: {"Function"},
}

func (l *loader) schedulerParts() (parts execution.Parts) {
	for _, m := range l.found {
		if m.Library {
			continue
		}
		for _, file := range m.sources {
			for part, stems := range partStems {
				if parts&part == 0 && slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(file.Text, stem) }) {
					parts |= part
				}
			}
		}
	}
	return parts
}

// addScheduler makes the scheduler a part of the core, if the program asks for it.
func (l *loader) addScheduler(core *module) error {
	var uses execution.Uses
	for _, m := range l.found {
		m.addUses(&uses)
	}
	uses.Tasks = uses.Tasks && l.plan.Require(platform.Tasks) == nil
	uses.Threads = uses.Threads && l.plan.Require(platform.Threads) == nil
	if uses.Concurrency {
		uses.Parts = l.schedulerParts()
	}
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
