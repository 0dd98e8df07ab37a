package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
)

// Replace gives a file its new content at once: a file is made beside it, and takes its place.
func Replace(name string, mode fs.FileMode, data []byte) error {
	return replace(name, func(temporary string) error { return Create(temporary, mode, data) })
}

// Edit is Replace for a file that the user wrote. It is durable, keeps the file's mode and the
// links to it, and refuses a file that may not be written.
func Edit(name, text string) error {
	name, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	return replace(name, func(temporary string) error {
		if err := write(temporary, os.O_CREATE|os.O_EXCL|os.O_SYNC, 0o600, []byte(text)); err != nil {
			return err
		}
		return os.Chmod(temporary, info.Mode().Perm())
	})
}

func replace(name string, create func(temporary string) error) error {
	temporary := filepath.Join(filepath.Dir(name), fmt.Sprintf(".secc-%016x", rand.Uint64()))
	err := create(temporary)
	if err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been created
	}
	return err
}

// Create writes a file that must not exist yet, and leaves none if it fails.
func Create(name string, mode fs.FileMode, data []byte) error {
	// A child that another goroutine forked meanwhile would inherit the file open for writing, and
	// until it had started its own program, Linux would refuse to run this one.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	err := write(name, os.O_CREATE|os.O_EXCL, mode, data)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		_ = os.Remove(name) // it may never have been created
	}
	return err
}

// Send writes to what IsDevice accepts, which must stay what it is.
func Send(name string, data []byte) error {
	if stream := streamAt(name); stream != nil {
		_, err := stream.Write(data) // to open it again would lose its position in a file
		return err
	}
	return write(name, 0, 0, data)
}

func write(name string, flags int, mode fs.FileMode, data []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|flags, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}
