// Package runtime embeds the Sec sources of the core and standard libraries, and the start-up assembly.
//
// They lie in <layer>/<import path>/*.sec. A module is the union of its folders in the layers
// that a plan lists, but a file replaces those of its name in the more general layers. A layer's
// assembly files lie in the layer's own folder.
package runtime

import (
	"embed"
	"path"
	"slices"
)

//go:embed portable posix linux linux-* region-heap baremetal cortex-m rv32 console-* interrupts* host libc* vm*
var library embed.FS

// File is a source file of the run time. Its Name is its path from the run time's root.
type File struct{ Name, Text string }

// Sources returns the files of a library module, by layer and then by name; none if there is no such module.
func Sources(importPath string, layers []string) []File {
	return collect(layers, "/"+importPath, ".sec")
}

// Assembly returns the assembly files of the layers, by layer and then by name.
func Assembly(layers []string) []File { return collect(layers, "", ".s") }

func collect(layers []string, folder, extension string) []File {
	var files []File
	for _, layer := range layers {
		// A layer need not have the folder, and a path that is not clean names none.
		entries, _ := library.ReadDir(layer + folder)
		for _, entry := range entries {
			name := layer + folder + "/" + entry.Name()
			if path.Ext(name) != extension {
				continue
			}
			if text, err := library.ReadFile(name); err == nil {
				files = slices.DeleteFunc(files, func(general File) bool { return path.Base(general.Name) == entry.Name() })
				files = append(files, File{Name: name, Text: string(text)})
			}
		}
	}
	return files
}
