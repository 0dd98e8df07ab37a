// Package disk names, reads and writes the user's files. What it writes appears whole or not at all.
package disk

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Reason returns what the system said, without the operation and path that Go adds.
func Reason(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

// Absolute returns the path unchanged if the current folder is unknown.
func Absolute(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		return absolute
	}
	return name
}

// Shown returns a path as diagnostics give it: relative, if it lies below the current folder.
func Shown(name string) string {
	if current, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(current, Absolute(name)); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return filepath.Clean(name)
}

// PathFrom returns the path, with forward slashes, from a folder to something below it, or "" to itself.
func PathFrom(folder, name string) string {
	return strings.Trim(filepath.ToSlash(strings.TrimPrefix(Absolute(name), Absolute(folder))), "/")
}

// IsFolder follows links.
func IsFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// IsFile reports whether something exists that is no folder.
func IsFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

// IsRegular is IsFile without devices and pipes.
func IsRegular(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// IsDevice reports whether a name is that of a device, a pipe or a standard stream, which cannot be replaced.
func IsDevice(name string) bool { return IsFile(name) && !IsRegular(name) || streamAt(name) != nil }

// streamAt returns the standard stream that a link such as /dev/stdout leads to, or nil.
func streamAt(name string) *os.File {
	if link, err := os.Lstat(name); err != nil || link.Mode()&os.ModeSymlink == 0 {
		return nil
	}
	target, err := os.Stat(name)
	if err != nil {
		return nil
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, target) {
			return stream
		}
	}
	return nil
}

// Same reports whether two names lead to one existing file or folder.
func Same(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
