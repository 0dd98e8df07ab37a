package typecheck

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A bus spells out one operation on a hardware instance: its volatile accesses, and what it does
// to the shadow state. Sets of leaves are masks, as a register on the bus has at most 64 bits.
type bus struct {
	*body
	r        *register
	instance typed.Node // a place that can be evaluated again and again
	rules    busRules
	span     source.Span
	field    string
	steps    []typed.Node
}

// The fields of an instance that has state. The four words of the shadow state are there only if needed.
const (
	addressField = iota
	lastField    // the last value of each shadow leaf
	knownField   // the leaves that have a last or a pending value
	pendingField // pending values, and for action leaves the bits that are to trigger
	dirtyField   // the leaves that have a pending value
)

func (l leaf) mask() uint64 { return (1<<l.width - 1) << l.offset }

func anyLeaf(leaf) bool { return true }

// mask returns the bits of the leaves that have a property.
func (r *register) mask(has func(leaf) bool) (bits uint64) {
	for _, l := range r.leaves {
		if has(l) {
			bits |= l.mask()
		}
	}
	return bits
}

func (r *register) allBits() uint64  { return 1<<r.width - 1 }
func (r *register) reserved() uint64 { return r.allBits() &^ r.mask(anyLeaf) }

// firstLeaf returns a leaf among some bits, which hold at least one.
func (r *register) firstLeaf(bits uint64) leaf {
	return r.leaves[slices.IndexFunc(r.leaves, func(l leaf) bool { return l.mask()&bits != 0 })]
}

func (f *selectedField) bits() uint64 { return leaf{offset: f.offset, width: f.width}.mask() }

func (b *body) newBus(instance typed.Node, r *register, field string, span source.Span) *bus {
	s := &bus{body: b, r: r, instance: instance, rules: b.rulesOf(r), span: span, field: field}
	if !isQuiet(instance) {
		s.instance = referent(s.keep(b.borrow(instance, forReading))(), span)
	}
	return s
}

// keep evaluates a value now, and returns a way to read it.
func (s *bus) keep(value typed.Node) func() typed.Node {
	if constantOf(value) != nil {
		return func() typed.Node { return value }
	}
	held := s.holdIn(&s.steps, value)
	return func() typed.Node { return take(held) }
}

// exclude lets the borrow check see that the operation changes the instance.
func (s *bus) exclude(instance typed.Node) {
	if isQuiet(instance) {
		s.steps = append(s.steps, s.borrow(instance, forWriting))
	}
}

// when runs what then adds only if a word is not zero.
func (s *bus) when(word typed.Node, then func()) {
	if known := constantOf(word); known != nil {
		if !known.IsZero() {
			then()
		}
		return
	}
	outer := s.steps
	s.steps = nil
	then()
	condition := s.compare(ast.NotEqual, word, s.word(0), s.span)
	s.steps = append(outer, &typed.If{Base: s.void(s.span), Condition: condition, Then: s.block(s.span, s.steps...)})
}

func (s *bus) done() typed.Node { return &typed.Sequence{Base: s.void(s.span), Steps: s.steps} }

func (s *bus) word(bits uint64) typed.Node {
	return bigInteger(new(big.Int).SetUint64(bits&s.r.allBits()), s.r.carrier, s.span)
}

// only keeps some bits of a word whose evaluation has no effect.
func (s *bus) only(word typed.Node, bits uint64) typed.Node {
	bits &= s.r.allBits()
	switch bits {
	case 0:
		return s.word(0)
	case s.r.allBits():
		return word
	}
	return bitwise(ast.BitAnd, word, s.word(bits))
}

func (s *bus) flip(word typed.Node, bits uint64) typed.Node {
	return bitwise(ast.BitXor, word, s.word(bits))
}

func or(left, right typed.Node) typed.Node { return bitwise(ast.BitOr, left, right) }

// blend takes some bits from one word, and the others from another.
func (s *bus) blend(bits uint64, inside, outside typed.Node) typed.Node {
	return or(s.only(inside, bits), s.only(outside, ^bits))
}

// state reads a word of the shadow state. That changes even behind a shared reference, so it is never a place.
func (s *bus) state(index int) typed.Node {
	return intrinsic(typed.Load, s.r.carrier, s.span, s.borrow(field(s.instance, index, s.span), forReading))
}

func (s *bus) setState(index int, word typed.Node) {
	value := s.keep(word)
	s.steps = append(s.steps, intrinsic(typed.Store, s.Types.Void, s.span, s.borrow(field(s.instance, index, s.span), forReading), value()))
}

