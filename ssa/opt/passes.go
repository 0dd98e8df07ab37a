package opt

import "slices"

// pass is one step of the work on a function.
type pass struct {
	name string
	// run reports whether it changed the function, or for a test, whether that holds.
	run func(*worker) bool
	// then runs if run returns true. A change by a pass that has none is left for the next tidy.
	then     []pass
	rounds   int  // it runs again, up to this many times in all, as long as it returns true
	forSpeed bool // it trades size for speed
}

// requiredPasses are all that runs without optimisation.
var requiredPasses = []pass{
	{name: "expand constructors", run: expandConstructors},
	{name: "expand closure calls", run: expandClosureCalls},
	{name: "inline transparent", run: inlineTransparent, rounds: 8},
	{name: "summarize", run: summarize},
}

// cleanUp clears away what other passes leave behind.
var cleanUp = []pass{
	{name: "simplify", run: simplify},
	{name: "dead code", run: removeDeadCode},
	{name: "control flow", run: simplifyControlFlow},
	{name: "find gaps", run: isHugeAndSparse, then: []pass{{name: "compact", run: compact}, {name: "gather leaves", run: gatherLeaves}}},
	{name: "tidied", run: func(w *worker) bool { w.isUntidy = false; return false }},
}

// tidy cleans up if anything has changed since the last time.
var tidy = pass{name: "tidy", run: func(w *worker) bool { return w.isUntidy }, then: cleanUp}

// memoryPasses take values out of memory.
var memoryPasses = []pass{
	tidy,
	{name: "scalar replacement", run: replaceScalars, rounds: 3, then: cleanUp},
	{name: "forward memory", run: forwardMemory},
	tidy,
	{name: "find slots", run: hasSlots, then: []pass{
		{name: "dead stores", run: removeDeadStores},
		{name: "scalar replacement", run: replaceScalars, then: cleanUp},
	}},
}

// invariantPasses take work out of loops.
var invariantPasses = []pass{
	tidy,
	{name: "rotate loops", run: rotateLoops, then: cleanUp},
	{name: "hoist invariants", run: hoistInvariants},
	{name: "peel loops", run: peelLoops, forSpeed: true, then: slices.Concat(cleanUp, memoryPasses)},
	{name: "promote memory", run: promoteMemory, forSpeed: true, then: []pass{{name: "scalar replacement", run: replaceScalars}}},
}

// earlyPasses run on callees before their callers. They leave a function small, and easy to analyse once inlined.
var earlyPasses = slices.Concat([]pass{
	{name: "expand constructors", run: expandConstructors},
	{name: "bind variables", run: bindVariables},
	{name: "gather leaves", run: gatherLeaves},
	{name: "inline", run: inlineProfitable},
	{name: "scalar replacement", run: replaceScalars},
}, cleanUp, memoryPasses, []pass{
	{name: "inline", run: inlineProfitable, rounds: 4, then: slices.Concat(cleanUp, memoryPasses)},
	{name: "inline transparent", run: inlineTransparent, rounds: 8},
	{name: "thread jumps", run: threadJumps, rounds: 3, then: cleanUp},
	{name: "constants", run: propagateConstants, then: cleanUp},
	{name: "ranges", run: analyzeRanges},
	{name: "unroll fully", run: unrollFully, rounds: 2, forSpeed: true, then: slices.Concat(cleanUp, memoryPasses)},
	{name: "forward memory", run: forwardMemory},
	{name: "find promises", run: needsPromises, then: invariantPasses},
	{name: "dead stores", run: removeDeadStores},
	tidy,
	{name: "compact", run: compact},
	{name: "summarize", run: summarize},
})

// learnAgain follows a late pass that has given range analysis something new to work on.
var learnAgain = append(slices.Clone(cleanUp), pass{name: "ranges", run: analyzeRanges})

// latePasses run on the functions that are left, and shape them for a back end.
var latePasses = slices.Concat([]pass{
	{name: "gather leaves", run: gatherLeaves},
	{name: "constant arguments", run: useConstantArguments, then: learnAgain},
	{name: "expand closure calls", run: expandClosureCalls},
	{name: "inline recursion", run: inlineRecursion, forSpeed: true, then: learnAgain},
	{name: "combine loads", run: combineLoads},
	{name: "form switches", run: formSwitches},
	{name: "if-conversion", run: convertBranches, rounds: 3, then: []pass{{name: "control flow", run: simplifyControlFlow}}},
	{name: "find loops", run: hasLoops, then: slices.Concat(invariantPasses, []pass{
		{name: "if-conversion", run: convertBranches, then: cleanUp},
		{name: "version loops", run: versionLoops, forSpeed: true, then: learnAgain},
		{name: "bulk loops", run: replaceBulkLoops},
		{name: "reduce strength", run: reduceStrength, forSpeed: true, then: cleanUp},
		{name: "unroll partly", run: unrollPartly, forSpeed: true},
	})},
	{name: "expand divisions", run: expandDivisions},
	{name: "dead code", run: removeDeadCode},
	{name: "control flow", run: simplifyControlFlow},
	{name: "sink", run: sinkCode},
	{name: "lay out", run: layOut},
	{name: "compact", run: compact},
	{name: "restore debug values", run: restoreDebugValues},
})

func hasLoops(w *worker) bool { return len(w.needLoops().All) > 0 }

func hasSlots(w *worker) bool { return len(w.f.Slots) > 0 }
