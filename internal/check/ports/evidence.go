package ports

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// evidenceFormat changes when a reader of an earlier file could misread a later one.
const evidenceFormat = 1

// The schema is described in docs/device-access.md.
type (
	document struct {
		Format     int               `json:"format"`
		Device     string            `json:"device"`
		Plan       string            `json:"plan"`
		Sites      []siteRecord      `json:"sites"`
		Predicates []predicateRecord `json:"predicates"`
		Premises   []premise         `json:"premises"`
		Trusted    []trustedCode     `json:"trusted"`
	}
	siteRecord struct {
		Position   string              `json:"position"`
		Function   string              `json:"function"`
		Operation  hardware.Permission `json:"operation"`
		Address    string              `json:"address"`
		Width      int                 `json:"width"`
		Region     string              `json:"region"`
		Register   string              `json:"register"`
		Mapping    string              `json:"mapping"`
		Grant      string              `json:"grant"`
		Checks     []string            `json:"checks"`
		Predicates []string            `json:"predicates"`
	}
	predicateRecord struct {
		Name         string            `json:"name"`
		State        hardware.State    `json:"state"`
		Condition    string            `json:"condition"`
		Source       string            `json:"source"`
		Position     string            `json:"position"`
		Dependencies map[string]string `json:"dependencies"`
		Reason       string            `json:"reason,omitempty"`
	}
	premise struct {
		About  string `json:"about"`
		Claim  string `json:"claim"`
		Source string `json:"source"`
	}
	trustedCode struct {
		Kind     string `json:"kind"`
		Position string `json:"position,omitempty"`
		About    string `json:"about,omitempty"`
		Address  string `json:"address,omitempty"`
		Size     uint64 `json:"size,omitempty"`

		at source.Position
	}
)

func comparePositions(a, b source.Position) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

func spell(at source.Position) string { return fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column) }

func hexadecimal(address uint64) string { return fmt.Sprintf("%#x", address) }

func (p *prover) evidence(plan *hardware.Plan, sites []site, reached map[*function]bool) []byte {
	d := document{
		Format: evidenceFormat, Device: p.Plan.Device().Name, Plan: plan.Name,
		Sites: p.siteRecords(sites), Predicates: []predicateRecord{}, Premises: premisesOf(plan, sites),
		Trusted: append(p.trustedCode(reached), trustedRuntime(p.Plan)...),
	}
	for _, name := range slices.Sorted(maps.Keys(p.predicates)) {
		of := p.predicates[name]
		d.Predicates = append(d.Predicates, predicateRecord{name, of.State, of.Condition, of.Source, spell(p.Files.Position(of.Span.Start)), of.Dependencies, of.Reason})
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(d); err != nil {
		panic(fmt.Sprintf("the evidence is not plain data: %v", err))
	}
	return text.Bytes()
}

// siteRecords also numbers the accesses. The order depends only on the program, and not on what a cache has spared.
func (p *prover) siteRecords(sites []site) []siteRecord {
	slices.SortStableFunc(sites, func(a, b site) int {
		return cmp.Or(
			comparePositions(p.Files.Position(a.access.Span.Start), p.Files.Position(b.access.Span.Start)), cmp.Compare(a.function.Func.Symbol, b.function.Func.Symbol),
			cmp.Compare(a.access.Kind, b.access.Kind), cmp.Compare(a.port.Address, b.port.Address),
			cmp.Compare(a.port.Granted.Grant.Name, b.port.Granted.Grant.Name), cmp.Compare(a.port.Granted.Path(), b.port.Granted.Path()))
	})
	records := []siteRecord{}
	for _, s := range sites {
		granted := s.port.Granted
		checks := []string{"containment", "alignment", "width", "permission", "value-range", "byte-order", "mapping"}
		if s.operation() == hardware.Read {
			checks = slices.DeleteFunc(checks, func(name string) bool { return name == "value-range" })
		}
		if len(granted.Grant.Requires) > 0 {
			checks = append(checks, "predicates")
		}
		records = append(records, siteRecord{
			Position: spell(p.Files.Position(s.access.Span.Start)), Function: s.function.Func.Symbol, Operation: s.operation(),
			Address: hexadecimal(s.port.Address), Width: s.port.Width, Region: granted.Region.Name, Register: granted.Path(),
			Mapping: granted.Grant.Mapping.Name, Grant: granted.Grant.Name, Checks: checks, Predicates: append([]string{}, granted.Grant.Requires...),
		})
		s.access.Site = cmp.Or(s.access.Site, int32(len(records)))
	}
	return records
}

// premisesOf lists what the proofs of some sites take on trust.
func premisesOf(plan *hardware.Plan, sites []site) []premise {
	premises := []premise{}
	for _, s := range sites {
		register, region, mapping := s.port.Granted, s.port.Granted.Region, &s.port.Granted.Grant.Mapping
		premises = append(premises,
			premise{"mapping " + mapping.Name, mapping.Establishment, mapping.Source},
			premise{"region " + region.Name, fmt.Sprintf("%#x bytes at %#x in %s, granularity %d, %s-endian, %s ordering",
				region.Size, region.Base, region.Space, region.Granularity, region.ByteOrder, region.Ordering), plan.Source},
			premise{"register " + register.Path(), fmt.Sprintf("%d bits at offset %#x of %s, %s", register.Width, register.Offset, region.Name, register.Permission), plan.Source})
	}
	slices.SortFunc(premises, func(a, b premise) int { return cmp.Compare(a.About, b.About) })
	return slices.Compact(premises)
}

// trustedCode lists what the program's own code does outside the proof.
func (p *prover) trustedCode(reached map[*function]bool) []trustedCode {
	trusted := []trustedCode{}
	for f := range reached { // in any order, as the list is sorted
		if f.Func.Library || f.Func.Kind == typed.Initializer {
			continue
		}
		for statement := range mir.Reachable(f.Blocks) {
			if kind, about, span := trustIn(statement); kind != "" {
				at := p.Files.Position(span.Start)
				trusted = append(trusted, trustedCode{Kind: kind, Position: spell(at), About: about, at: at})
			}
		}
	}
	slices.SortFunc(trusted, func(a, b trustedCode) int {
		return cmp.Or(comparePositions(a.at, b.at), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.About, b.About))
	})
	return slices.Compact(trusted)
}

