package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/check/section"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// An analysis is one run over one function.
type analysis struct {
	*checker
	function *function
	body     *mir.Body
	order    []mir.BlockID
	blocks   []blockFacts
	mentions []mention
	given    []held // the loans of the parameters at the entry

	height height
	// state has the loans of each holder as they were last recorded, and changed lists those that have changed since.
	state   *tree
	changed []mir.LocalID
	live    *tree // the holders that are marked as live between blocks

	loans   []loan
	loanIDs map[loanKey]int32
	holders []holder
	active  []mir.LocalID // the holders that have loans at the current point
	pins    map[*mir.Deferral]mir.LocalID
	// handedOver gives, for the untyped storage of a pack, the array whose elements go there.
	handedOver  map[mir.LocalID]*mir.Place
	lentStatics lending
	epoch       int32
	queue       []mir.LocalID

	isFinal    bool // the states are solved: errors and the summary can be read off
	isCarrying bool // the statement being checked moves an arena to another local
	reported   map[source.Span]bool
	sections   *section.Map
	drops      map[destruction]bool // those that the ownership analysis has kept; nil until it is needed
	assign     *mir.Assign          // the one being applied, if any
}

type blockFacts struct {
	successors      []mir.BlockID
	first, end      int32 // its mentions
	liveIn, liveOut *tree
	entry           *tree // the loans of each holder at its start
	isReached       bool
	isStale         bool
}

type held struct {
	holder mir.LocalID
	loans  set
}

func (c *checker) analyse(f *function) {
	f.reports, f.outlasting, f.stored, f.suspended, f.intrusions = nil, nil, nil, nil, nil
	a := &analysis{checker: c, function: f, body: f.body}
	if !a.findHolders() && !c.followsCallbacks && !c.followsCopies {
		return
	}
	a.order = mir.ReversePostorder(a.body.Written)
	a.blocks = make([]blockFacts, len(a.body.Written))
	for _, id := range a.order {
		a.blocks[id].successors = a.body.Written[id].Terminator.Successors()
	}
	a.height = heightFor(a.mostHolders())
	a.findMentions()
	a.findLiveness()
	a.enter()
	for isStale := true; isStale; {
		isStale = false
		for _, id := range a.order {
			if block := &a.blocks[id]; block.isStale {
				block.isStale, isStale = false, true
				a.run(id)
				a.flowOut(block)
			}
		}
	}
	a.isFinal, a.sections = true, section.Find(a.body, a.body.Written)
	for _, id := range a.order {
		a.run(id)
	}
}

// region returns the holder of the references stored in what a parameter points at.
func (a *analysis) region(parameter mir.LocalID) mir.LocalID {
	return mir.LocalID(len(a.body.Locals)) + parameter - 1
}

// lasting returns the holder of the fragile loans that have been stored in statics, and so never end.
func (a *analysis) lasting() mir.LocalID {
	return mir.LocalID(len(a.body.Locals) + len(a.body.Func.Params))
}

// mostHolders bounds the number of holders, made-up ones included.
func (a *analysis) mostHolders() int {
	count := int(a.lasting()) + 1 + len(a.body.Locals)
	for statement := range mir.Statements(a.body.Written) {
		if _, isDefer := statement.(*mir.Register); isDefer {
			count++
		}
	}
	return count
}

func (a *analysis) whole(local mir.LocalID) *mir.Place {
	return &mir.Place{Local: local, Type: a.body.Locals[local].Type}
}

func (a *analysis) isMadeUp(h mir.LocalID) bool { return int(h) >= len(a.body.Locals) }

