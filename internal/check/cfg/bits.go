package cfg

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A field of a detached register is a place in the typed tree, but has no address. Here it becomes
// shifts and masks on the whole register, and a reference to it points at a copy.

// bitRange is a field of the register in a place.
type bitRange struct {
	register      mir.Place
	offset, width int
	span          source.Span
}

func ones(width int) *big.Int {
	mask := new(big.Int).Lsh(number(1), uint(width))
	return mask.Sub(mask, number(1))
}

func (b *builder) bitwise(operator ast.Operator, left mir.Operand, right *big.Int, span source.Span) mir.Operand {
	return b.compute(left.Type(), &mir.Binary{Operator: operator, Left: left, Right: constant(left.Type(), right)}, span)
}

func (b *builder) allBits(bits bitRange) mir.Operand {
	return b.compute(bits.register.Type.Stored(), &mir.Use{Operand: copyOf(bits.register, bits.span)}, bits.span)
}

// extract reads a field into a new temporary of type t. The mask comes last, so that the prover sees the range.
func (b *builder) extract(bits bitRange, t *types.Type) mir.Operand {
	value := b.allBits(bits)
	if t.Kind == types.Bool {
		value = b.bitwise(ast.BitAnd, value, new(big.Int).Lsh(number(1), uint(bits.offset)), bits.span)
		return b.compare(ast.NotEqual, value, small(value.Type(), 0), bits.span)
	}
	if bits.offset > 0 {
		value = b.bitwise(ast.ShiftRight, value, number(int64(bits.offset)), bits.span)
	}
	value = b.convert(value, t.Stored())
	if bits.width < t.Stored().Bits {
		value = b.bitwise(ast.BitAnd, value, ones(bits.width), bits.span)
	}
	return b.convert(value, t)
}

// insert replaces a field with a value that fits it.
func (b *builder) insert(bits bitRange, value mir.Operand) {
	carrier := bits.register.Type.Stored()
	if known := integerOf(value); known != nil {
		value = constant(carrier, new(big.Int).Lsh(known, uint(bits.offset)))
	} else if value = b.cast(value, carrier); bits.offset > 0 {
		value = b.bitwise(ast.ShiftLeft, value, number(int64(bits.offset)), bits.span)
	}
	others := new(big.Int).Lsh(ones(bits.width), uint(bits.offset))
	kept := b.bitwise(ast.BitAnd, b.allBits(bits), others.Xor(others, ones(carrier.Bits)), bits.span)
	b.set(bits.register, b.compute(carrier, &mir.Binary{Operator: ast.BitOr, Left: kept, Right: value}, bits.span))
}

// readBits returns a temporary that holds a field, if the node is one of a register.
func (b *builder) readBits(node *typed.Field) (mir.Place, bool) {
	register, offset, width := typed.BitsOf(node)
	if register == nil {
		return mir.Place{}, false
	}
	return b.extract(bitRange{b.place(register), offset, width, node.Span}, node.Type).Place, true
}

// assignBits runs an assignment if it is to a field of a register, and reports whether it is.
func (b *builder) assignBits(node *typed.Assign) bool {
	register, offset, width := typed.BitsOf(node.Place)
	if register == nil {
		return false
	}
	later, span := effectsOf(node.Value), node.Place.Info().Span
	bits := bitRange{b.hold(b.place(register), later, span), offset, width, span}
	if node.Current != nil {
		b.bind(node.Current, b.extract(bits, node.Current.Type).Place.Local)
	}
	value := b.simple(b.scalar(node.Value))
	if b.mayShrink(&bits.register, later) {
		bits.register = b.refound(bits.register, later, span)
	}
	b.changed(&bits.register)
	b.insert(bits, value)
	return true
}

// lentField is a field that is borrowed exclusively.
type lentField struct {
	bitRange                 // reached through a raw pointer
	copied, seen mir.Place   // the copy, through a raw pointer too, and what was last written back
	reference    mir.LocalID // the first reference to the copy
	reserves     *mir.Assign // the borrow of the register
}

