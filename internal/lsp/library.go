package lsp

import (
	"os"
	"strings"

	"github.com/secc-lang/secc/internal/cache"
	"github.com/secc-lang/secc/internal/inspect"
)

// library shows embedded files as files on disk: in the cache folder, or else in a temporary one.
type library struct {
	cache, temporary string
}

// show returns the path of a copy of an embedded file, or "" if none can be written.
func (l *library) show(name, text string) string {
	copyTo := func(folder string) string {
		if folder == "" {
			return ""
		}
		path, err := cache.CopiesIn(folder).Write(strings.TrimPrefix(name, inspect.LibraryPrefix), []byte(text))
		if err != nil {
			return ""
		}
		return path
	}
	if path := copyTo(l.cache); path != "" {
		return path
	}
	if l.temporary == "" {
		l.temporary, _ = os.MkdirTemp("", "secc-lsp") // without it, nothing is shown
	}
	return copyTo(l.temporary)
}

// nameOf is the inverse of show. It returns any other path as it is.
func (l *library) nameOf(path string) string {
	for _, folder := range [...]string{l.cache, l.temporary} {
		if name, isCopy := cache.CopiesIn(folder).NameOf(path); isCopy && folder != "" {
			return inspect.LibraryPrefix + name
		}
	}
	return path
}

func (l *library) close() {
	if l.temporary != "" {
		_ = os.RemoveAll(l.temporary) // the system clears what is left
	}
}
