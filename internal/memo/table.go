package memo

import (
	"sync"
	"sync/atomic"
)

// Entry is one result.
type Entry struct {
	Key   Key
	Value []byte
	used  atomic.Bool
}

// Used reports whether this build has asked for the entry, or made it again.
func (e *Entry) Used() bool { return e.used.Load() }

// Table holds the results of earlier builds, and gathers those of this one. It is safe for concurrent use.
type Table struct {
	earlier map[Key]*Entry

	lock  sync.Mutex
	added []*Entry
}

// NewTable returns a table of earlier results.
func NewTable(earlier []*Entry) *Table {
	t := &Table{earlier: make(map[Key]*Entry, len(earlier))}
	for _, entry := range earlier {
		t.earlier[entry.Key] = entry
	}
	return t
}

// Get returns what an earlier build has stored, or nil. It must not be changed.
func (t *Table) Get(key Key) []byte {
	entry := t.earlier[key]
	if entry == nil {
		return nil
	}
	entry.used.Store(true)
	return entry.Value
}

// Put stores what a writer holds for later builds, unless that has failed.
func (t *Table) Put(key Key, value *Coder) {
	if value.Failed() || t.Get(key) != nil {
		return
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	t.added = append(t.added, &Entry{Key: key, Value: value.Written()})
}

// Added returns the entries that this build has made.
func (t *Table) Added() []*Entry {
	t.lock.Lock()
	defer t.lock.Unlock()
	return t.added
}

// Tally counts how often a stage found its result. It is safe for concurrent use.
type Tally struct{ Reused, Made atomic.Int32 }

// Count counts one result, and passes on whether it was found.
func (t *Tally) Count(found bool) bool {
	if found {
		t.Reused.Add(1)
	} else {
		t.Made.Add(1)
	}
	return found
}
