package lsp

import (
	"os"
	"time"
)

// watchInterval is how often the server looks at the files that the last check has read. It does
// not rely on the client for that, as many cannot watch files, or leave out hidden folders.
const watchInterval = 500 * time.Millisecond

// stamp changes when a file or the list of a folder does. It is zero for what does not exist.
type stamp struct{ size, modified int64 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// remember notes the inputs of a check. One that has changed since that began is going to be read again.
func (s *server) remember(paths []string, before map[string]stamp, began time.Time) {
	for _, path := range paths {
		known, isKnown := before[path]
		if !isKnown {
			if known = stampOf(path); known.modified > began.UnixNano() {
				known = stamp{}
			}
		}
		s.inputs[path] = known
	}
}

// restamp brings the stamps up to date, and reports whether any has changed.
func (s *server) restamp() (hasChanged bool) {
	for path, known := range s.inputs {
		if now := stampOf(path); now != known {
			s.inputs[path], hasChanged = now, true
		}
	}
	return hasChanged
}

func (s *server) watch() {
	if s.restamp() {
		s.outdate()
	}
}
