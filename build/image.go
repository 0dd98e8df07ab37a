package build

import (
	"bytes"
	"debug/elf"
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/entrypoint"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
)

// link makes the output of a program's objects, the target's own `objects`, and the run time's
// start-up code if they have the function that it calls.
func (s *session) link(objects []*obj.File) error {
	compiled := len(objects)
	if s.options.Emit != StaticLibrary && defines(objects, entrypoint.Start) && !defines(objects, s.plan.Image().Entry) {
		startUp, err := s.startUp(objects)
		if err != nil {
			return err
		}
		objects = append(objects, startUp...)
	} else if refersTo(objects, stackSwitch) {
		s.diagnostics.Platformf(diag.UnsupportedCombination, source.Span{}, "`spawn` needs secc's own start-up code, which this output does not have").
			Helpf("build an executable that starts at `main`, or take `spawn` out of the library")
		return errReported
	}
	request := link.Request{Objects: slices.Clip(objects), Image: s.plan.Image(), Memory: link.MemoryOf(s.plan)}
	request.Strip, request.CompressDebug = s.plan.Profile().Strip, s.plan.Profile().CompressDebug
	if s.options.Emit.isLinked() {
		if err := s.boundStack(&request, compiled); err != nil {
			return err
		}
		objects = slices.Clip(request.Objects)
	}
	if s.addNativeInputs(&request); s.problems.Failed() {
		return nil
	}
	var err error
	if s.options.Emit.isLinked() {
		s.Output, err = s.linkImage(request)
	} else {
		s.Output, err = s.combine(withNeededMembers(request))
	}
	if err == nil && s.options.KeepIntermediates && s.options.Emit == Executable {
		err = s.keepObject(objects)
	}
	// What is wrong with objects that are not secc's own is no bug of its, nor is an odd memory map.
	if err = s.reportSymbols(err); err != nil && (len(request.Objects)+len(request.Members) > len(objects) || request.Memory != nil) {
		s.diagnostics.Errorf(diag.LinkFailure, source.Span{}, "%v", err)
		return nil
	}
	return s.reportLargeImage(objects, err)
}

// addNativeInputs adds the `objects` of the manifest. One that is borrowed is linked only if needed.
func (s *session) addNativeInputs(request *link.Request) {
	inputs, borrowed := s.listedInputs(nativeObjects)
	machine := elf.Machine(request.Image.ELFMachine)
	for _, input := range inputs {
		name := disk.Shown(input.Path)
		text, unreadable := s.readInput(input.Path)
		files, isArchive, invalid := decodeObjects(name, []byte(text))
		foreign := slices.IndexFunc(files, func(file *obj.File) bool { return file.Machine != machine })
		switch {
		case borrowed && (invalid != nil || foreign >= 0):
		case unreadable != nil:
			s.problems.Errorf(diag.InvalidObject, input.At, "cannot read `%s`: %s", name, disk.Reason(unreadable))
		case invalid != nil:
			s.problems.Errorf(diag.InvalidObject, input.At, "%v", invalid)
		case foreign >= 0:
			s.problems.Errorf(diag.UnsupportedCombination, input.At, "`%s` is for another architecture: it has code for %v, and this build is for %s",
				files[foreign].Name, files[foreign].Machine, s.plan.Name()).
				Helpf("name the objects of each variant in `[target.%s.variant.VARIANT]`", s.Target)
		case isArchive || borrowed:
			request.Members = append(request.Members, files...)
		default:
			request.Objects = append(request.Objects, files...)
		}
	}
}

// decodeObjects returns an ELF object, or the members of an archive.
func decodeObjects(name string, data []byte) (files []*obj.File, isArchive bool, err error) {
	if obj.IsArchive(data) {
		files, err = obj.ReadArchive(name, data)
		return files, true, err
	}
	file, err := obj.Read(name, data)
	if err != nil {
		return nil, false, err
	}
	return []*obj.File{file}, false, nil
}

// withNeededMembers returns the objects of a request, and the members that define what they lack.
func withNeededMembers(request link.Request) []*obj.File {
	if len(request.Members) == 0 {
		return request.Objects
	}
	providers := map[string]*obj.File{}
	provide := func(file, provider *obj.File) {
		for _, symbol := range file.Symbols {
			if symbol.Binding != elf.STB_LOCAL && symbol.Section != obj.Undefined {
				providers[symbol.Name] = provider
			}
		}
	}
	for _, member := range slices.Backward(request.Members) {
		provide(member, member)
	}
	objects := slices.Clip(request.Objects)
	for _, object := range objects {
		provide(object, nil)
	}
	for i := 0; i < len(objects); i++ { // it grows
		for _, symbol := range objects[i].Symbols {
			if member := providers[symbol.Name]; member != nil && symbol.Section == obj.Undefined && symbol.Binding == elf.STB_GLOBAL {
				objects = append(objects, member)
				provide(member, nil)
			}
		}
	}
	return objects
}

// combine returns one object, or an archive of it.
func (s *session) combine(objects []*obj.File) ([]byte, error) {
	combined, err := link.Combine(objects)
	if err != nil {
		return nil, err
	}
	hideHelpers(combined)
	if s.options.Emit != StaticLibrary {
		return obj.Write(combined)
	}
	combined.Name = s.programName() + ".o"
	return obj.WriteArchive([]*obj.File{combined})
}

func (s *session) keepObject(objects []*obj.File) error {
	data, err := s.combine(objects)
	s.intermediates = append(s.intermediates, intermediate{".o", data})
	return err
}

// linkImage returns the executable or its map.
func (s *session) linkImage(request link.Request) ([]byte, error) {
	var text bytes.Buffer
	if s.options.Emit == Map || s.options.KeepIntermediates {
		request.Map = &text
	}
	image, err := link.Link(request)
	if s.options.Emit == Map {
		return text.Bytes(), err
	}
	if s.options.KeepIntermediates {
		s.intermediates = append(s.intermediates, intermediate{".map", text.Bytes()})
	}
	return image, err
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