// current is the word of what each shadow leaf reads as.
func (s *bus) current() typed.Node {
	changed := bitwise(ast.BitAnd, bitwise(ast.BitXor, s.state(lastField), s.state(pendingField)), s.state(dirtyField))
	return bitwise(ast.BitXor, s.state(lastField), changed)
}

func (s *bus) marked(operation typed.Operation, t *types.Type, access typed.Access, arguments ...typed.Node) typed.Node {
	access.Span, access.Field = s.span, s.field
	return &typed.Intrinsic{Base: at(s.span, t), Operation: operation, Access: &access, Arguments: append(arguments, s.borrow(s.instance, forReading))}
}

// noting gives a value back, and tells the analysis of shadow fields what it stands for.
func (s *bus) noting(kind typed.AccessKind, bits uint64, value typed.Node) typed.Node {
	return s.marked(typed.Cast, typeOf(value), typed.Access{Kind: kind, Shadow: bits}, value)
}

func (s *bus) address() typed.Node {
	if s.r.hasState() {
		return take(field(s.instance, addressField, s.span))
	}
	return s.borrow(s.instance, forReading)
}

func (s *bus) inBusOrder(word typed.Node) typed.Node {
	if !s.r.isBigEndian {
		return word
	}
	return intrinsic(typed.SwapBytes, s.r.carrier, s.span, word)
}

func (s *bus) learn(bits uint64, word typed.Node) {
	if bits != 0 {
		s.setState(lastField, s.blend(bits, word, s.state(lastField)))
		s.setState(knownField, or(s.state(knownField), s.word(bits)))
	}
}

func (s *bus) load() func() typed.Node {
	refreshed := s.r.mask(leaf.isShadow) & s.r.mask(leaf.isReadable)
	loaded := s.keep(s.inBusOrder(s.marked(typed.VolatileLoad, s.r.carrier, typed.Access{Kind: typed.BusLoad, Shadow: refreshed}, s.address())))
	s.learn(refreshed, loaded())
	return loaded
}

func (s *bus) store(word typed.Node, access typed.Access) {
	value := s.keep(s.inBusOrder(word))
	access.Kind = typed.BusStore
	s.steps = append(s.steps, s.marked(typed.VolatileStore, s.Types.Void, access, s.address(), value()))
}

func (s *bus) reject(what, problem string) typed.Node {
	d := s.errorf(diag.RejectedTransaction, s.span, "%s: %s", what, problem)
	switch {
	case problem == notReadable || problem == notWritable:
		d.NoteAt(s.r.firstBound.name.Span, "`%s` is bound here", s.r.typ)
	case strings.HasSuffix(what, "read"):
		d.Helpf("take a snapshot with `Read()`, and use its fields")
	default:
		d.Helpf("store the whole register with `Write(value)`")
	}
	return s.invalid(s.span)
}

const (
	notReadable = "its endpoint cannot be read"
	notWritable = "its endpoint cannot be written"
)

// loadProblem says why a load that is made for some bits would harm the others, or returns "".
func (s *bus) loadProblem(wanted uint64) string {
	switch harmed := s.r.mask(leaf.isDestructive) &^ wanted; {
	case !s.rules.readable:
		return notReadable
	case harmed != 0:
		l := s.r.firstLeaf(harmed)
		return fmt.Sprintf("that takes a load, which changes the `%s` field `%s`", l.access, l.name)
	case s.rules.readEffect != hardware.NonDestructive && s.r.mask(leaf.isReadable)&^wanted != 0:
		return fmt.Sprintf("that takes a load, and a load from its endpoint is `%s`", s.rules.readEffect)
	}
	return ""
}

func (b *body) loadField(f *selectedField, span source.Span) typed.Node {
	s := b.newBus(f.whole, f.register, f.name, span)
	inside := f.bits() & f.mask(anyLeaf)
	shadowed := inside & f.mask(leaf.isShadow)
	word := s.word(0)
	if shadowed != inside || inside == 0 {
		if problem := s.loadProblem(inside); problem != "" {
			return s.reject("`"+f.name+"` cannot be read", problem)
		}
		word = s.load()()
	}
	if shadowed != 0 {
		word = s.blend(shadowed, s.noting(typed.ShadowRead, shadowed&f.mask(leaf.isReadable), s.current()), word)
	}
	return sequence(span, s.steps, s.extract(word, f))
}

