package build

import (
	"cmp"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/layers"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// startUp assembles the run time's assembly files, and for firmware its vectors.
func (s *session) startUp(objects []*obj.File) (assembled []*obj.File, err error) {
	files, facts := layers.Assembly(s.plan.Layers()), s.startUpFacts(objects)
	if s.plan.IsFirmware() {
		files = append(files, s.vectors(objects))
	}
	for _, file := range files {
		text, err := file.Configured(func(name string) (string, bool) {
			parameter, known := facts.Parameter(name)
			return parameter.Text, known
		})
		if err != nil {
			return nil, err
		}
		object, err := codegen.Assemble(libraryPrefix+file.Name, text, s.plan)
		if err != nil {
			return nil, err
		}
		assembled = append(assembled, object)
	}
	return assembled, nil
}

// startUpFacts adds to the run time's parameters whether there is data to copy, and any static at all.
// Where other objects take part in the link, there may be.
func (s *session) startUpFacts(objects []*obj.File) *platform.Plan {
	inputs, _ := s.listedInputs(true)
	hasData := len(inputs) > 0 || !s.options.Emit.isLinked()
	hasStatics := hasData
	for _, object := range objects {
		for i := range object.Sections {
			if section := &object.Sections[i]; section.Flags&elf.SHF_WRITE != 0 {
				hasStatics, hasData = true, hasData || section.Type != elf.SHT_NOBITS
			}
		}
	}
	facts := s.plan.ForRuntime()
	return facts.WithParameters(append(facts.Parameters(),
		platform.Parameter{Name: "hasData", Kind: platform.BoolParameter, Text: strconv.FormatBool(hasData)},
		platform.Parameter{Name: "hasStatics", Kind: platform.BoolParameter, Text: strconv.FormatBool(hasStatics)}))
}

// refersTo reports whether an object needs a symbol that it does not define.
func refersTo(objects []*obj.File, name string) bool {
	return slices.ContainsFunc(objects, func(object *obj.File) bool {
		return slices.ContainsFunc(object.Symbols, func(symbol obj.Symbol) bool { return symbol.Name == name && symbol.Section == obj.Undefined })
	})
}

// checkOutputKind refuses an output that the platform cannot have.
func (s *session) checkOutputKind() {
	switch emit := s.options.Emit; {
	case s.isInstrumented() && (emit == StaticLibrary || filepath.Ext(s.options.Path) == irExtension):
		s.diagnostics.Platformf(diag.UnsupportedCombination, source.Span{}, "only a Sec program can be instrumented, as it writes its counters when it exits").
			Helpf("pass `--instrument none`")
	case s.plan.IsPortable():
		s.checkPortableOutput()
	case emit == CSource:
		s.diagnostics.Platformf(diag.UnsupportedCombination, source.Span{}, "only the back end `c` writes C").Helpf("add `--backend c`")
	case emit.isFlat() && !s.plan.IsFirmware():
		s.diagnostics.Platformf(diag.UnsupportedCombination, source.Span{}, "`bin` and `hex` are the contents of a device's flash, but the platform is `%s`", s.plan.Name()).
			Helpf("select a device with `--device`")
	case emit.isLinked() && s.plan.IsFirmware() && s.plan.Device() == nil:
		s.diagnostics.Platformf(diag.InvalidConfiguration, source.Span{}, "an image for `%s` needs a device, whose memories say where it goes", s.plan.Name()).
			Helpf("select one with `--device`, or build a library with `--emit staticlib`")
	}
}

// flatten turns the linked image into the output that was asked for.
func (s *session) flatten() error {
	if !s.options.Emit.isFlat() || s.Output == nil {
		return nil
	}
	flat, err := link.Flatten(s.Output)
	if s.Output = flat.Bytes; s.options.Emit == IntelHex {
		s.Output = flat.IntelHex()
	}
	return err
}

// reportOverflow says what fills a memory that is too small.
func (s *session) reportOverflow(overflow *link.OverflowError) {
	region := overflow.Region
	problem := s.diagnostics.Platformf(diag.ResourceBoundExceeded, source.Span{}, "the program needs %d bytes of the memory `%s`, but device %s has %s there: %d too few",
		overflow.Need, region.Name, s.plan.Device().Name, config.FormatSize(region.Size), overflow.Need-region.Size)
	var parts []link.Contributor
	for _, part := range overflow.Largest {
		parts = append(parts, link.Contributor{Name: fmt.Sprintf("`%s`", part.Name), Bytes: part.Bytes})
	}
	parts = append(parts, link.Contributor{Name: "the stack (`limits.main_stack`)", Bytes: overflow.StackBytes}, link.Contributor{Name: "the heap (`limits.heap`)", Bytes: overflow.HeapBytes})
	slices.SortStableFunc(parts, func(a, b link.Contributor) int { return cmp.Compare(b.Bytes, a.Bytes) })
	for _, part := range parts {
		if part.Bytes > 0 {
			problem.Note("%s takes %d bytes", part.Name, part.Bytes)
		}
	}
	if overflow.StackBytes == 0 && s.plan.Profile().Optimization != platform.OptimizeSize {
		problem.Helpf("`--profile size` makes the smallest code")
	}
}
