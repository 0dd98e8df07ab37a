package interp

// Evaluate is the arithmetic on exact values, for a test that holds the fast arithmetic against it.
var Evaluate = evaluate