// extract takes a field out of a word. The mask comes last, so that the prover sees the range.
func (s *bus) extract(word typed.Node, f *selectedField) typed.Node {
	if f.typ == s.Types.Bool {
		return s.compare(ast.NotEqual, bitwise(ast.BitAnd, word, s.word(f.bits())), s.word(0), s.span)
	}
	t := f.typ.Stored()
	if f.offset > 0 {
		word = intrinsic(typed.ShiftRight, s.r.carrier, s.span, word, s.word(uint64(f.offset)))
	}
	word = intrinsic(typed.Cast, t, s.span, word)
	if f.width < t.Bits {
		word = bitwise(ast.BitAnd, word, bigInteger(fold.LowOnes(f.width), t, s.span))
	}
	return retype(word, f.typ)
}

// placed moves a value that fits a field to that field's bits.
func (s *bus) placed(value typed.Node, offset int) typed.Node {
	if known := constantOf(value); known != nil {
		return s.word(known.Integer.Uint64() << offset)
	}
	value = intrinsic(typed.Cast, s.r.carrier, s.span, value)
	if offset == 0 {
		return value
	}
	return intrinsic(typed.ShiftLeft, s.r.carrier, s.span, value, s.word(uint64(offset)))
}

// needsLoad reports whether storing some leaves has to keep other bits as they are.
func (s *bus) needsLoad(assigned uint64) bool {
	plain := s.r.mask(leaf.isPlain)
	return s.rules.writeOperation == hardware.Replace && (plain&^assigned != 0 || plain&assigned != 0 && s.r.reserved() != 0)
}

// storeProblem says why some leaves cannot be stored without the others, or returns "".
func (s *bus) storeProblem(assigned uint64, loads bool) string {
	if !s.rules.writable {
		return notWritable
	}
	if operation := s.rules.writeOperation; operation != hardware.Replace {
		matching := fieldAccess("write-one-" + strings.ToLower(strings.TrimSuffix(string(operation), "Bits")))
		if assigned&^s.r.mask(func(l leaf) bool { return l.access == matching }) != 0 {
			return fmt.Sprintf("a store to its endpoint is `%s`, which suits only a `%s` field", operation, matching)
		}
		return ""
	}
	if lost := s.r.mask(func(l leaf) bool { return l.access == writeOnly && l.width > 1 && !l.isShadow() }) &^ assigned; lost != 0 {
		return fmt.Sprintf("the store would lose `%s`, which is `write-only` and has no `shadow`", s.r.firstLeaf(lost).name)
	}
	if loads {
		return s.loadProblem(0)
	}
	return ""
}

// idle is the word that leaves every field alone. The loaded word may be nil.
func (s *bus) idle(loaded typed.Node) typed.Node {
	if s.rules.writeOperation != hardware.Replace {
		return s.word(0)
	}
	word := s.word(s.r.mask(leaf.actsOnZero))
	if remembered := s.r.mask(leaf.isShadow) &^ s.r.mask(leaf.isReadable); remembered != 0 {
		word = or(word, s.only(s.state(lastField), remembered))
	}
	if loaded != nil {
		word = or(s.only(loaded, s.r.mask(leaf.isPlain)|s.r.reserved()), word)
	}
	return word
}

// triggers returns the bits of some action leaves that a word would set going.
func (s *bus) triggers(word typed.Node, actions uint64) typed.Node {
	return s.flip(s.only(word, actions), actions&s.r.mask(leaf.actsOnZero))
}

func (b *body) storeField(f *selectedField, operator ast.Operator, value typed.Node, span source.Span) typed.Node {
	if isInvalid(value) {
		return b.invalid(span, value)
	}
	s := b.newBus(f.whole, f.register, f.name, span)
	assigned, isCompound := f.bits()&f.mask(anyLeaf), operator != ast.NoOperator
	shadowed := assigned & f.mask(leaf.isShadow)
	direct, what := assigned&^shadowed, "`"+f.name+"` cannot be assigned"
	loads := s.needsLoad(direct) || isCompound
	if isCompound && assigned&f.mask(leaf.isPlain) == 0 {
		return s.reject(what, fmt.Sprintf("`%s=` needs a `read-write` field, and it is `%s`", operator, f.firstLeaf(assigned).access))
	}
	if problem := s.storeProblem(direct, loads); problem != "" && direct != 0 {
		return s.reject(what, problem)
	}
	word := s.keep(s.placed(value, f.offset))
	s.exclude(f.whole)
	if shadowed != 0 {
		if isCompound {
			word = s.keep(bitwise(operator, s.noting(typed.ShadowRead, shadowed, s.current()), word()))
		}
		s.postpone(word, shadowed)
	}
	store := func() {
		var loaded typed.Node
		fresh := word()
		if loads {
			read := s.load()
			loaded = read()
			if isCompound {
				fresh = bitwise(operator, read(), fresh)
			}
		}
		s.store(s.blend(direct, fresh, s.idle(loaded)), typed.Access{Updates: loads})
	}
	if direct&^f.mask(leaf.isAction) == 0 {
		s.when(s.triggers(word(), direct), store)
	} else {
		store()
	}
	return s.done()
}

