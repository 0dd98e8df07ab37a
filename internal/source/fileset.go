package source

import (
	"sort"
	"sync"
)

// FileSet gives each file a range of positions. It is safe for concurrent use; the zero value is empty.
type FileSet struct {
	lock  sync.RWMutex
	files []*File
}

// Add registers a file.
func (s *FileSet) Add(name, text string) *File {
	s.lock.Lock()
	defer s.lock.Unlock()
	file := &File{Name: name, Text: text, base: s.nextBase()}
	s.files = append(s.files, file)
	return file
}

func (s *FileSet) nextBase() Pos {
	if len(s.files) == 0 {
		return 1
	}
	return s.files[len(s.files)-1].Extent().End + 1
}

// Revise is Add for a set that takes the place of another, in which the file may have been earlier.
// It leaves room for files to grow, so that an unchanged one can stay the very same File.
func (s *FileSet) Revise(earlier *File, name, text string) *File {
	const room, crowded = 1 << 16, 1 << 29
	s.lock.Lock()
	defer s.lock.Unlock()
	file := &File{Name: name, Text: text, base: s.nextBase()}
	switch {
	case earlier == nil || earlier.base < file.base || earlier.base > crowded:
		if file.base < crowded {
			file.base += room
		}
	case earlier.Name == name && earlier.Text == text:
		file = earlier
	default:
		file.base = earlier.base
	}
	s.files = append(s.files, file)
	return file
}

// File returns the file that holds pos, or nil for the zero Pos.
func (s *FileSet) File(pos Pos) *File {
	s.lock.RLock()
	defer s.lock.RUnlock()
	after := sort.Search(len(s.files), func(i int) bool { return s.files[i].base > pos })
	if after == 0 {
		return nil
	}
	return s.files[after-1]
}

// Position returns the file, line and column of pos, all zero for the zero Pos.
func (s *FileSet) Position(pos Pos) Position {
	if file := s.File(pos); file != nil {
		return file.Position(pos)
	}
	return Position{}
}
