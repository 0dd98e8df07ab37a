package layers

import "path"

// Shim returns an assembly file that only a program whose stack may overflow needs, from the
// folder `shims` of the most specific layer that has it.
func Shim(name string, layers []string) (File, bool) {
	for _, file := range collect(layers, "/shims", ".s") {
		if path.Base(file.Name) == name {
			return file, true
		}
	}
	return File{}, false
}
