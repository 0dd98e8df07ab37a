package disk

import (
	"errors"
	"os"
)

// The most that secc reads.
const (
	MaxTextBytes  = 64 << 20  // of one file of source or configuration
	MaxInputBytes = 256 << 20 // of any other file, and of all the inputs of a build together
)

// ErrTooLarge is what Read says of a file beyond its limit.
var ErrTooLarge = errors.New("it is too large")

// Read returns the content of a regular file of at most limit bytes. A device or a pipe may never end.
func Read(name string, limit int64) ([]byte, error) {
	switch info, err := os.Stat(name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, ErrTooLarge
	}
	return os.ReadFile(name)
}
