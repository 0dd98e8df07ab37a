package platform

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/execution"
)

// scope holds what one table of the manifest, or the command line, sets. Reading it checks only
// the form of each value; whether names exist and agree is decided when a plan is resolved.
type scope struct {
	level precedence

	target, os, architecture, device setting[string]
	cpu, tuneCPU, abi                setting[string]
	features                         []featureChange
	toolchain                        []fact

	profile             setting[string]
	capabilities        map[Capability]setting[bool]
	limits              map[LimitName]limitSetting
	forbidden           map[execution.Context]setting[execution.Operations]
	panic, panicHandler setting[string]
	allocation          setting[allocationMode]
	provider, access    setting[string]
	parameters          []setting[Parameter]
}

type limitSetting struct {
	amount      setting[Limit]
	enforcement setting[Enforcement]
}

func newScope(level precedence) *scope {
	return &scope{
		level: level, capabilities: map[Capability]setting[bool]{},
		limits: map[LimitName]limitSetting{}, forbidden: map[execution.Context]setting[execution.Operations]{},
	}
}

func (s *scope) origin(v *config.Value) origin { return origin{level: s.level, at: v.KeyAt} }

// readName reads a name of the registry, whose letter case means nothing.
func (s *scope) readName(into *setting[string], v *config.Value) {
	if name, ok := v.Text(); ok {
		*into = setting[string]{strings.ToLower(strings.TrimSpace(name)), s.origin(v)}
	}
}

// readMachine reads the keys that only a variant has.
func (s *scope) readMachine(table *config.Value) {
	s.readName(&s.os, table.Get("os"))
	s.readName(&s.architecture, table.Get("arch"))
	s.readName(&s.device, table.Get("device"))
	s.readName(&s.cpu, table.Get("cpu"))
	s.readName(&s.tuneCPU, table.Get("tune_cpu"))
	s.readName(&s.abi, table.Get("abi"))
	for _, item := range table.Get("features").Items() {
		if written, ok := item.Text(); ok {
			s.addFeature(written, s.origin(item), table.Problems())
		}
	}
	s.readToolchain(table)
	table.Get("llvm_triple").Text()
}

func (s *scope) addFeature(written string, from origin, problems *config.Problems) {
	written = strings.ToLower(strings.TrimSpace(written))
	if written == "" || written[0] != '+' && written[0] != '-' {
		problems.Errorf(diag.InvalidConfiguration, from.at, "`%s` in the list of features starts with neither `+` nor `-`", written).
			Helpf("`+name` adds a feature, and `-name` removes one")
		return
	}
	s.features = append(s.features, featureChange{Feature(written[1:]), written[0] == '+', from})
}

func (s *scope) readToolchain(table *config.Value) {
	keep := func(v *config.Value, name, pattern, form string) {
		value, ok := v.Text()
		switch {
		case !ok:
		case pattern != "" && !regexp.MustCompile(pattern).MatchString(value):
			v.Expected(form)
		default:
			s.toolchain = append(s.toolchain, fact{name, value, s.origin(v), overridable})
		}
	}
	const comparator = `\s*(=|<|<=|>|>=)\s*\d+(\.\d+){0,2}([-+][0-9A-Za-z.+-]+)?\s*`
	keep(table.Get("toolchain"), "toolchain", "", "")
	keep(table.Get("c_runtime"), "c_runtime", "", "")
	keep(table.Get("c_runtime_version"), "c_runtime_version", `^\d+\.\d+(\.\d+)?$`, "MAJOR.MINOR or MAJOR.MINOR.PATCH")
	bindings := table.Get("c_bindings").Only("id", "version", "environment")
	keep(bindings.Require("id"), "c_bindings.id", "", "")
	keep(bindings.Get("version"), "c_bindings.version", "^"+comparator+"(,?"+comparator+")*$", `comparisons such as "=1.0.0" or ">=1.2, <2"`)
	keep(bindings.Get("environment"), "c_bindings.environment", "", "")
}

// readPolicies reads the keys that a target profile shares with variants and targets.
func (s *scope) readPolicies(table *config.Value) {
	for _, v := range known(table.Get("capabilities"), "capability", convert[string](switchedCapabilities())) {
		if enabled, ok := v.Bool(); ok {
			s.capabilities[Capability(v.Key)] = setting[bool]{enabled, s.origin(v)}
		}
	}
	s.readLimits(table.Get("limits"))
	for _, v := range known(table.Get("context"), "context", convert[string](execution.Contexts())) {
		if forbid := v.Only("forbid").Get("forbid"); forbid != nil {
			s.forbidden[execution.Context(v.Key)] = setting[execution.Operations]{readOperations(forbid), s.origin(forbid)}
		}
	}
	if strategy, ok := table.Get("panic").Choice(convert[string](panicStrategies)...); ok {
		s.panic = setting[string]{strategy, s.origin(table.Get("panic"))}
	}
	handler := table.Get("panic_handler")
	if name, ok := handler.Text(); ok {
		if dot := strings.LastIndexByte(name, '.'); dot < 1 || !config.IsIdentifier(name[dot+1:]) {
			handler.Expected(`a module and a function, such as "main.OnPanic" or "board/faults.OnPanic"`)
		}
		s.panicHandler = setting[string]{name, s.origin(handler)}
	}
}

