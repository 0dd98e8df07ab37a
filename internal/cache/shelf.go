package cache

import (
	"slices"
	"sync"

	"github.com/secc-lang/secc/internal/memo"
)

const (
	packBytes = 2 << 20
	// A pack that has been mostly unused for this many builds is dropped, after what is used of it has moved on.
	mostIdleBuilds = 4
	// Beyond this many small packs, they are joined.
	mostSmallPacks = 16
)

// Shelf is the small results of one program, of which there are several for each function.
// They lie in packs that never change, and an index says which packs are worth loading.
// A build adds a pack with what it has made, so it writes in proportion to what has changed.
type Shelf struct {
	*memo.Table
	// Note is what the last build wanted the next one to know.
	Note []byte

	store *Store
	key   memo.Key
	packs []pack
}

type pack struct {
	key     memo.Key
	idle    int
	entries []*memo.Entry
}

// Load returns the shelf of a program, which is empty if it has none yet.
func (s *Store) Load(program memo.Key) *Shelf {
	shelf := &Shelf{store: s, key: program}
	shelf.codeIndex(memo.NewReader(s.Get(program)))
	var group sync.WaitGroup
	for i := range shelf.packs {
		group.Go(func() {
			p := &shelf.packs[i]
			p.code(memo.NewReader(s.Get(p.key)))
		})
	}
	group.Wait()
	var all []*memo.Entry
	for _, p := range shelf.packs {
		all = append(all, p.entries...)
	}
	shelf.Table = memo.NewTable(all)
	return shelf
}

func (s *Shelf) codeIndex(c *memo.Coder) {
	c.Bytes(&s.Note)
	memo.Each(c, &s.packs, func(p *pack) {
		c.Key(&p.key)
		memo.Number(c, &p.idle)
	})
}

func (p *pack) code(c *memo.Coder) {
	memo.Each(c, &p.entries, func(entry **memo.Entry) {
		if c.Reading() {
			*entry = &memo.Entry{}
		}
		c.Key(&(*entry).Key)
		c.Bytes(&(*entry).Value)
	})
}

func (p *pack) sizes() (all, used int) {
	for _, entry := range p.entries {
		if all += len(entry.Value); entry.Used() {
			used += len(entry.Value)
		}
	}
	return all, used
}

// Save writes what the build has added, and drops what no build has needed for a while.
func (s *Shelf) Save() {
	loose := s.retire()
	var fresh []pack
	size := packBytes
	for _, entry := range slices.Concat(s.Added(), loose) {
		if size >= packBytes {
			fresh, size = append(fresh, pack{}), 0
		}
		last := &fresh[len(fresh)-1]
		last.entries, size = append(last.entries, entry), size+len(entry.Value)
	}
	var group sync.WaitGroup
	for i := range fresh {
		group.Go(func() {
			content, names := memo.NewWriter(), memo.NewKey("pack", s.key)
			fresh[i].code(content)
			for _, entry := range fresh[i].entries {
				names.Key(&entry.Key)
			}
			fresh[i].key = names.Sum()
			s.store.Put(fresh[i].key, content.Written())
		})
	}
	group.Wait()
	s.packs = append(s.packs, fresh...)
	index := memo.NewWriter()
	s.codeIndex(index)
	s.store.Put(s.key, index.Written())
}

// retire removes the packs that are not worth loading again, and returns their entries that still are.
func (s *Shelf) retire() (loose []*memo.Entry) {
	isSmall := func(p pack) bool { all, _ := p.sizes(); return all < packBytes/4 }
	small := 0
	for i := range s.packs {
		p := &s.packs[i]
		if all, used := p.sizes(); 2*used >= all {
			p.idle = 0
		} else {
			p.idle++
		}
		if isSmall(*p) {
			small++
		}
	}
	s.packs = slices.DeleteFunc(s.packs, func(p pack) bool {
		if len(p.entries) > 0 && p.idle <= mostIdleBuilds && (small <= mostSmallPacks || !isSmall(p)) {
			return false
		}
		for _, entry := range p.entries {
			if entry.Used() {
				loose = append(loose, entry)
			}
		}
		s.store.remove(p.key)
		return true
	})
	return loose
}
