//go:build !linux

package main

import "math"

// processAllowance is unlimited where the system does not enforce such limits.
func processAllowance() uint64 { return math.MaxUint64 }