// enter sets up the state at the function's entry.
func (a *analysis) enter() {
	for i := range a.body.Func.Params {
		parameter := mir.LocalID(i + 1)
		a.holders = append(a.holders, holder{holds: true, isKept: true, isLive: true})
		t := a.givenType(parameter)
		if !holds(t) {
			continue
		}
		given, r := path{local: parameter, t: a.program.Types.Invalid}, within
		if carrier := t.Carrier(); carrier.Kind == types.Reference || carrier.Kind == types.Slice {
			given.t, r = carrier.Element, exact
		}
		loans := set{hold(a.newLoan(loan{path: given, kind: outside}), r)}
		a.given = append(a.given, held{parameter, loans})
		a.setLoans(parameter, loans)
		if mayHoldReferences(given.t) {
			given.t = a.program.Types.Invalid
			a.setLoans(a.region(parameter), set{hold(a.newLoan(loan{path: given, kind: beyond}), within)})
		}
	}
	a.holders = append(a.holders, holder{holds: true, isKept: true, isLive: true})
	entry := &a.blocks[0]
	entry.entry, entry.isReached, entry.isStale = a.record(), true, true
}

// mayHoldReferences is HoldsReference, for a type that can also be unknown.
func mayHoldReferences(t *types.Type) bool {
	return t.Kind == types.Invalid || t.Kind == types.Interface || t.HoldsReference()
}

func (a *analysis) setLoans(id mir.LocalID, loans set) {
	h := &a.holders[id]
	if len(loans) == len(h.loans) && (len(loans) == 0 || &loans[0] == &h.loans[0]) {
		return
	}
	a.count(h.loans, -1)
	a.count(loans, 1)
	h.loans, a.changed = loans, append(a.changed, id)
	switch {
	case len(loans) > 0 && h.slot == 0:
		a.active = append(a.active, id)
		h.slot = int32(len(a.active))
	case len(loans) == 0 && h.slot != 0:
		last := a.active[len(a.active)-1]
		a.active[h.slot-1], a.holders[last].slot = last, h.slot
		a.active, h.slot = a.active[:len(a.active)-1], 0
	}
}

func (a *analysis) addLoans(id mir.LocalID, loans set) {
	a.setLoans(id, a.holders[id].loans.union(loans))
}

// strip takes loans away from every holder.
func (a *analysis) strip(ended func(holding) bool) {
	for i := len(a.active) - 1; i >= 0; i-- {
		a.setLoans(a.active[i], a.holders[a.active[i]].loans.without(ended))
	}
}

// record returns the current state.
func (a *analysis) record() *tree {
	for _, id := range a.changed {
		switch loans, known := a.holders[id].loans, a.height.leaf(a.state, id); {
		case len(loans) == 0 && known != nil:
			a.state = a.height.with(a.state, id, nil)
		case len(loans) > 0 && (known == nil || !slices.Equal(loans, known.loans)):
			a.state = a.height.with(a.state, id, &tree{loans: loans})
		}
	}
	a.changed = a.changed[:0]
	return a.state
}

// flowOut joins the current state into those of a block's successors.
func (a *analysis) flowOut(from *blockFacts) {
	state, isKept := a.record(), func(id mir.LocalID) bool { return a.holders[id].isKept }
	for _, successor := range from.successors {
		to := &a.blocks[successor]
		joined := a.height.union(to.entry, a.height.without(state, from.liveOut, to.liveIn, 0, isKept))
		if joined != to.entry || !to.isReached {
			to.isReached, to.isStale, to.entry = true, true, joined
		}
	}
}

// restore goes to the start of a block.
func (a *analysis) restore(block *blockFacts) {
	a.height.eachChange(a.record(), block.entry, 0, func(id mir.LocalID, leaf *tree) {
		if leaf == nil {
			a.setLoans(id, nil)
		} else {
			a.setLoans(id, leaf.loans)
		}
	})
	a.height.eachChange(a.live, block.liveIn, 0, func(id mir.LocalID, leaf *tree) { a.holders[id].isLive = leaf != nil })
	a.state, a.changed = block.entry, a.changed[:0]
}