// borrowBits borrows a copy of a register's field, with a reference that holds a loan on the register too.
func (b *builder) borrowBits(node *typed.Borrow) (mir.Value, bool) {
	register, offset, width := typed.BitsOf(node.Place)
	if register == nil {
		return nil, false
	}
	span, t := node.Span, node.Place.Info().Type
	if !node.Type.IsReference() { // the checker's own way to evaluate a place
		return &mir.Borrow{Place: b.place(register)}, true
	}
	bits := bitRange{b.place(register), offset, width, span}
	copied := b.whole(b.newHidden(t))
	b.set(copied, b.extract(bits, t))
	lent := lentField{bitRange: bits}
	if node.Type.Mutable {
		lent.seen = b.whole(b.newHidden(t))
		b.set(lent.seen, copyOf(copied, span))
		address := b.whole(b.newLocal(b.universe.RawPointer(t)))
		b.prologue = append(b.prologue, &mir.Assign{Span: span, Place: address, Value: &mir.Borrow{Place: copied}})
		lent.copied = extend(address, mir.Referent, 0, t)
		address = b.whole(b.newHidden(b.universe.RawPointer(bits.register.Type)))
		b.assign(address, &mir.Borrow{Place: bits.register}, span)
		lent.register = extend(address, mir.Referent, 0, bits.register.Type)
	}
	b.lent(&copied, node.Type)
	b.lent(&bits.register, node.Type)
	first := b.compute(node.Type, &mir.Borrow{Place: copied}, span)
	second := b.whole(b.newLocal(node.Type))
	lent.reference, lent.reserves = first.Place.Local, &mir.Assign{Span: span, Place: second, Value: &mir.Borrow{Place: bits.register}}
	b.emit(lent.reserves)
	if node.Type.Mutable {
		b.lentFields = append(b.lentFields, lent)
	}
	// An element of an array holds the loans of all the elements.
	both := b.compute(b.universe.Array(node.Type, 2), &mir.Aggregate{Parts: []mir.Operand{first, copyOf(second, span)}}, span)
	return &mir.Use{Operand: copyOf(extend(both.Place, mir.ElementAt, 0, node.Type), span)}, true
}

// writeBack carries each change of a lent copy to its register, right after the statement that can
// have made it. A copy changes only while its loan is live, so the register is then still there, and
// nothing can tell this from writing it back when the loan ends.
func (b *builder) writeBack() {
	if len(b.lentFields) == 0 {
		return
	}
	groups := b.referenceGroups()
	byGroup := map[mir.LocalID][]*lentField{}
	for i := range b.lentFields {
		group := groups.find(b.lentFields[i].reference)
		byGroup[group] = append(byGroup[group], &b.lentFields[i])
	}
	for id, block := range slices.Clone(b.body.Blocks) {
		b.current, b.cleanup = mir.BlockID(id), block.Cleanup
		b.body.Blocks[id].Statements = nil
		for _, statement := range block.Statements {
			b.emit(statement)
			if holders := b.holdersIn(statement); len(holders) > 0 && mayWriteThrough(statement) {
				for _, lent := range byGroup[groups.find(holders[0])] {
					b.writeBackField(lent)
				}
			}
		}
		b.terminate(block.Terminator)
	}
	b.body.Written = b.body.Blocks
}

func (b *builder) writeBackField(lent *lentField) {
	now := b.compute(lent.seen.Type, &mir.Use{Operand: copyOf(lent.copied, lent.span)}, lent.span)
	b.when(b.compare(ast.NotEqual, now, copyOf(lent.seen, lent.span), lent.span), func() {
		b.set(lent.seen, now)
		b.insert(lent.bitRange, now)
	}, nil)
}

func mayWriteThrough(statement mir.Statement) bool {
	assign, isAssign := statement.(*mir.Assign)
	if !isAssign {
		return true
	}
	switch assign.Value.(type) {
	case *mir.Call, *mir.CallValue, *mir.CallView, *mir.Intrinsic:
		return true
	}
	return slices.ContainsFunc(assign.Place.Steps, func(step mir.Step) bool { return step.Kind == mir.Referent })
}

// holdersIn returns the locals of a statement that can lead to other storage.
func (b *builder) holdersIn(statement mir.Statement) (holders []mir.LocalID) {
	mir.Visitor(func(place *mir.Place, _ mir.Access, _ source.Span) {
		if t := b.body.Locals[place.Local].Type; place.Static == nil && (t.HoldsReference() || t.Is(types.RawPointer)) {
			holders = append(holders, place.Local)
		}
	}).Statement(statement)
	return holders
}

// localGroups is a partition of the locals, as a forest.
type localGroups []mir.LocalID

func (g localGroups) find(local mir.LocalID) mir.LocalID {
	for g[local] != local {
		g[local] = g[g[local]]
		local = g[local]
	}
	return local
}

// referenceGroups puts locals together if a reference can pass between them.
func (b *builder) referenceGroups() localGroups {
	groups := make(localGroups, len(b.body.Locals))
	for i := range groups {
		groups[i] = mir.LocalID(i)
	}
	apart := map[mir.Statement]bool{}
	for _, lent := range b.lentFields {
		apart[lent.reserves] = true
	}
	for _, block := range b.body.Blocks {
		for _, statement := range block.Statements {
			if holders := b.holdersIn(statement); !apart[statement] {
				for _, holder := range holders {
					groups[groups.find(holder)] = groups.find(holders[0])
				}
			}
		}
	}
	return groups
}
