package build

import (
	"crypto/sha256"
	"io"
	"path/filepath"

	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/platform"
)

// Every key is also tied to the compiler, and so to the standard library in it.

func sumOf(text string) (sum memo.Key) {
	hash := sha256.New()
	_, _ = io.WriteString(hash, text)
	hash.Sum(sum[:0])
	return sum
}

func addTexts(key *memo.Coder, texts ...string) { memo.Fields(key, &texts) }

// sum covers a module's own sources.
func (m *module) sum() memo.Key {
	key := memo.NewKey("sources")
	addTexts(key, m.Path)
	if key.Flag(&m.Library); m.Library {
		return key.Sum()
	}
	for _, file := range m.sources {
		sum := sumOf(file.Text)
		addTexts(key, file.Name)
		key.Key(&sum)
	}
	if m.Plan != nil {
		addTexts(key, m.Plan.CheckKey())
	}
	return key.Sum()
}

// fingerprintModules gives each module a key for all that its check depends on, and the program one for all of them.
func (s *session) fingerprintModules(wanted purpose) error {
	sums := make([]memo.Key, len(s.loaded))
	if err := s.inParallel(len(sums), func(i int) { sums[i] = s.loaded[i].sum() }); err != nil {
		return err
	}
	context := memo.NewKey("context")
	addTexts(context, s.plan.CheckKey())
	context.Flag(&s.options.Tests)
	shared, program := context.Sum(), memo.NewKey("program")
	memo.Number(program, &wanted)
	s.cache.sums = make(map[*module]memo.Key, len(sums))
	for i, m := range s.loaded {
		key := memo.NewKey("module", shared, sums[i])
		for _, edge := range m.imports {
			if !m.Library { // its modules may import each other
				key.Key(&edge.to.Fingerprint)
			}
		}
		for _, test := range m.Tests {
			offset := s.files.File(test.Start).Offset(test.Start)
			addTexts(key, s.files.File(test.Start).Name)
			memo.Number(key, &offset)
		}
		m.Fingerprint, s.cache.sums[m] = key.Sum(), sums[i]
		program.Key(&m.Fingerprint)
		for _, file := range m.sources { // stored diagnostics have positions
			start := file.Pos(0)
			memo.Number(program, &start)
		}
	}
	s.cache.program = program.Sum()
	return nil
}

// loweredKey leaves out all of the build profile but what lowering reads.
func (s *session) loweredKey() memo.Key {
	key, profile := memo.NewKey("lowered program", s.cache.program), s.plan.Profile()
	isOptimised := profile.Optimization != platform.OptimizeNone
	key.Flag(&isOptimised)
	key.Flag(&profile.Debug)
	key.Flag(&profile.FullDebug)
	addTexts(key, s.programName())
	return key.Sum()
}

// outputKey is zero for a build that has more to do than to give one file.
func (s *session) outputKey(withCode bool) memo.Key {
	if s.options.Emit == Library || s.options.KeepIntermediates || withCode && s.runsCompiler() {
		return memo.Key{}
	}
	key := memo.NewKey("output", s.cache.program)
	if !withCode {
		return key.Sum()
	}
	memo.Number(key, &s.options.Emit)
	addTexts(key, s.plan.BuildKey(), s.programName(), s.plan.Profile().Name) // `secc size` reads that name from an image
	inputs, borrowed := s.listedInputs(nativeObjects)
	key.Flag(&borrowed)
	for _, input := range inputs {
		text, err := s.readInput(input.Path)
		if err != nil {
			return memo.Key{}
		}
		sum := sumOf(text)
		addTexts(key, disk.Shown(input.Path))
		key.Key(&sum)
	}
	return key.Sum()
}

// shelfKey names the series of builds that this one continues. A wrong guess costs only time.
func (s *session) shelfKey(withCode bool) memo.Key {
	key := memo.NewKey("shelf")
	entry := s.loaded[len(s.loaded)-1]
	for _, file := range entry.sources[:min(len(entry.sources), 1)] {
		name := disk.Absolute(s.shownAs[file])
		if filepath.Ext(s.options.Path) != sourceExtension {
			name = filepath.Dir(name)
		}
		addTexts(key, name)
	}
	addTexts(key, s.Variant, s.plan.Name())
	if key.Flag(&s.options.Tests); withCode {
		addTexts(key, s.plan.Profile().Name)
	}
	return key.Sum()
}
