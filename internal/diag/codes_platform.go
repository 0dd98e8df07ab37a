package diag

import (
	"strings"

	"github.com/secc-lang/secc/internal/source"
)

// The rules of the platform model, one for each category.
const (
	UnknownPlatformName           ID = "B5001"
	InvalidConfiguration          ID = "B5002"
	UnsupportedCombination        ID = "B5003"
	MissingBackendSupport         ID = "B5004"
	MissingToolchain              ID = "B5005"
	CapabilityDisabled            ID = "B5006"
	CapabilityMissing             ID = "B5007"
	MissingPlatformImplementation ID = "B5008"
	RegistryDefinition            ID = "B5009"
	ResourceBoundExceeded         ID = "B5010"
	ProofUnavailable              ID = "B5011"
	ContextPolicy                 ID = "B5012"
)

// The warnings, which have no category.
const (
	UnknownSelectorValue ID = "B5050"
	UnprovedLimit        ID = "B5051"
)

const platformFamily = "platform."

func platformDefinitions() []Definition {
	return []Definition{
		{UnknownPlatformName, "platform.unknown-definition", Error, "No platform, CPU, feature, device or profile has this name."},
		{InvalidConfiguration, "platform.invalid-configuration", Error, "A manifest, device file or flag has a key or a value that it does not take."},
		{UnsupportedCombination, "platform.unsupported-combination", Error, "Settings that are each valid do not go together."},
		{MissingBackendSupport, "platform.missing-backend-support", Error, "The platform can do this, but secc cannot generate code for it."},
		{MissingToolchain, "platform.missing-toolchain", Error, "An outside program that the command needs, such as an emulator, is not installed."},
		{CapabilityDisabled, "platform.capability-disabled", Error, "The program uses a capability that the platform has, but the target profile leaves off."},
		{CapabilityMissing, "platform.capability-missing", Error, "The program or the configuration asks for a capability that the platform is not known to have."},
		{MissingPlatformImplementation, "platform.missing-platform-implementation", Error, "The library has no sources that do this on the platform."},
		{RegistryDefinition, "platform.registry-definition", Error, "A device or profile is defined twice or in terms of itself, or its parts contradict each other."},
		{ResourceBoundExceeded, "platform.resource-bound-exceeded", Error, "The program needs more of a resource than its limit allows."},
		{ProofUnavailable, "platform.proof-unavailable", Error, "A limit must be proved at build time, but the program's need has no known bound."},
		{ContextPolicy, "platform.context-policy", Error, "Code does something that the target profile forbids in the context that runs it."},
		{UnknownSelectorValue, "selection.unknown-value", Warning, "`@target` names a CPU, device or board that is not known, so it never matches."},
		{UnprovedLimit, "limits.unproved", Warning, "The build has not shown that the program keeps within a limit."},
	}
}

// Category returns the category of a platform diagnostic, and "" for any other.
func (id ID) Category() string {
	definition, _ := Lookup(id)
	if category, found := strings.CutPrefix(definition.Name, platformFamily); found {
		return category
	}
	return ""
}

// Categorize gives a platform diagnostic its category, with which its message then starts.
func (d *Diagnostic) Categorize() *Diagnostic {
	if d.Category = d.ID.Category(); d.Category != "" {
		d.Message = d.Category + ": " + d.Message
	}
	return d
}

// Platformf records a platform error. The message must not start with the category.
func (l *List) Platformf(id ID, span source.Span, format string, args ...any) *Diagnostic {
	return l.Errorf(id, span, format, args...).Categorize()
}
