// Package runtime embeds the Sec sources of the core and standard libraries, and the start-up assembly.
package runtime

import (
	"embed"
	"io/fs"
)

//go:generate go run ./internal/tables

//go:embed portable posix linux linux-* region-heap baremetal cortex-m rv32 riscv32 console-* interrupts* host libc* vm*
var files embed.FS

// Files returns the text that secc compiles into programs. Its folders and their contents change between releases.
func Files() fs.FS { return files }
