package types

import "strconv"

// Collection says which of the owning collections a struct of the core is.
//
// All of them keep their elements side by side, on the heap or inline, so the stages after the
// checker treat them as they do arrays whose length can change. A map's elements are its entries.
// The last type argument is a Count: the bound, or 0 for none.
type Collection uint8

// The collections.
const (
	NoCollection Collection = iota
	GrowableArray
	List
	Set
	Map
)

// The fields of a collection. Items is a RawPointer, or in a bounded one an Array.
const (
	ItemsField = iota
	LengthField
	CapacityField
	SlotsField // of the hash table, in a set or a map
)

// Count returns the type that stands for a number among type arguments.
func (u *Universe) Count(n int64) *Type {
	return u.intern(compositeKey{kind: Count, length: n}, Type{Kind: Count, Length: n, name: strconv.FormatInt(n, 10)})
}

// Collection returns the collection that the carrier is, if it is one.
func (t *Type) Collection() Collection {
	if origin := t.Carrier().Origin; origin != nil {
		return origin.Collection
	}
	return NoCollection
}

// IsCollection reports whether the carrier is a `T[]`, a list, a set or a map.
func (t *Type) IsCollection() bool { return t.Collection() != NoCollection }

// IsSequence reports whether a program can index and slice the carrier.
func (t *Type) IsSequence() bool {
	return t.Is(Array) || t.Is(Slice) || t.Collection() == GrowableArray || t.Collection() == List
}

// Bound returns how many elements a collection can hold, or 0 if they are on the heap.
func (t *Type) Bound() int64 {
	arguments := t.Carrier().Arguments
	return arguments[len(arguments)-1].Length
}

// Item returns the type of the elements of an array, a slice or a collection, and otherwise nil.
func (t *Type) Item() *Type {
	switch carrier := t.Carrier(); {
	case carrier.Kind == Array || carrier.Kind == Slice:
		return carrier.Element
	case !carrier.IsCollection():
		return nil
	case carrier.Origin.Collection != Map:
		return carrier.Arguments[0]
	case len(carrier.Fields()) == 0 || carrier.Fields()[ItemsField].Type.Element == nil: // after an error
		return t.universe.Invalid
	default:
		return carrier.Fields()[ItemsField].Type.Element
	}
}

// Owned returns the types of the values that destroying a t destroys: its Parts, or the elements of a collection.
func (t *Type) Owned() []*Type {
	if t.Origin != nil && t.Origin.Collection != NoCollection {
		return []*Type{t.Item()}
	}
	return t.Parts()
}

// ownedTraits returns what a collection takes from its elements. These may contain the collection
// again, so the walk uses no result that could still be incomplete.
func (t *Type) ownedTraits() (all traits) {
	for part := range t.Reach((*Type).Owned) {
		all |= part.ownTraits()
	}
	return all & (holdsReference | holdsMutableReference | runsOwnFree)
}
