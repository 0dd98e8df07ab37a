package main

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// processAllowance returns how large `ulimit -v` and `ulimit -d` let the heap grow.
func processAllowance() uint64 {
	var addresses, data, other uint64 // in pages
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &addresses, &other, &other, &other, &other, &data) // if not, nothing is known to be taken
	}
	// Go reserves far more than it uses, and takes addresses for the heap an arena at a time.
	const arenaBytes = 64 << 20
	used := mappedMemory()
	taken := func(pages uint64) uint64 { return max(pages*uint64(os.Getpagesize()), used) - used }
	return min(limitLess(syscall.RLIMIT_AS, taken(addresses)+arenaBytes), limitLess(syscall.RLIMIT_DATA, taken(data)))
}

func limitLess(resource int, taken uint64) uint64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(resource, &limit) != nil {
		return math.MaxUint64
	}
	return limit.Cur - min(limit.Cur, taken)
}
