package project

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/platform"
)

const (
	hostVariant   = "host"
	defaultDevice = "mps2-an385" // for firmware of which nothing else is known: it runs in QEMU
)

// draft is the manifest as Init means to leave it. Its text is only ever inserted into.
type draft struct {
	original, text string
	devices        []platform.DeviceFile // that are about to be added
	greets         bool                  // the first program prints something

	// These are of the text when it was last read.
	project *manifest.Manifest
	tables  *config.Value
}

// insert adds lines at an offset, with the line ends that the file has.
func (d *draft) insert(offset int, lines string) {
	if strings.Contains(d.text, "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	d.text = d.text[:offset] + lines + d.text[offset:]
}

func (d *draft) addTable(header string, lines ...string) {
	if !strings.HasSuffix(d.text, "\n") {
		d.insert(len(d.text), "\n")
	}
	d.insert(len(d.text), "\n"+strings.Join(append([]string{"[" + header + "]"}, lines...), "\n")+"\n")
}

// quote returns a TOML string.
func quote(text string) string {
	var quoted strings.Builder
	for _, character := range text {
		switch {
		case character == '"' || character == '\\':
			quoted.WriteString(`\` + string(character))
		case unicode.IsControl(character):
			fmt.Fprintf(&quoted, `\u%04X`, character)
		default:
			quoted.WriteRune(character)
		}
	}
	return `"` + quoted.String() + `"`
}

func setting(key, value string) string { return key + " = " + quote(value) }

// newUUID returns a random UUID of version 4.
func newUUID() string {
	var bytes [16]byte
	_, _ = rand.Read(bytes[:]) // it never fails
	bytes[6], bytes[8] = bytes[6]&0x0F|0x40, bytes[8]&0x3F|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", bytes[:4], bytes[4:6], bytes[6:8], bytes[8:10], bytes[10:])
}

func (p *planner) startManifest() {
	p.draft.text = "[project]\n" + setting("name", cmp.Or(p.Name, filepath.Base(disk.Absolute(p.tree.Root)))) + "\n" + setting("uuid", newUUID()) + "\n"
	p.draft.addTable("version", "major = 0", "minor = 1", "revision = 0", "build = 0", setting("format", "[major].[minor].[revision].[build]"))
}

// reread validates the draft, so that Init never writes a manifest that secc would refuse.
func (p *planner) reread() bool {
	var problems config.Problems
	d := &p.draft
	if d.project = manifest.Parse(p.tree.Root, d.text, &problems, d.devices...); d.project != nil {
		d.tables = config.Parse("", d.text, &problems)
		return true
	}
	for _, problem := range problems.List {
		if problem.Severity == diag.Error {
			p.conflict("the manifest would become invalid: %s", problem.Message).Help = problem.Help
		}
	}
	return false
}

func (p *planner) setDefaultProfile() bool {
	table, line := p.draft.tables.Get("build"), setting("profile", p.Profile)
	switch current, isSet := table.Get("profile").Text(); {
	case isSet && current != p.Profile:
		p.conflict("the project's default build profile is already `%s`", current)
		return false
	case isSet:
	case table == nil:
		p.draft.addTable("build", line)
	default:
		rest := p.draft.text[table.KeyAt.End:]
		p.draft.insert(table.KeyAt.End+strings.IndexAny(rest+"\n", "\r\n"), "\n"+line)
	}
	return p.reread()
}

// declareTarget adds a target, or to an existing one the variant that the options name.
func (p *planner) declareTarget(kind manifest.Kind, key, entry string) bool {
	existing := p.draft.project.Target(key)
	if existing != nil && existing.Kind != kind {
		p.conflict("the project already has a target `%s`, of kind `%s`", key, existing.Kind)
		return false
	}
	if existing != nil && p.Platform == "" && p.Device == "" {
		return true
	}
	variants := p.variantsFor(kind)
	switch {
	case p.failed():
		return false
	case existing == nil:
		for i := range variants {
			variants[i] = quote(variants[i])
		}
		p.draft.addTable("target."+key, setting("kind", string(kind)), setting("source", entry), "variants = ["+strings.Join(variants, ", ")+"]")
	case !slices.Contains(existing.Variants, variants[0]):
		// New tables go at the end of the text, so the positions that were read still hold.
		items := p.draft.tables.Get("target").Get(key).Get("variants").Items()
		p.draft.insert(items[len(items)-1].At.End, ", "+quote(variants[0]))
	}
	return p.reread()
}

// variantsFor returns the variant that the options name, or else those of the project that suit a
// kind of target, or else a new one.
func (p *planner) variantsFor(kind manifest.Kind) (keys []string) {
	if p.Platform != "" || p.Device != "" {
		return []string{p.namedVariant(p.Platform, p.Device)}
	}
	for _, key := range p.draft.project.Variants {
		plan, err := platform.Resolve(platform.Request{Project: p.draft.project.Platform, Variant: key})
		if err == nil && (!kind.IsProgram() || plan.IsFirmware() == (kind == manifest.Firmware)) {
			keys = append(keys, key)
		}
	}
	switch {
	case len(keys) > 0:
		return keys
	case kind == manifest.Firmware:
		return []string{p.namedVariant("", defaultDevice)}
	}
	return []string{p.declareVariant(hostVariant, nil)}
}

// resolve returns nil, and reports why, if a platform and a device give no plan.
func (p *planner) resolve(target, device string) *platform.Plan {
	plan, err := platform.Resolve(platform.Request{Project: p.draft.project.Platform, Target: target, Device: device})
	if refused, ok := errors.AsType[*platform.Error](err); ok {
		p.report = p.report.Merge(refused.Report())
	}
	return plan
}

func (p *planner) hasConsole() bool {
	plan := p.resolve(p.Platform, p.Device)
	return plan != nil && plan.Require(platform.Console) == nil
}

func (p *planner) isForFirmware() bool {
	plan := p.resolve(p.Platform, p.Device)
	return plan != nil && plan.IsFirmware()
}

// namedVariant returns the key of a variant for a platform or a device.
func (p *planner) namedVariant(target, device string) string {
	plan := p.resolve(target, device)
	if plan == nil {
		return ""
	}
	key, settings := plan.Name(), map[string]string{}
	if target != "" {
		settings["os"], settings["arch"] = plan.OS(), string(plan.Machine().Architecture)
		// A triple can say more than a platform's name does.
		if plain, err := platform.Resolve(platform.Request{Project: p.draft.project.Platform, Target: plan.Name(), Device: device}); err == nil {
			if plain.Machine().CPU != plan.Machine().CPU {
				settings["cpu"] = plan.Machine().CPU
			}
			if plain.Machine().ABI != plan.Machine().ABI {
				settings["abi"] = plan.Machine().ABI
			}
		}
	}
	if device != "" {
		if strings.EqualFold(filepath.Ext(device), ".toml") {
			device = p.adoptDevice(device)
		}
		key, settings["device"] = manifest.KeyFor(device, "board"), device
	}
	return p.declareVariant(key, settings)
}

// adoptDevice plans a copy of a valid device file among the project's, and returns the device's name.
func (p *planner) adoptDevice(file string) string {
	text, err := os.ReadFile(file)
	relative := path.Join(manifest.DeviceFolder, filepath.Base(file))
	copied := filepath.Join(p.tree.Root, relative)
	switch existing, missing := os.ReadFile(copied); {
	case err != nil:
		p.conflict("cannot read `%s`: %s", file, disk.Reason(err))
	case missing != nil:
		p.addFile(relative, string(text))
		p.draft.devices = append(p.draft.devices, platform.DeviceFile{Name: copied, Text: string(text)})
	case string(existing) != string(text):
		p.conflict("`%s` is in the way: it differs from `%s`", copied, file)
	}
	name, _ := config.Parse(file, string(text), &config.Problems{}).Get("device").Get("name").Text()
	return name
}

// declareVariant returns the key of a variant with just these settings, which it adds if there is none.
func (p *planner) declareVariant(wanted string, settings map[string]string) string {
	variants := p.draft.tables.Get("variant")
	var lines []string
	names := []string{"os", "arch", "cpu", "abi", "device"}
	for _, name := range names {
		if settings[name] != "" {
			lines = append(lines, setting(name, settings[name]))
		}
	}
	for _, variant := range variants.Entries() {
		if !slices.ContainsFunc(names, func(name string) bool {
			written, _ := variant.Get(name).Text()
			return !strings.EqualFold(written, settings[name])
		}) {
			return variant.Key
		}
	}
	key := wanted
	for number := 2; variants.Get(key) != nil; number++ {
		key = fmt.Sprintf("%s-%d", wanted, number)
	}
	if len(lines) == 0 {
		lines = []string{"# With no os, arch or device, this is the machine that builds it."}
	}
	p.draft.addTable("variant."+key, lines...)
	return key
}
