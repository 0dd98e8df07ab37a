package build

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/source"
)

const (
	sourceExtension = manifest.SourceExtension
	testSuffix      = manifest.TestSuffix
	irExtension     = ".ssa"

	maxTextBytes   = 64 << 20  // of one file of Sec or IR
	maxSourceBytes = 256 << 20 // of all the inputs of a build together
)

// reason returns what the system said, without the operation and path that Go adds.
func reason(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

// shown returns a path as diagnostics give it: relative, if it lies below the current folder.
func shown(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		if current, err := os.Getwd(); err == nil {
			if relative, err := filepath.Rel(current, absolute); err == nil && filepath.IsLocal(relative) {
				return relative
			}
		}
	}
	return filepath.Clean(name)
}

// readInput returns the text of an input file.
func (s *session) readInput(name string) (string, error) {
	if e := s.options.editing; e != nil {
		if text, isUnsaved := e.unsaved[absolute(name)]; isUnsaved && s.sourceBytes+int64(len(text)) <= maxSourceBytes {
			s.inputs, s.sourceBytes = append(s.inputs, name), s.sourceBytes+int64(len(text))
			return text, nil
		}
	}
	switch info, err := os.Stat(name); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > maxTextBytes && slices.Contains([]string{sourceExtension, irExtension}, filepath.Ext(name)):
		return "", errors.New("a source file is limited to 64 MiB")
	case s.sourceBytes+info.Size() > maxSourceBytes:
		return "", errors.New("the inputs of a build are limited to 256 MiB together")
	}
	data, err := os.ReadFile(name)
	s.inputs, s.sourceBytes = append(s.inputs, name), s.sourceBytes+int64(len(data))
	return string(data), err
}

// read returns the text of an input file, or reports why it cannot.
func (s *session) read(name string) (string, bool) {
	text, err := s.readInput(name)
	if err == nil {
		return text, true
	}
	problem := s.diagnostics.Errorf(diag.UnreadableSource, source.Span{}, "cannot read `%s`: %s", name, reason(err))
	if errors.Is(err, fs.ErrNotExist) {
		folder, base := filepath.Split(name)
		siblings := (&manifest.Tree{Root: filepath.Join(folder, ".")}).List("").Sources
		if slices.Contains(siblings, base+sourceExtension) {
			problem.Helpf("did you mean `%s`?", name+sourceExtension)
		} else if nearest, found := diag.Suggest(base, siblings); found {
			problem.Helpf("did you mean `%s`?", folder+nearest)
		}
	}
	return "", false
}
