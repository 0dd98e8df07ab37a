package build

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/internal/cache"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/stored"
	"github.com/secc-lang/secc/ssa"
)

// A build asks the cache for less and less: its output; then its IR before optimisation; then the
// checks of each module, and each function as each stage leaves it. docs/cache.md has the reasons.

// DefaultCache returns the folder that the command uses: $SECC_CACHE, or else one in the user's
// cache folder. It is empty if there is none.
func DefaultCache() string {
	if folder := os.Getenv("SECC_CACHE"); folder != "" {
		return folder
	}
	if folder, err := os.UserCacheDir(); err == nil {
		return filepath.Join(folder, "secc")
	}
	return ""
}

// ClearCache removes what secc has put in a cache folder, and nothing else. It returns the size of that.
func ClearCache(folder string) (int64, error) { return cache.Clear(folder) }

// errRecalled ends a pipeline whose result has been found in the cache.
var errRecalled = errors.New("the result is known")

// recollection is what one session has to do with the cache.
type recollection struct {
	store *cache.Store
	shelf *cache.Shelf // nil until it is needed

	sums          map[*module]memo.Key // of each module's own sources
	program       memo.Key             // all that the front end reads; zero until that is loaded
	output        memo.Key             // zero if the output is not to be kept
	ownFrom       int                  // the diagnostics before this one are found in every build
	otherProblems int                  // how many diagnostics point into the configuration

	module *ssa.Module
	bodies *stored.Bodies
	// isPartial says that some source has not been looked at, so errors may differ from those of a full build.
	isPartial bool
}

// withCache runs a pipeline with the cache, if there is one. A build that fails after skipping
// anything is run again without it, so that errors never depend on what was cached.
func withCache(options Options, start func(Options, func(*session) error) (*Result, error), pipeline func(*session) error) (*Result, error) {
	var store *cache.Store
	if options.Cache != "" && !options.Verify && filepath.Ext(options.Path) != irExtension {
		store = cache.Open(options.Cache, cache.DefaultLimit)
	}
	if store == nil {
		return start(options, pipeline)
	}
	r := &recollection{store: store}
	result, err := start(options, func(s *session) error {
		if !s.isInstrumented() { // the numbers of its sites make each function depend on all the others
			s.cache = r
		}
		switch err := pipeline(s); {
		case errors.Is(err, errRecalled):
			return nil
		case err != nil || r.program == memo.Key{}:
			return err
		}
		return s.stage("cache", func() error { s.remember(); return nil })
	})
	if err != nil || !r.isPartial || !result.Diagnostics.Failed() {
		return result, err
	}
	result, err = start(options, pipeline)
	result.Reuse = []string{"nothing reused: a build with errors checks everything"}
	return result, err
}

// table returns the results of earlier builds, or nil if there is no cache.
func (r *recollection) table() *memo.Table {
	if r == nil {
		return nil
	}
	return r.shelf.Table
}

// awaitsCache reports whether the cache has yet to be asked about the modules that are being loaded.
func (s *session) awaitsCache() bool { return s.cache != nil && s.cache.program == memo.Key{} }

// findings is what the front end says of a program besides its IR.
type findings struct {
	Diagnostics []*diag.Diagnostic
	Externs     map[string]source.Span
	Header      []byte
	Evidence    []byte
	Handlers    []mir.Handler
	Stacks      map[string]int64
}

func (s *session) writeFindings(record *memo.Coder) {
	memo.Fields(record, &findings{s.diagnostics.Items()[s.cache.ownFrom:], s.externs, s.Header, s.evidence, s.handlers, s.foreignStacks})
}

func (s *session) adopt(found *findings) {
	for _, d := range found.Diagnostics {
		s.diagnostics.Add(d)
	}
	s.evidence = found.Evidence
	s.externs, s.Header, s.handlers, s.cache.isPartial = found.Externs, found.Header, found.Handlers, false
	s.foreignStacks = found.Stacks
}

// recall looks for the result of the loaded program. It returns errRecalled if it has found the
// output, and the IR if it has found that. Otherwise it prepares the modules for checking.
func (s *session) recall(wanted purpose, withCode bool) (*ssa.Module, error) {
	r := s.cache
	if s.diagnostics.ErrorCount() > 0 {
		return nil, errReported
	}
	r.ownFrom, r.otherProblems = len(s.diagnostics.Items()), s.configurationProblems()
	if err := s.fingerprintModules(wanted); err != nil {
		return nil, err
	}
	var found findings
	if r.output = s.outputKey(withCode); r.output != (memo.Key{}) {
		record := memo.NewReader(r.store.Get(r.output))
		memo.Fields(record, &found)
		var output []byte
		if record.Bytes(&output); !record.Failed() {
			s.adopt(&found)
			s.Output = output
			s.Reuse = []string{"reused the whole result: nothing has changed"}
			return nil, errRecalled
		}
	}
	r.shelf = r.store.Load(s.shelfKey(withCode))
	if withCode {
		record := memo.NewReader(r.shelf.Get(s.loweredKey()))
		memo.Fields(record, &found)
		if r.module, r.bodies = stored.ReadModule(record, r.shelf.Table); r.module != nil {
			s.adopt(&found)
			s.explainModules(true)
			return r.module, nil
		}
	}
	return nil, s.recallModules()
}

// recallModules marks the modules whose check is on record, and parses the bodies of the others.
func (s *session) recallModules() error {
	s.cache.isPartial = false
	for _, m := range s.loaded {
		m.Recalled = !m.Library && s.cache.shelf.Get(m.RecordKey()) != nil
		s.cache.isPartial = s.cache.isPartial || m.Recalled
	}
	s.explainModules(false)
	err := s.parseBodies(slices.DeleteFunc(slices.Clone(s.loaded), func(m *module) bool { return m.Recalled }))
	// What the parser says of a body is said only if that is parsed, so such a module gets no record.
	for _, d := range s.diagnostics.Items()[s.cache.ownFrom:] {
		for _, m := range s.loaded {
			if slices.Contains(m.sources, s.files.File(d.Span.Start)) {
				m.Fingerprint = memo.Key{}
			}
		}
	}
	return err
}

// rememberLowered keeps the result of the front end, before the optimiser changes it.
func (s *session) rememberLowered(module *ssa.Module, bodies *stored.Bodies) {
	s.cache.module, s.cache.bodies = module, bodies
	if s.configurationProblems() == s.cache.otherProblems {
		record := memo.NewWriter()
		s.writeFindings(record)
		bodies.WriteModule(record)
		s.cache.shelf.Put(s.loweredKey(), record)
	}
}

// remember writes to the cache what a build without errors has made.
func (s *session) remember() {
	r, saved := s.cache, make(chan struct{})
	s.explainFunctions()
	r.shelf.Note = s.noteForNextBuild()
	go func() {
		defer close(saved)
		r.shelf.Save()
	}()
	if r.output != (memo.Key{}) && s.configurationProblems() == r.otherProblems {
		record := memo.NewWriter()
		s.writeFindings(record)
		record.Bytes(&s.Output)
		r.store.PutPlain(r.output, record.Written())
	}
	<-saved
}

// configurationProblems counts the diagnostics that point into the manifest. Their positions are
// in no key, so a step that adds one is not kept.
func (s *session) configurationProblems() int { return len(s.Diagnostics) + len(s.problems.Report()) }

// storedForm returns what holds the functions of a module, or nil.
func (s *session) storedForm(module *ssa.Module) *stored.Bodies {
	if s.cache == nil || s.cache.module != module {
		return nil
	}
	return s.cache.bodies
}
