package lsp

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/secc-lang/secc/internal/inspect"
)

// library shows embedded files as read-only files on disk, which is all that every editor can open.
// Each lies below a folder that is named after its content, so versions of secc can share the place.
type library struct {
	cache, temporary string
}

const libraryFolder = "library"

// show returns the path of a copy of an embedded file, or "" if none can be written.
func (l *library) show(name, text string) string {
	sum := sha256.Sum256([]byte(text))
	below := filepath.Join(libraryFolder, fmt.Sprintf("%x", sum[:6]), strings.TrimPrefix(name, inspect.LibraryPrefix))
	if path, err := filepath.Abs(filepath.Join(l.cache, below)); l.cache != "" && err == nil && writeOnce(path, text) == nil {
		return path
	}
	if l.temporary == "" {
		l.temporary, _ = os.MkdirTemp("", "secc-lsp")
	}
	if path := filepath.Join(l.temporary, below); l.temporary != "" && writeOnce(path, text) == nil {
		return path
	}
	return ""
}

func writeOnce(path, text string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	_ = os.Remove(path) // a damaged copy is read-only too
	return os.WriteFile(path, []byte(text), 0o444)
}

// nameOf is the inverse of show. It returns any other path as it is.
func (l *library) nameOf(path string) string {
	for _, root := range [...]string{l.cache, l.temporary} {
		folder, err := filepath.Abs(filepath.Join(root, libraryFolder))
		if below, isCopy := strings.CutPrefix(path, folder+string(filepath.Separator)); root != "" && err == nil && isCopy {
			_, name, _ := strings.Cut(filepath.ToSlash(below), "/")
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
