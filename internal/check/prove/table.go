package prove

const fanOut = 4

// A table is a persistent map from small numbers. Nil is the empty one, and the zero T is no entry.
// The root holds key 0, and the children of key k are those from fanOut*k+1 on. States that derive
// from each other share most nodes, so comparing two costs only as much as they differ.
type table[T comparable] struct {
	item     T
	children [fanOut]*table[T]
}

// route is the way from the root to a key, with its first turn last.
type route struct {
	turns  [16]uint8
	length int
}

func routeTo(key int32) (r route) {
	for ; key > 0; key = (key - 1) / fanOut {
		r.turns[r.length] = uint8((key - 1) % fanOut)
		r.length++
	}
	return r
}

func (t *table[T]) get(key int32) (item T) {
	r := routeTo(key)
	for i := r.length - 1; i >= 0 && t != nil; i-- {
		t = t.children[r.turns[i]]
	}
	if t != nil {
		item = t.item
	}
	return item
}

func (t *table[T]) clone() *table[T] {
	fresh := new(table[T])
	if t != nil {
		*fresh = *t
	}
	return fresh
}

func (t *table[T]) with(key int32, item T) *table[T] {
	r, root := routeTo(key), t.clone()
	at := root
	for i := r.length - 1; i >= 0; i-- {
		child := &at.children[r.turns[i]]
		*child = (*child).clone()
		at = *child
	}
	at.item = item
	return root
}

// A budget bounds the work that would otherwise be quadratic in a contrived body.
// When it runs out facts are forgotten, which is always sound.
type budget int

func (b *budget) spend(work int) bool {
	*b = max(*b-budget(work), 0)
	return *b > 0
}

// intersect keeps the keys of both tables, and combines the items that differ.
func (t *table[T]) intersect(other *table[T], work *budget, combine func(x, y T) T) *table[T] {
	if t == other {
		return t
	}
	if t == nil || other == nil || !work.spend(1) {
		return nil
	}
	var result table[T]
	var none T
	if t.item == other.item {
		result.item = t.item
	} else if t.item != none && other.item != none {
		result.item = combine(t.item, other.item)
	}
	for i := range int32(fanOut) {
		result.children[i] = t.children[i].intersect(other.children[i], work, combine)
	}
	switch result {
	case table[T]{}:
		return nil
	case *other:
		return other
	case *t:
		return t
	}
	return result.clone()
}

// beyond visits the entries that other does not share. The roots of both hold key.
func (t *table[T]) beyond(other *table[T], key int32, work *budget, visit func(key int32, item T)) {
	if t == other || t == nil || !work.spend(1) {
		return
	}
	var none table[T]
	if other == nil {
		other = &none
	}
	if t.item != none.item && t.item != other.item {
		visit(key, t.item)
	}
	for i := range int32(fanOut) {
		t.children[i].beyond(other.children[i], fanOut*key+1+i, work, visit)
	}
}
