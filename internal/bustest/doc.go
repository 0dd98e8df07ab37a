// Package bustest holds the tests that compare a program's bus transactions, as QEMU traces them,
// with what the language promises and with the evidence of an access plan.
package bustest
