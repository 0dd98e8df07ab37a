package build

import (
	"debug/elf"
	"strconv"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/layers"
	"github.com/secc-lang/secc/internal/vectors"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// startUp assembles the run time's assembly files, and for firmware its vectors.
func (s *session) startUp(objects []*obj.File) (assembled []*obj.File, err error) {
	files, facts := layers.Assembly(s.plan.Layers()), s.startUpFacts(objects)
	if s.plan.IsFirmware() {
		files = append(files, layers.File{Name: "vectors.s", Text: vectors.Assembly(s.plan, s.handlers, refersTo(objects, vectors.ClockStart))})
	}
	for _, file := range files {
		object, err := s.assemble(file, func(name string) (string, bool) {
			parameter, known := facts.Parameter(name)
			return parameter.Text, known
		})
		if err != nil {
			return nil, err
		}
		assembled = append(assembled, object)
	}
	return assembled, nil
}

// assemble compiles an assembly file of the run time, under the values that config gives.
func (s *session) assemble(file layers.File, config func(name string) (text string, known bool)) (*obj.File, error) {
	text, err := file.Configured(config)
	if err != nil {
		return nil, err
	}
	return codegen.Assemble(libraryPrefix+file.Name, text, s.plan)
}

// startUpFacts adds to the run time's parameters whether there is data to copy, and any static at all.
// Where other objects take part in the link, there may be.
func (s *session) startUpFacts(objects []*obj.File) *platform.Plan {
	inputs, _ := s.listedInputs(nativeObjects)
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
