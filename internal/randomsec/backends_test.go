package randomsec_test

import (
	"bytes"
	"cmp"
	"flag"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/randomsec"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

var (
	backends = flag.String("backends", "native,c,pcode,jvm", "the back ends that TestBackends tries")
	gccEvery = flag.Uint64("gcc-every", 37, "one build of C in so many goes through gcc, and the rest through tcc")
)

const (
	inOrder  = "register-allocation,peephole"
	reversed = "peephole,register-allocation"
)

// variation chooses a profile and a subset of the back end's passes. Any 8 numbers in a row give
// every subset, and any 24 give each with every profile.
func variation(number uint64) (profile, passes string) {
	profiles := [...]string{"debug", "release", "size"}
	subsets := [...]string{
		"none", "register-allocation", "instruction-scheduling", "peephole",
		"register-allocation,instruction-scheduling", inOrder, "instruction-scheduling,peephole", "all",
	}
	return profiles[number%uint64(len(profiles))], subsets[number%uint64(len(subsets))]
}

// TestBackends tries each of many small programs once on every back end.
func TestBackends(t *testing.T) {
	collectRarely(t)
	for _, backend := range strings.Split(*backends, ",") {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			tryBackend(t, platform.Backend(backend))
		})
	}
}

func tryBackend(t *testing.T, backend platform.Backend) {
	j := judge{request: platform.Request{Backend: string(backend)}, folder: t.TempDir()}
	size, options := cmp.Or(*join, 2), randomsec.Options{Small: true, WordBits: 8 * resolve(t, j.request).Machine().WordBytes}
	all := groups(cmp.Or(*programs, 8*size), size, options)
	j.run = runnerOf(t, backend, len(all))
	var tried, builds, panics, throughGCC, orders, faults uint64
	for _, g := range all {
		number, c := g.first/size, g.testCase(t)
		j.request.Profile, j.request.BackendOptimizations = variation(number)
		if backend == platform.CBackend {
			if j.cc = "tcc"; (number+1)%*gccEvery == 0 {
				j.cc, throughGCC = "gcc", throughGCC+1
			}
			testtool.Need(t, j.cc)
		}
		if tried, builds = tried+g.count, builds+1; c.Panic != "" {
			panics++
		}
		if !j.passes(t, g, c) {
			if faults++; faults == mostFaults {
				break
			}
		} else if j.request.BackendOptimizations == inOrder {
			orders++
			j.compareOrders(t, g, c)
		}
	}
	t.Logf("%s: programs %d, builds %d, through gcc %d, panics %d, orders compared %d, faults %d", backend, tried, builds, throughGCC, panics, orders, faults)
}

func (j judge) compareOrders(t *testing.T, g group, c randomsec.Case) {
	emit := build.Executable
	if j.cc != "" { // what a C compiler makes may name its temporary folder
		emit = build.CSource
	}
	var outputs [2][]byte
	for i, passes := range [...]string{inOrder, reversed} {
		j.request.BackendOptimizations = passes
		result, found := j.compile(t, c, emit)
		if found != nil {
			t.Fatalf("%v, %v: %s: %s", j, g, found.class, found.detail)
		}
		outputs[i] = result.Output
	}
	if !bytes.Equal(outputs[0], outputs[1]) {
		t.Errorf("%v, %v: the output differs from that of %s", j, g, inOrder)
	}
}
