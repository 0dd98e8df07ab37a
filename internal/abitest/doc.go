// Package abitest holds only tests. They compile the two halves of a program, one with secc and one
// with gcc, and see that the halves agree about every value and layout under each ABI.
package abitest