// run takes the state from the start of a block to its end.
func (a *analysis) run(id mir.BlockID) {
	facts, block, mentions := &a.blocks[id], &a.body.Written[id], a.mentionsOf(id)
	a.restore(facts)
	checks := a.isFinal && a.function.isChecked
	for i, statement := range block.Statements {
		if checks {
			a.checkBefore(statement, block.Statements[i+1:])
			a.noteUnmasking(id, i)
		}
		a.apply(statement)
		for ; len(mentions) > 0 && int(mentions[0].statement) == i; mentions = mentions[1:] {
			a.pass(mentions)
		}
		if assign, ok := statement.(*mir.Assign); ok && checks && a.movedArena(assign) == nil {
			a.checkAccess(&assign.Place, mir.Writes, assign.Span)
		}
	}
	if checks {
		mir.Visitor(a.checkAccess).Terminator(block.Terminator)
	}
	for ; len(mentions) > 0; mentions = mentions[1:] {
		a.pass(mentions)
	}
	a.live = facts.liveOut
}

// pass goes past the first of some mentions, forgetting the loans of a holder that dies there.
func (a *analysis) pass(mentions []mention) {
	m := mentions[0]
	h := &a.holders[m.holder]
	h.isLive = !m.isLast
	if h.isLive || h.isKept {
		return
	}
	if !m.isDefinition { // the same statement may assign it anew, as its last mention
		end, _ := slices.BinarySearchFunc(mentions, m.statement+1, func(m mention, statement int32) int { return int(m.statement - statement) })
		if last := mentions[end-1]; last.isDefinition && last.holder == m.holder {
			return
		}
	}
	a.setLoans(m.holder, nil)
}

func (a *analysis) apply(statement mir.Statement) {
	switch s := statement.(type) {
	case *mir.Assign:
		a.assign = s
		loans := a.carryCells(s, a.valueOf(s))
		mir.Visitor(a.vacate).Value(s)
		a.store(s, loans)
		a.assign = nil
	case *mir.Drop, *mir.Discard, *mir.RenewedDrop, *mir.Abandon:
		mir.Visitor(func(place *mir.Place, access mir.Access, span source.Span) {
			if len(a.freedParts(place.Type)) > 0 {
				a.destroy(s, place.Type, a.read(place), span)
			}
			a.vacate(place, access, span)
		}).Destroyed(a.body, s)
	case *mir.Vacant:
		a.setLoans(s.Local, nil)
	case *mir.Dead:
		a.setLoans(s.Local, nil)
		if a.holders[s.Local].lent.all > 0 {
			a.strip(func(h holding) bool {
				l := &a.loans[h.loan()]
				return l.restricts() && l.static == nil && l.local == s.Local
			})
		}
	case *mir.Register:
		if slices.ContainsFunc(s.Deferral.Named, func(named mir.Mention) bool { return a.holders[named.Place.Local].holds }) {
			pin := a.loanAt(loanKey{statement: s}, loan{kind: pending, deferral: s.Deferral})
			a.setLoans(a.pinOf(s.Deferral), set{hold(pin, ancestor)})
		}
	case *mir.Retire:
		a.setLoans(a.pinOf(s.Deferral), nil)
	}
}

func (a *analysis) pinOf(deferral *mir.Deferral) mir.LocalID {
	id, known := a.pins[deferral]
	if !known {
		if a.pins == nil {
			a.pins = map[*mir.Deferral]mir.LocalID{}
		}
		id = mir.LocalID(len(a.holders))
		a.holders = append(a.holders, holder{holds: true, isKept: true, isLive: true})
		a.pins[deferral] = id
	}
	return id
}

// vacate notes that a whole local loses its value. A loan on it that is still live has been
// reported, and is forgotten so that it is not reported again.
func (a *analysis) vacate(place *mir.Place, access mir.Access, span source.Span) {
	if access != mir.Moves && access != mir.Discards && access != mir.Destroys {
		return
	}
	a.replaceArenas(place, span)
	if place.Static != nil {
		return
	}
	local := place.Local
	if len(place.Steps) > 0 && (access != mir.Moves || place.Steps[0].Kind != mir.Payload) {
		return
	}
	a.setLoans(local, nil)
	if a.holders[local].lent.all > 0 {
		a.strip(func(h holding) bool { l := &a.loans[h.loan()]; return l.isOnLocal() && l.local == local })
	}
}
