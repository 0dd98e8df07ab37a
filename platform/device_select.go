package platform

import (
	"embed"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
)

//go:embed devices
var builtInDevices embed.FS

const deviceExtension = ".toml"

func builtInDeviceNames() (names []string) {
	entries, _ := builtInDevices.ReadDir("devices") // it is embedded
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), deviceExtension))
	}
	return names
}

func builtInDeviceFile(name string) (DeviceFile, bool) {
	text, err := builtInDevices.ReadFile("devices/" + name + deviceExtension)
	return DeviceFile{name + deviceExtension, string(text)}, err == nil
}

// isNewDevice reports a device whose name is taken.
func (p *Project) isNewDevice(device *Device, problems *config.Problems) bool {
	at := device.origin("name").at
	if _, isBuiltIn := builtInDeviceFile(device.Name); isBuiltIn {
		problems.Errorf(diag.RegistryDefinition, at, "the device `%s` is built in, and cannot be defined again", device.Name).Helpf("give yours another name")
		return false
	}
	if other := p.device(device.Name); other != nil {
		problems.Errorf(diag.RegistryDefinition, at, "the device `%s` is defined twice", device.Name).NoteAt(other.origin("name").at, "it is also defined here")
		return false
	}
	return true
}

func (p *Project) device(name string) *Device {
	if at := slices.IndexFunc(p.devices, func(d *Device) bool { return d.Name == name }); at >= 0 {
		return p.devices[at]
	}
	return nil
}

// ReadDevice reads and validates a device file. Its errors are of type *Error.
func ReadDevice(path string) (*Device, error) {
	var problems config.Problems
	device := (&Project{}).openDevice(path, &problems)
	if problems.Failed() {
		return nil, newError(problems.List...)
	}
	return device, nil
}

// openDevice reads a file that the user names. It may be one that is known already.
func (p *Project) openDevice(path string, problems *config.Problems) *Device {
	text, err := disk.Read(path, disk.MaxTextBytes)
	if err != nil {
		problems.Errorf(diag.UnknownPlatformName, config.Place{}, "cannot read the device file `%s`: %s", path, disk.Reason(err))
		return nil
	}
	device := readDevice(DeviceFile{path, string(text)}, problems)
	if device == nil {
		return nil
	}
	known, _ := builtInDeviceFile(device.Name)
	if other := p.device(device.Name); other != nil {
		known.Text = other.root.At.File.Text
	}
	if known.Text != string(text) && !p.isNewDevice(device, problems) {
		return nil
	}
	return device
}

func (r *resolver) resolveDevice() {
	wanted := highest(r.scopes, func(s *scope) setting[string] { return s.device })
	if !wanted.isSet() {
		return
	}
	isPath := strings.HasSuffix(wanted.value, deviceExtension) || strings.ContainsAny(wanted.value, `/\`)
	r.deviceFrom, r.plan.device = wanted.origin, r.project.device(wanted.value)
	switch file, isBuiltIn := builtInDeviceFile(wanted.value); {
	case isPath && r.request.Device != "":
		r.plan.device = r.project.openDevice(r.request.Device, &r.problems)
	case isBuiltIn:
		r.plan.device = readDevice(file, &r.problems)
	case r.plan.device == nil:
		problem := unknown(&r.problems, wanted.at, "device", wanted.value, r.plan.Choices(SelectDevice))
		if isPath {
			problem.Helpf("put the file in `.sec/devices`, and write the `name` that it gives")
		}
	}
}
