package main

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

// Go ends a process that runs out of memory with a dump of its stacks, and the system kills it
// without a word. So secc watches its heap, and gives up with a diagnostic shortly before that.
const (
	watchInterval = 10 * time.Millisecond // small builds are over before the first look
	// Shares of the memory that is available. The rest is for what is allocated between two looks.
	mostLivePercent   = 72
	collectAtPercent  = 80
	mostMappedPercent = 92
)

// watchMemory calls giveUp if, before stop is called, what is alive leaves too little room. $GOMEMLIMIT turns it off.
func watchMemory(giveUp func(available uint64)) (stop func()) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	ticker := time.NewTicker(watchInterval)
	go func() {
		<-ticker.C
		available := availableMemory()
		debug.SetMemoryLimit(int64(available / 100 * collectAtPercent))
		for liveHeap() < available/100*mostLivePercent && mappedMemory() < available/100*mostMappedPercent {
			<-ticker.C
		}
		giveUp(available)
	}()
	return ticker.Stop
}

// availableMemory returns the least of what the machine, the container and the process's own limits leave for the heap.
func availableMemory() uint64 {
	available := min(processAllowance(), math.MaxInt)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil && bytes > 0 {
			available = min(available, bytes)
		}
	}
	return available
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// liveHeap returns what the last collection has found in use.
func liveHeap() uint64 { return metric("/gc/heap/live:bytes") }

// mappedMemory includes the gaps between what is in use.
func mappedMemory() uint64 { return metric("/memory/classes/total:bytes") }

func (r *reporter) reportExhaustion(available uint64) {
	problem := &diag.Diagnostic{
		ID: diag.OutOfMemory, Message: fmt.Sprintf("this needs more memory than the %d MiB that secc can use here", available>>20),
		Help: []string{"raise the limit of the process or of its container; for several variants, `-j 1` builds one at a time"},
	}
	_ = r.report(diag.NewReport([]*diag.Diagnostic{problem}, &source.FileSet{}, nil), os.Stdout, nil) // it says what is known: that this is a failure
	os.Exit(statusFailure)
}
