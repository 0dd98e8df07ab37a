// Package manifest finds, reads and validates a project's `.sec/sec.toml`, and knows the layout of
// the folders around it. What the manifest says about platforms it leaves to package platform.
package manifest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/platform"
)

// formatVersion is the latest `manifest_version`. A manifest without the key has version 1.
const formatVersion = 1

// Manifest is a valid manifest. It does not change, so builds can share it.
type Manifest struct {
	Root     string // the project's folder, as diagnostics show it
	Text     string
	Name     string
	UUID     string
	Version  Version
	Variants []string  // in the order in which they are written, as are
	Targets  []*Target // the targets
	Platform *platform.Project

	DeviceFiles []string // the paths of those in DeviceFolder

	// Hardware and Access are the tables of those names, whose shape is valid; nil if absent.
	Hardware, Access *config.Value

	module string
}

// RootModule returns the name of the root module when it is no program, or "" if it has none.
func (m *Manifest) RootModule() string {
	if m.module == "" && config.IsIdentifier(m.Name) {
		return m.Name
	}
	return m.module
}

// Target returns nil if there is no target with this key.
func (m *Manifest) Target(key string) *Target {
	if at := slices.IndexFunc(m.Targets, func(t *Target) bool { return t.Key == key }); at >= 0 {
		return m.Targets[at]
	}
	return nil
}

// Path returns the name of the manifest of the project in a folder.
func Path(root string) string { return filepath.Join(root, Folder, fileName) }

// Find returns the nearest folder, from start upwards, that has a manifest. It is absolute.
func Find(start string) (root string, found bool) {
	root, err := filepath.Abs(start)
	for err == nil && manifestName(root) == "" {
		if root == filepath.Dir(root) {
			return "", false
		}
		root = filepath.Dir(root)
	}
	return root, err == nil
}

// manifestName returns the name that the manifest of a folder has or, by a slip, was given; or "".
func manifestName(root string) string {
	if _, err := os.Lstat(Path(root)); err == nil {
		return fileName
	}
	entries, _ := os.ReadDir(filepath.Join(root, Folder)) // most folders have none
	for _, entry := range entries {
		if strings.TrimSuffix(strings.ToLower(entry.Name()), ".txt") == fileName {
			return entry.Name()
		}
	}
	return ""
}

// Read returns the manifest of the project in root, or nil if it has errors. It does not look at
// the project's sources; CheckLayout does.
func Read(root string, problems *config.Problems) *Manifest {
	if name := manifestName(root); name != fileName && name != "" {
		problems.Errorf(diag.ProjectLayout, config.Place{}, "the manifest must be named `%s`, but is `%s`", fileName, filepath.Join(root, Folder, name))
		return nil
	}
	text, ok := readFile(Path(root), problems)
	if !ok {
		return nil
	}
	return Parse(root, text, problems)
}

func readFile(name string, problems *config.Problems) (string, bool) {
	data, err := disk.Read(name, disk.MaxTextBytes)
	if err != nil {
		problems.Errorf(diag.UnreadableSource, config.Place{}, "cannot read `%s`: %s", name, disk.Reason(err))
	}
	return string(data), err == nil
}

