package build

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/source"
)

const (
	sourceExtension = manifest.SourceExtension
	irExtension     = ".ssa"
)

var (
	errSourceTooLarge = fmt.Errorf("a source file is limited to %d MiB", disk.MaxTextBytes>>20)
	errInputsTooLarge = fmt.Errorf("the inputs of a build are limited to %d MiB together", disk.MaxInputBytes>>20)
)

// readInput returns the text of an input file.
func (s *session) readInput(name string) (string, error) {
	if e := s.options.editing; e != nil {
		if text, isUnsaved := e.unsaved[absolute(name)]; isUnsaved && s.sourceBytes+int64(len(text)) <= disk.MaxInputBytes {
			s.inputs, s.sourceBytes = append(s.inputs, name), s.sourceBytes+int64(len(text))
			return text, nil
		}
	}
	limit, tooLarge := disk.MaxInputBytes-s.sourceBytes, errInputsTooLarge
	if extension := filepath.Ext(name); limit > disk.MaxTextBytes && (extension == sourceExtension || extension == irExtension) {
		limit, tooLarge = disk.MaxTextBytes, errSourceTooLarge
	}
	data, err := disk.Read(name, limit)
	if errors.Is(err, disk.ErrTooLarge) {
		return "", tooLarge
	} else if err != nil {
		return "", err
	}
	s.inputs, s.sourceBytes = append(s.inputs, name), s.sourceBytes+int64(len(data))
	return string(data), nil
}

// read returns the text of an input file, or reports why it cannot.
func (s *session) read(name string) (string, bool) {
	text, err := s.readInput(name)
	if err == nil {
		return text, true
	}
	problem := s.diagnostics.Errorf(diag.UnreadableSource, source.Span{}, "cannot read `%s`: %s", name, disk.Reason(err))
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

// inputKind is one of the two lists of files that a target has.
type inputKind bool

const (
	secLibraries  inputKind = false
	nativeObjects inputKind = true
)

// listedInputs returns the `libraries` or the `objects` of the target, each once. A module that is no
// target's entry borrows those of all targets, and takes of them whatever it can use.
func (s *session) listedInputs(kind inputKind) (inputs []manifest.Input, borrowed bool) {
	var targets []*manifest.Target
	if at := s.options.place; at.target != nil {
		targets = append(targets, at.target)
	} else if at.project != nil {
		targets, borrowed = at.project.Targets, true
	}
	seen := map[string]bool{}
	for _, target := range targets {
		for _, input := range target.Inputs(s.Variant) {
			if inputKind(input.IsObject) == kind && !seen[input.Path] {
				seen[input.Path], inputs = true, append(inputs, input)
			}
		}
	}
	return inputs, borrowed
}
