// Package libtest has the tests of the Sec library that need Go: those that compare it with another
// implementation, and those that put a program in a situation that it cannot make for itself.
// The Sec programs that they run are in testdata.
package libtest
