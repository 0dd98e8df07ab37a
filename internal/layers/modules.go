package layers

// Core is the module that every other sees without an import.
const Core = "core"

// StandardModules returns the import paths of the standard library.
func StandardModules() []string {
	return []string{
		"collections", "fmt", "io", "io/stdio", "math", "os/env", "os/process", "platform",
		"platform/cpu", "platform/irq", "platform/mmio", "random", "str", "temporal/clock",
	}
}