// Parse is Read for the text that the manifest has or is about to have, and any device files that
// the project is about to get.
func Parse(root, text string, problems *config.Problems, newDevices ...platform.DeviceFile) *Manifest {
	top := config.Parse(Path(root), text, problems)
	if top == nil || !top.Get("manifest_version").IsReadableVersion("manifest", formatVersion) {
		return nil
	}
	topKeys, variantKeys, _ := platform.ManifestKeys()
	top.Only(append(topKeys,
		"manifest_version", "project", "version", "variant", "target", "format", "analysis", "hardware", "access", "diagnostics")...)
	if rules := top.Get("diagnostics"); rules != nil {
		notImplemented(rules, "changing the severity of diagnostics")
	}
	if bindings := filepath.Join(root, Folder, "platform", "c-bindings.toml"); exists(bindings) {
		problems.Warningf(diag.ManifestOddity, config.Place{}, "C-binding packages are not implemented yet, so `%s` has no effect", bindings)
	}
	m := &Manifest{Root: root, Text: text, Hardware: top.Get("hardware"), Access: top.Get("access")}
	m.readProject(top.Require("project").Only("name", "uuid", "module"))
	m.Version = readVersion(top.Require("version"), nil)
	checkAccessPlans(m.Access)
	for _, variant := range keyedEntries(top.Get("variant"), "variant") {
		m.Variants = append(m.Variants, variant.Key)
		m.checkAccess(variant.Only(slices.Concat(variantKeys, []string{"access"})...))
	}
	for _, target := range keyedEntries(top.Get("target"), "target") {
		m.Targets = append(m.Targets, m.readTarget(target))
	}
	checkKeys(top.Get("profile"), "profile")
	checkKeys(top.Get("target_profile"), "target profile")
	checkKeys(top.Get("mapping"), "mapping")
	m.checkHardware()
	checkFormat(top.Get("format"))
	top.Get("analysis").Only("lsp_depth").Get("lsp_depth").Choice("interactive", "standard", "deep")
	devices := readDevices(root, problems)
	for _, file := range devices {
		m.DeviceFiles = append(m.DeviceFiles, file.Name)
	}
	if m.Platform = platform.ReadProject(top, append(devices, newDevices...)); problems.Failed() {
		return nil
	}
	return m
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func notImplemented(at *config.Value, what string) {
	at.KeyErrorf("`%s`: %s is not implemented yet", at.Path(), what)
}

func (m *Manifest) readProject(table *config.Value) {
	var ok bool
	name := table.Require("name")
	switch m.Name, ok = name.Text(); {
	case !ok:
	case m.Name == "":
		name.Expected("a name that is not empty")
	case m.Name != strings.TrimSpace(m.Name):
		name.Problems().Warningf(diag.ManifestOddity, name.At, "`%s` starts or ends with white space, which is kept", name.Path())
	}
	uuid := table.Require("uuid")
	switch m.UUID, ok = uuid.Text(); {
	case !ok:
	case !isUUID(m.UUID):
		problem := uuid.Expected("a UUID in lower case with hyphens, such as \"3f1c9a52-7b0e-4d68-9c41-a2e85d10b7f3\"")
		if plain := strings.ToLower(strings.Trim(m.UUID, "{} ")); isUUID(plain) {
			problem.Helpf("write \"%s\"", plain)
		}
	case strings.Trim(m.UUID, "0-") == "":
		uuid.Expected("a UUID other than the nil one")
	}
	module := table.Get("module")
	if m.module, ok = module.Text(); ok && !config.IsIdentifier(m.module) {
		module.Expected("an identifier")
	}
}

func isUUID(text string) bool {
	return slices.EqualFunc(strings.Split(text, "-"), []int{8, 4, 4, 4, 12}, func(group string, digits int) bool {
		return len(group) == digits && strings.Trim(group, "0123456789abcdef") == ""
	})
}

// checkKeys reports the entries of a table whose names are not keys.
func checkKeys(table *config.Value, what string) {
	for _, entry := range table.IfTable().Entries() {
		if !IsKey(entry.Key) {
			entry.KeyErrorf("the name of a %s is a lower-case letter and then such letters, digits, `_` and `-`, but this is `%s`", what, entry.Key).
				Helpf("write `%s`", KeyFor(entry.Key, KeyFor(what, "")))
		}
	}
}

// keyedEntries returns the tables in a table, whose names must be keys.
func keyedEntries(table *config.Value, what string) (entries []*config.Value) {
	checkKeys(table, what)
	for _, entry := range table.Entries() {
		if entry.Is(config.Table) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// reference returns the key that a value names, which must be among those declared.
func reference(value *config.Value, what string, declared []string) (string, bool) {
	key, ok := value.Text()
	if ok && !slices.Contains(declared, key) {
		value.Problems().Errorf(diag.UnknownPlatformName, value.At, "`%s` names the %s `%s`, which the manifest does not declare", value.Path(), what, key).
			Suggest(key, declared)
		return key, false
	}
	return key, ok
}

// readVariants reads a list of variants: at least one, each declared, none twice.
func (m *Manifest) readVariants(list *config.Value) (keys []string) {
	items := list.Items()
	if list.Kind() == config.Array && len(items) == 0 {
		list.Errorf("`%s` must name at least one variant, but is empty", list.Path())
	}
	for _, item := range items {
		if key, ok := reference(item, "variant", m.Variants); ok && slices.Contains(keys, key) {
			item.Errorf("`%s` names the variant `%s` twice", list.Path(), key)
		} else if ok {
			keys = append(keys, key)
		}
	}
	return keys
}

func readDevices(root string, problems *config.Problems) (files []platform.DeviceFile) {
	folder := filepath.Join(root, DeviceFolder)
	entries, _ := os.ReadDir(folder) // a project need not have any
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".toml") && name[0] != '.' {
			if text, ok := readFile(filepath.Join(folder, name), problems); ok {
				files = append(files, platform.DeviceFile{Name: filepath.Join(folder, name), Text: text})
			}
		}
	}
	return files
}
