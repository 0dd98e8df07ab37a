package opt

import (
	"sync"
	"sync/atomic"

	"github.com/secc-lang/secc/ssa"
)

// schedule runs job on every function. The members of a group go to one worker, in order.
// With bottomUp, a group waits for all that it mentions, so whatever a job can come to know
// about another function is the same on every run. So is the error: that of the first group.
func (g *symbolGraph) schedule(workers []worker, bottomUp bool, job func(*worker, *ssa.Func) error) error {
	count := len(g.groups)
	if count == 0 {
		return nil
	}
	waiting, users := make([]atomic.Int32, count), make([][]int32, count)
	ready := make(chan int32, count)
	for group := range int32(count) {
		if bottomUp {
			waiting[group].Store(g.enlist(group, users))
		}
		if waiting[group].Load() == 0 {
			ready <- group
		}
	}
	failures := make([]error, count)
	var finished atomic.Int32
	var running sync.WaitGroup
	for i := range workers {
		running.Go(func() {
			for group := range ready {
				for _, symbol := range g.groups[group] {
					if f := g.module.Symbols[symbol].Func; f != nil && failures[group] == nil {
						failures[group] = job(&workers[i], f)
					}
				}
				for _, user := range users[group] {
					if waiting[user].Add(-1) == 0 {
						ready <- user
					}
				}
				if int(finished.Add(1)) == count {
					close(ready)
				}
			}
		})
	}
	running.Wait()
	for _, err := range failures {
		if err != nil {
			return err
		}
	}
	return nil
}

// enlist adds group to the users of each other group that it mentions, and counts those.
func (g *symbolGraph) enlist(group int32, users [][]int32) (count int32) {
	for _, symbol := range g.groups[group] {
		for _, other := range g.mentions[symbol] {
			used := g.groupOf[other]
			if list := users[used]; used != group && (len(list) == 0 || list[len(list)-1] != group) {
				users[used] = append(list, group)
				count++
			}
		}
	}
	return count
}
