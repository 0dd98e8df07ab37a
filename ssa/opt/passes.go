package opt

import "slices"

// pass is one step of the work on a function.
type pass struct {
	name string
	// run reports whether it changed the function in a way that makes then worth running.
	run      func(*worker) bool
	then     []pass
	rounds   int  // it runs again, up to this many times in all, as long as it reports a change
	forSpeed bool // it trades size for speed
}

// requiredPasses are all that runs without optimisation.
var requiredPasses = []pass{
	{name: "expand constructors", run: expandConstructors},
	{name: "expand closure calls", run: expandClosureCalls},
	{name: "inline transparent", run: inlineTransparent, rounds: 8},
	{name: "summarize", run: summarize},
}

// tidyPasses clear up after a pass that has changed something.
var tidyPasses = []pass{
	{name: "simplify", run: simplify},
	{name: "dead code", run: removeDeadCode},
	{name: "control flow", run: simplifyControlFlow},
}

// memoryPasses take values out of memory.
var memoryPasses = []pass{
	{name: "scalar replacement", run: replaceScalars, rounds: 3, then: tidyPasses},
	{name: "forward memory", run: forwardMemory, then: slices.Concat(tidyPasses, []pass{
		{name: "dead stores", run: removeDeadStores},
		{name: "scalar replacement", run: replaceScalars, then: tidyPasses},
	})},
}

// invariantPasses take work out of loops.
var invariantPasses = []pass{
	{name: "rotate loops", run: rotateLoops, forSpeed: true, then: tidyPasses},
	{name: "hoist invariants", run: hoistInvariants, then: tidyPasses},
	{name: "peel loops", run: peelLoops, forSpeed: true, then: slices.Concat(tidyPasses, memoryPasses)},
	{name: "promote memory", run: promoteMemory, then: memoryPasses},
}

func hasLoops(w *worker) bool { return len(w.needLoops().All) > 0 }

// earlyPasses run on callees before their callers. They leave a function small, and easy to analyse once inlined.
var earlyPasses = slices.Concat([]pass{
	{name: "expand constructors", run: expandConstructors},
	{name: "gather leaves", run: gatherLeaves},
	{name: "inline", run: inlineProfitable},
	{name: "scalar replacement", run: replaceScalars},
}, tidyPasses, memoryPasses, []pass{
	{name: "inline", run: inlineProfitable, rounds: 4, then: slices.Concat(tidyPasses, memoryPasses)},
	{name: "inline transparent", run: inlineTransparent, rounds: 8, then: tidyPasses},
	{name: "thread jumps", run: threadJumps, rounds: 3, then: tidyPasses},
	{name: "constants", run: propagateConstants, then: tidyPasses},
	{name: "ranges", run: analyzeRanges, then: tidyPasses},
	{name: "unroll fully", run: unrollFully, rounds: 2, forSpeed: true, then: slices.Concat(tidyPasses, memoryPasses)},
	{name: "forward memory", run: forwardMemory, then: tidyPasses},
	{name: "find promises", run: needsPromises, then: invariantPasses},
	{name: "dead stores", run: removeDeadStores},
	{name: "dead code", run: removeDeadCode},
	{name: "compact", run: compact},
	{name: "summarize", run: summarize},
})

// latePasses run on the functions that are left, and shape them for a back end.
var latePasses = []pass{
	{name: "gather leaves", run: gatherLeaves},
	{name: "expand closure calls", run: expandClosureCalls, then: tidyPasses},
	{name: "inline recursion", run: inlineRecursion, forSpeed: true, then: slices.Concat(tidyPasses, []pass{
		{name: "ranges", run: analyzeRanges, then: tidyPasses},
	})},
	{name: "combine loads", run: combineLoads, then: tidyPasses},
	{name: "form switches", run: formSwitches, then: tidyPasses},
	{name: "if-conversion", run: convertBranches, rounds: 3, then: tidyPasses},
	{name: "find loops", run: hasLoops, then: invariantPasses},
	{name: "expand divisions", run: expandDivisions, then: tidyPasses},
	{name: "bulk loops", run: replaceBulkLoops, then: tidyPasses},
	{name: "reduce strength", run: reduceStrength, forSpeed: true, then: tidyPasses},
	{name: "unroll partly", run: unrollPartly, forSpeed: true, then: tidyPasses},
	{name: "sink", run: sinkCode},
	{name: "lay out", run: layOut},
	{name: "compact", run: compact},
}
