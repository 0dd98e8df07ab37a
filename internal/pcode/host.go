package pcode

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// host is the operating system as a program sees it. Its working directory is its own, not the process's.
type host struct {
	Options
	files       map[uint64]*os.File // by descriptor; the methods of a missing one fail
	started     time.Time
	lastCreated string
}

// The descriptors of the streams, and of the first file.
const (
	inputDescriptor = iota
	outputDescriptor
	errorsDescriptor
	firstDescriptor
)

func newHost(options Options) host {
	return host{Options: options, files: map[uint64]*os.File{}, started: time.Now()}
}

// linuxNumbers gives programs the same `errno` on every host.
var linuxNumbers = []struct {
	cause  error
	number int64
}{
	{syscall.ENOTEMPTY, 39}, {fs.ErrNotExist, 2}, {fs.ErrPermission, 13}, {fs.ErrExist, 17}, {fs.ErrInvalid, 9}, {fs.ErrClosed, 9},
	{syscall.EBADF, 9}, {syscall.EAGAIN, 11}, {syscall.ENOMEM, 12}, {syscall.EBUSY, 16}, {syscall.EXDEV, 18}, {syscall.ENOTDIR, 20},
	{syscall.EISDIR, 21}, {syscall.EINVAL, 22}, {syscall.ENFILE, 23}, {syscall.EMFILE, 24}, {syscall.EFBIG, 27}, {syscall.ENOSPC, 28},
	{syscall.ESPIPE, 29}, {syscall.EROFS, 30}, {syscall.EPIPE, 32}, {syscall.ENAMETOOLONG, 36}, {syscall.ELOOP, 40}, {errors.ErrUnsupported, 95},
}

func outcome(result int64, err error) int64 {
	if err == nil || errors.Is(err, io.EOF) {
		return result
	}
	for _, known := range linuxNumbers {
		if errors.Is(err, known.cause) {
			return -known.number
		}
	}
	return -5
}

func (h *host) complain(text string) { h.write(errorsDescriptor, []byte(text)) }

func (h *host) read(descriptor uint64, buffer []byte) int64 {
	var from io.Reader = h.files[descriptor]
	if descriptor == inputDescriptor {
		from = h.Input
		if from == nil {
			return 0
		}
	}
	count, err := from.Read(buffer)
	return outcome(int64(count), err)
}

func (h *host) write(descriptor uint64, data []byte) int64 {
	var to io.Writer = h.files[descriptor]
	switch descriptor {
	case outputDescriptor:
		to = h.Output
	case errorsDescriptor:
		to = h.Errors
	}
	if to == nil {
		return int64(len(data))
	}
	count, err := to.Write(data)
	if count > 0 {
		return int64(count)
	}
	return outcome(0, err)
}

// resolve leaves `..` to the system, which follows links. The empty path names nothing.
func (h *host) resolve(path string) string {
	switch {
	case h.Isolated:
		return ""
	case path == "" || h.Directory == "" || filepath.IsAbs(path):
		return path
	}
	return h.Directory + string(filepath.Separator) + path
}

// The flags of the library's `io`, above its two bits for reading and writing.
const (
	creating = 4 << iota
	emptying
	appending
	directoryOnly
)

func (h *host) open(path string, flags uint64) int64 {
	mode := [...]int{os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_RDWR}[flags&3]
	for i, flag := range [...]int{os.O_CREATE, os.O_TRUNC, os.O_APPEND} {
		if flags&(creating<<i) != 0 {
			mode |= flag
		}
	}
	if flags&directoryOnly != 0 {
		if err := requireDirectory(path); err != nil {
			return outcome(0, err)
		}
	}
	file, err := os.OpenFile(path, mode, 0o666)
	if err != nil {
		return outcome(0, err)
	}
	if flags&emptying != 0 {
		h.lastCreated = path
	}
	descriptor := uint64(firstDescriptor)
	for h.files[descriptor] != nil {
		descriptor++
	}
	h.files[descriptor] = file
	return int64(descriptor)
}

func (h *host) close(descriptor uint64) int64 {
	defer delete(h.files, descriptor)
	return outcome(0, h.files[descriptor].Close())
}

func (h *host) closeFiles() {
	for descriptor := range h.files {
		h.close(descriptor)
	}
}

func requireDirectory(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		return syscall.ENOTDIR
	}
	return err
}

// access tries the file, since Go cannot ask every system. The mode has 4 to read, 2 to write and 1 to run.
func access(path string, mode uint64) error {
	info, err := os.Stat(path)
	switch {
	case err != nil || mode == 0:
		return err
	case mode&1 != 0 && info.Mode()&0o111 == 0, mode&2 != 0 && !info.Mode().IsRegular() && info.Mode()&0o222 == 0:
		return fs.ErrPermission
	case mode&6 == 0 || !info.Mode().IsRegular():
		return nil
	}
	file, err := os.OpenFile(path, [...]int{0, os.O_WRONLY, os.O_RDONLY, os.O_RDWR}[mode>>1&3], 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// remove and rename pass by package os, which would hide the difference between files and directories.
func remove(path string, isDirectory bool) error {
	if isDirectory {
		return syscall.Rmdir(path)
	}
	return syscall.Unlink(path)
}

func rename(old, path string) error { return syscall.Rename(old, path) }

// entryTypes gives the library's DirectoryEntryType.
var entryTypes = map[fs.FileMode]int64{
	fs.ModeNamedPipe: 1, fs.ModeDevice | fs.ModeCharDevice: 2, fs.ModeDir: 4, fs.ModeDevice: 6, 0: 8, fs.ModeSymlink: 10, fs.ModeSocket: 12,
}

func (h *host) nextEntry(descriptor uint64, name []byte) int64 {
	entries, err := h.files[descriptor].ReadDir(1)
	switch {
	case len(entries) == 0:
		return outcome(0, err)
	case !putText(name, entries[0].Name()):
		return outcome(0, syscall.ENAMETOOLONG)
	}
	return entryTypes[entries[0].Type()] + 1
}

// putText writes a text and a NUL, if they fit.
func putText(buffer []byte, text string) bool {
	return len(text) < len(buffer) && copy(buffer, text+"\x00") > 0
}

func (h *host) workingDirectory(buffer []byte) int64 {
	path, err := filepath.Abs(h.Directory)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil && !putText(buffer, path) {
		err = syscall.ENAMETOOLONG
	}
	return outcome(0, err)
}

func (h *host) changeDirectory(path string) error {
	err := requireDirectory(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		h.Directory = path
	}
	return err
}