// postpone makes a word the pending write of some shadow leaves.
func (s *bus) postpone(word func() typed.Node, bits uint64) {
	actions := bits & s.r.mask(leaf.isAction)
	toggles, values := actions&s.r.acting("toggle"), bits&^actions
	pending := or(s.blend(values, word(), s.state(pendingField)), s.triggers(word(), actions&^toggles))
	s.setState(pendingField, bitwise(ast.BitXor, pending, s.triggers(word(), toggles)))
	if values != 0 {
		s.setState(dirtyField, or(s.state(dirtyField), s.word(values)))
		s.setState(knownField, or(s.state(knownField), s.noting(typed.ShadowWrite, values, s.word(values))))
	}
}

// acting returns the action leaves that "clear", "set" or "toggle".
func (r *register) acting(effect string) uint64 {
	return r.mask(func(l leaf) bool { return l.isAction() && strings.HasSuffix(string(l.access), effect) })
}

func (s *bus) forgetPending() {
	s.setState(pendingField, s.word(0))
	s.setState(dirtyField, s.word(0))
}

// writeWhole is `Write(value)`.
func (s *bus) writeWhole(instance, value typed.Node) typed.Node {
	if !s.rules.writable {
		return s.reject("`Write` is impossible", notWritable)
	}
	word := s.keep(retype(value, s.r.carrier))
	s.exclude(instance)
	shadowed := s.r.mask(leaf.isShadow) & s.r.mask(leaf.isWritable)
	taken := shadowed &^ s.r.mask(leaf.isAction)
	s.store(word(), typed.Access{Shadow: taken})
	if shadowed != 0 {
		s.learn(taken, word())
		s.forgetPending()
	}
	return s.done()
}

// writePending is `Write()`.
func (s *bus) writePending(instance typed.Node) typed.Node {
	const what = "`Write()` is impossible"
	shadowed, mayLoad := s.r.mask(leaf.isShadow)&s.r.mask(leaf.isWritable), false
	if shadowed == 0 {
		return s.reject(what, fmt.Sprintf("`%s` has no writable shadow field", s.r.typ))
	}
	for _, l := range s.r.leaves {
		mayLoad = mayLoad || l.mask()&shadowed != 0 && s.needsLoad(l.mask())
	}
	if problem := s.storeProblem(shadowed, mayLoad); problem != "" {
		return s.reject(what, problem)
	}
	s.exclude(instance)
	dirty, pending := s.keep(s.state(dirtyField)), s.keep(s.state(pendingField))
	actions := shadowed & s.r.mask(leaf.isAction)
	s.when(or(dirty(), s.only(pending(), actions)), func() {
		var loaded typed.Node
		if mayLoad {
			loaded = s.loadIfKept(dirty)
		}
		// A triggering bit is the opposite of its idle one.
		replace := func(word typed.Node) typed.Node {
			return or(bitwise(ast.BitAnd, word, s.flip(dirty(), s.r.allBits())), bitwise(ast.BitAnd, pending(), dirty()))
		}
		s.store(bitwise(ast.BitXor, replace(s.idle(loaded)), s.only(pending(), actions)), typed.Access{Updates: mayLoad})
		last := or(replace(s.state(lastField)), s.only(pending(), shadowed&s.r.acting("set")))
		last = bitwise(ast.BitAnd, last, s.flip(s.only(pending(), shadowed&s.r.acting("clear")), s.r.allBits()))
		s.setState(lastField, bitwise(ast.BitXor, last, s.only(pending(), shadowed&s.r.acting("toggle"))))
		s.forgetPending()
	})
	return s.done()
}

// loadIfKept loads the register only if the pending leaves leave something to keep, and otherwise gives 0.
func (s *bus) loadIfKept(dirty func() typed.Node) typed.Node {
	loaded := s.holdIn(&s.steps, s.word(0))
	plain := s.r.mask(leaf.isPlain)
	kept := s.flip(s.only(dirty(), plain), plain)
	if plain != 0 && s.r.reserved() != 0 { // a plain leaf is either pending or not, and both take a load
		kept = s.word(plain)
	}
	s.when(kept, func() {
		word := s.load()
		s.steps = append(s.steps, &typed.Assign{Base: s.void(s.span), Place: loaded, Value: word()})
	})
	return take(loaded)
}
