package opt

type rangeAnalysis struct{}
