package profile

import (
	"bytes"

	pprof "github.com/google/pprof/profile"

	"github.com/secc-lang/secc/internal/descriptor"
)

// Pprof returns the profile in the format of `go tool pprof`. Each sample has one frame.
func (p *Profile) Pprof() ([]byte, error) {
	out := &pprof.Profile{
		SampleType: []*pprof.ValueType{{Type: "calls", Unit: "count"}, {Type: "iterations", Unit: "count"}}, DefaultSampleType: "calls",
		Mapping: []*pprof.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
	}
	values := func(c Count) []int64 { return []int64{c.of(descriptor.CallSite), c.of(descriptor.LoopSite)} }
	if p.IsHeap {
		out.DefaultSampleType, out.SampleType = "alloc_space", []*pprof.ValueType{
			{Type: "alloc_objects", Unit: "count"}, {Type: "alloc_space", Unit: "bytes"},
			{Type: "inuse_objects", Unit: "count"}, {Type: "inuse_space", Unit: "bytes"},
		}
		values = func(c Count) []int64 { return []int64{c.Events, c.Bytes, c.Events - c.Frees, c.Live} }
	}
	functions := map[string]*pprof.Function{}
	for _, count := range p.Counts {
		function := functions[count.Function]
		if function == nil {
			function = &pprof.Function{ID: uint64(len(out.Function) + 1), Name: count.Function, Filename: count.File}
			functions[count.Function], out.Function = function, append(out.Function, function)
		}
		location := &pprof.Location{
			ID: uint64(len(out.Location) + 1), Mapping: out.Mapping[0],
			Line: []pprof.Line{{Function: function, Line: int64(count.Line), Column: int64(count.Column)}},
		}
		out.Location = append(out.Location, location)
		out.Sample = append(out.Sample, &pprof.Sample{Location: []*pprof.Location{location}, Value: values(count)})
	}
	var packed bytes.Buffer
	err := out.Write(&packed)
	return packed.Bytes(), err
}
