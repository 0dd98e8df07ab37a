package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	firstCollectionPercent = 6400      // Go first collects at 4 MB times the percentage, which makes this 256 MB
	roomyHeap              = 640 << 20 // up to which a build trades memory for time
	leastPercent           = 25
	mostPercent            = 200
)

// relaxCollector lets small builds never collect, and large ones seldom: nearly all that a stage
// allocates lives until it ends.
func relaxCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(firstCollectionPercent)
		adjustAfterCollection()
	}
}

// adjustAfterCollection leaves less slack the more memory is in use.
func adjustAfterCollection() {
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		percent := 100*roomyHeap/max(int64(liveHeap()), 1) - 100
		debug.SetGCPercent(int(min(max(percent, leastPercent), mostPercent)))
		adjustAfterCollection()
	}, struct{}{})
}
