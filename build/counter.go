package build

import (
	"math"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/state"
)

// counters holds the project's lock from before a counted build reads its numbers until it has
// written the new ones.
type counters struct {
	unlock   func()
	reserved map[string]manifest.Counter // by the key of a target
}

// countersOf returns the counters that a build advances, by the keys of their targets.
func countersOf(all []Options) map[string]manifest.Counter {
	found := map[string]manifest.Counter{}
	for _, each := range all {
		if at := each.place; at.isProduct && at.target.Counter != nil && each.BuildNumber == nil && !each.Emit.IsText() {
			found[at.target.Key] = *at.target.Counter
		}
	}
	return found
}

func (b *batch) failToCount(at config.Place, format string, args ...any) {
	var problems config.Problems
	problems.Errorf(diag.BuildCounter, at, format, args...).Helpf("`--build-number N` builds without counting")
	b.Diagnostics = b.Diagnostics.Merge(problems.Report())
}

// lockCounters waits for the lock, and returns nil if it cannot be had.
func lockCounters(b *batch) *counters {
	unlock, err := state.LockCounters(b.root)
	if err != nil {
		b.failToCount(config.Place{}, "%v", err)
		return nil
	}
	return &counters{unlock: unlock}
}

// reserve gives each counted compilation the next number, and reports whether there is one.
func (c *counters) reserve(b *batch, all []Options) bool {
	c.reserved = countersOf(all)
	for i := range all {
		counter, counted := c.reserved[all[i].Platform.ProjectTarget]
		if counted && counter.Value == math.MaxInt64 {
			b.failToCount(counter.At, "`%s` is the largest build number, so there is no next one", counter.Key)
			return false
		} else if counted {
			all[i].BuildNumber = new(counter.Value + 1)
		}
	}
	return true
}

// advance writes the new numbers into the manifest as it is now, which the user may have edited.
func (c *counters) advance(b *batch) {
	name := manifest.Path(b.root)
	current := manifest.Read(b.root, &config.Problems{})
	if current == nil {
		b.failToCount(config.Place{}, "`%s` became invalid during the build, so the build number was not written", name)
		return
	}
	var changes []manifest.Counter
	for _, before := range b.targets {
		reserved, counted := c.reserved[before.Key]
		switch now := current.Target(before.Key); {
		case !counted:
		case now == nil || now.Counter == nil || now.Counter.Key != reserved.Key || now.Counter.Value != reserved.Value:
			b.failToCount(config.Place{}, "`%s` changed during the build, so `%s` is left as it is", reserved.Key, name)
			return
		case !slices.Contains(changes, *now.Counter):
			changes = append(changes, *now.Counter)
		}
	}
	if err := disk.Edit(name, current.Advanced(changes)); err != nil {
		b.failToCount(config.Place{}, "cannot write the build number to `%s`: %s", name, disk.Reason(err))
	}
}