// trustIn returns the kind of trusted code that a statement is, or "".
func trustIn(statement mir.Statement) (kind, about string, span source.Span) {
	switch s := statement.(type) {
	case *mir.Asm:
		return "inline-assembly", "", s.Span
	case *mir.Assign:
		call, _ := s.Value.(*mir.Call)
		switch {
		case call == nil:
		case call.Func.Extern:
			return "foreign-code", call.Func.Name, s.Span
		case call.Func.Library && followsPointer(call.Func):
			return "raw-pointer", call.Func.Name, s.Span
		}
	}
	return "", "", source.Span{}
}

// followsPointer reports whether a library function is given a raw pointer, and does more than compute with it.
func followsPointer(fn *typed.Func) bool {
	isArithmetic := slices.ContainsFunc([]string{".Offset", ".AddBytes", ".Difference"}, func(name string) bool { return strings.HasSuffix(fn.Name, name) })
	return !isArithmetic && slices.ContainsFunc(fn.Params, func(param *typed.Local) bool { return param.Type.Is(types.RawPointer) })
}

// trustedRuntime lists the hardware that the run time may drive by itself.
func trustedRuntime(plan *platform.Plan) []trustedCode {
	const unitBytes, clintBytes, plicBytes, systemControl = 0x100, 0x1_0000, 0x40_0000, 0xE000_E000
	trusted, device := []trustedCode{{Kind: "run-time", About: "start-up and the library"}}, plan.Device()
	if !plan.IsFirmware() {
		return trusted
	}
	add := func(about string, unit *platform.Unit, size uint64) {
		if unit != nil && unit.Base != 0 {
			trusted = append(trusted, trustedCode{Kind: "run-time", About: about, Address: hexadecimal(unit.Base), Size: size})
		}
	}
	add("console", device.Console, unitBytes)
	if device.PriorityBits != 0 {
		add("interrupt controller, system timer and memory protection", &platform.Unit{Base: systemControl}, 0x1000)
	}
	add("interrupt controller", device.PLIC, plicBytes)
	add("system timer", device.CLINT, clintBytes)
	add("termination", &device.Termination, 4)
	return trusted
}