// readOverrides reads the keys that variants, targets and targets' variants all have.
func (s *scope) readOverrides(table *config.Value) {
	s.readName(&s.profile, table.Get("profile"))
	s.readPolicies(table)
	if plan := table.Get("access"); plan.Kind() == config.String {
		s.access = setting[string]{text(plan), s.origin(plan)}
	}
	allocation := table.Get("allocation").Only("mode", "provider")
	if mode, ok := allocation.Get("mode").Choice(string(systemHeap), string(regionHeap), string(noHeap)); ok {
		s.allocation = setting[allocationMode]{allocationMode(mode), s.origin(allocation.Get("mode"))}
	}
	if provider, ok := allocation.Get("provider").Choice(systemHeap.provider(), regionHeap.provider()); ok {
		s.provider = setting[string]{provider, s.origin(allocation.Get("provider"))}
	}
	s.readParameters(table.Get("parameters"))
}

// settle turns the allocation mode into the `heap` capability, once all of the scope is read.
func (s *scope) settle(problems *config.Problems) {
	if !s.allocation.isSet() {
		return
	}
	mode := s.allocation.value
	if mode == noHeap && s.provider.isSet() {
		problems.Errorf(diag.InvalidConfiguration, s.provider.at, "the allocation mode `noalloc` takes no `provider`")
	}
	if heap := s.capabilities[Heap]; heap.isSet() && heap.value == (mode == noHeap) {
		problems.Errorf(diag.InvalidConfiguration, heap.at, "`capabilities.heap = %t` contradicts the allocation mode `%s`", heap.value, mode).
			NoteAt(s.allocation.at, "the mode is set %s", here(s.allocation.at))
	}
	s.capabilities[Heap] = setting[bool]{mode != noHeap, s.allocation.origin}
}

func (s *scope) readLimits(table *config.Value) {
	for _, v := range known(table, "limit", convert[string](limitNames())) {
		name, amount := LimitName(v.Key), v
		limit := s.limits[name]
		if v.Kind() == config.Table {
			amount = v.Only("value", "enforcement").Get("value")
			if enforcement, ok := v.Get("enforcement").Choice(string(Static), string(Runtime), string(Advisory)); ok {
				limit.enforcement = setting[Enforcement]{Enforcement(enforcement), s.origin(v.Get("enforcement"))}
			}
			if len(v.Entries()) == 0 {
				v.Require("value")
			}
		}
		if value, ok := readAmount(name, amount); ok {
			limit.amount = setting[Limit]{value, s.origin(v)}
		}
		s.limits[name] = limit
	}
}

func readAmount(name LimitName, v *config.Value) (Limit, bool) {
	if v.Kind() == config.String {
		if bound := Bound(text(v)); bound == Unlimited || bound == UnknownBound {
			return Limit{Bound: bound}, true
		}
	}
	if !name.isCount() {
		size, ok := v.Size()
		if ok && size == 0 && name.isStack() && name != InterruptStack {
			v.Expected("a size above 0")
		}
		return Limit{Bound: Known, Value: size}, ok
	}
	if v != nil && v.Kind() != config.Integer {
		v.Expected(`a count, "none" or "unknown"`)
		return Limit{}, false
	}
	count, ok := v.Int(0, math.MaxInt32)
	return Limit{Bound: Known, Value: uint64(count)}, ok
}

func readOperations(array *config.Value) (operations execution.Operations) {
	all := execution.AllOperations.Names()
	for _, item := range array.Items() {
		if name, ok := item.Choice(all...); ok {
			operations |= 1 << slices.Index(all, name)
		}
	}
	return operations
}

// known returns the entries of a table whose keys are among the choices, and reports the others.
func known(table *config.Value, what string, choices []string) (entries []*config.Value) {
	for _, v := range table.Entries() {
		if slices.Contains(choices, v.Key) {
			entries = append(entries, v)
		} else {
			unknown(v.Problems(), v.KeyAt, what, v.Key, choices)
		}
	}
	return entries
}

// here ends a note that may or may not have a position.
func here(at config.Place) string {
	if at.Flag != "" {
		return "by " + at.Flag
	}
	return "here"
}
