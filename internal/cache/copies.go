package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/disk"
)

// Copies is a folder that shows files of the library to editors, which can open only what is on disk.
// Each copy is read-only and lies below a folder that is named after its content, so that releases of
// secc can share the place.
type Copies string

// CopiesIn returns the place for copies in a cache folder, or in any other.
func CopiesIn(folder string) Copies { return Copies(filepath.Join(disk.Absolute(folder), "library")) }

func tagOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}

// Write returns the path of a copy of a text. The name is a path with forward slashes.
func (c Copies) Write(name string, text []byte) (string, error) {
	path := filepath.Join(string(c), tagOf(text), name)
	if old, err := disk.Read(path, disk.MaxTextBytes); err == nil && bytes.Equal(old, text) {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	_ = os.Remove(path) // a damaged copy is read-only too, and not every system replaces such a file
	return path, disk.Replace(path, 0o444, text)
}

// NameOf is the inverse of Write. It reports false for the path of anything else.
func (c Copies) NameOf(path string) (string, bool) {
	below, isCopy := strings.CutPrefix(path, string(c)+string(filepath.Separator))
	_, name, _ := strings.Cut(filepath.ToSlash(below), "/")
	return name, isCopy
}

// clear removes the copies, and returns their size. It knows one by its content, which names its folder.
func (c Copies) clear() (size int64, err error) {
	var folders []string
	err = fs.WalkDir(os.DirFS(string(c)), ".", func(name string, entry fs.DirEntry, err error) error {
		tag, _, _ := strings.Cut(name, "/")
		path := filepath.Join(string(c), name)
		switch _, notHex := hex.DecodeString(tag); {
		case err != nil: // there are none, or they cannot be told from other files
		case entry.IsDir() && name != "." && (notHex != nil || len(tag) != len(tagOf(nil))):
			return fs.SkipDir
		case entry.IsDir():
			folders = append(folders, path)
		default:
			if text, err := disk.Read(path, disk.MaxTextBytes); err == nil && tagOf(text) == tag {
				size += int64(len(text))
				return os.Remove(path)
			}
		}
		return nil
	})
	if size == 0 {
		return 0, err
	}
	for _, folder := range slices.Backward(folders) {
		_ = os.Remove(folder) // unless it holds something else
	}
	return size, err
}
