package ssa

import (
	"cmp"
	"slices"
	"sort"
)

// Mutable variables become SSA in two steps. While the body is written, a read that follows no
// write in its block gives a placeholder. Finish then takes one variable at a time: the blocks that
// write it and their iterated dominance frontier cut the dominator tree into regions of one value
// each, and a placeholder is looked up among those. A phi is made only when a look-up lands on it,
// so the work for a variable does not depend on how many blocks it lives through.

// Var is a mutable variable of a Builder.
type Var int32

type variable struct {
	typ         Type
	first, last int32 // its chain of accesses; -1 while there is none
}

type variableAccess struct {
	block Block
	value Value // the one written, or a read's placeholder
	next  int32
	write bool
}

// Declare adds a variable. It is undefined until it is set.
func (b *Builder) Declare(t Type) Var {
	b.variables = append(b.variables, variable{t, -1, -1})
	return Var(len(b.variables) - 1)
}

// Set gives a variable a value.
func (b *Builder) Set(v Var, value Value) {
	b.record(v, variableAccess{block: b.openBlock(), value: value, write: true})
}

// Get returns the value that a variable has here. It may be a placeholder, of which only the type
// can be asked, and which Finish replaces wherever it is an argument.
func (b *Builder) Get(v Var) Value {
	block, state := b.openBlock(), b.variables[v]
	if state.last >= 0 && b.accesses[state.last].block == block {
		return b.accesses[state.last].value
	}
	placeholder := b.Func.NewInstr(Instr{Type: state.typ})
	b.record(v, variableAccess{block: block, value: placeholder})
	return placeholder
}

func (b *Builder) record(v Var, access variableAccess) {
	state, index := &b.variables[v], int32(len(b.accesses))
	access.next = -1
	b.accesses = append(b.accesses, access)
	if state.last < 0 {
		state.first = index
	} else {
		b.accesses[state.last].next = index
	}
	state.last = index
}

// blockState is what one block means to the variable in hand.
type blockState struct {
	stamp   int32 // the rest is stale unless this is the resolver's
	joins   bool  // different values may meet at its start
	phi     Value
	written Value // by its last write
}

// region says that from the dominator tree's number start on, the nearest block above that writes
// or joins is owner; -1 if there is none.
type region struct {
	start int32
	owner Block
}

type resolver struct {
	f           *Func
	tree        *dominatorTree
	frontiers   [][]Block
	replacement []Value // by placeholder
	added       []Value // new phis and undefined values, not yet in their blocks
	undefined   [Tuple]Value

	typ     Type
	stamp   int32
	states  []blockState
	owners  []Block
	reads   []variableAccess
	regions []region
	open    []Block // a stack of owners, and later the blocks whose phis lack arguments
	args    []Value
}

func (b *Builder) resolveVariables(tree *dominatorTree) {
	if len(b.accesses) == 0 {
		return
	}
	f := b.Func
	r := resolver{f: f, tree: tree, replacement: make([]Value, len(f.Instrs)), states: make([]blockState, len(f.Blocks))}
	for _, v := range b.variables {
		r.gather(v, b.accesses)
		r.resolveReads()
	}
	for i, arg := range f.arguments {
		f.arguments[i] = r.final(arg)
	}
	r.insertAdded()
}

// state returns a block's state, and makes it an owner if it was none.
func (r *resolver) state(block Block) *blockState {
	state := &r.states[block]
	if state.stamp != r.stamp {
		*state = blockState{stamp: r.stamp}
		r.owners = append(r.owners, block)
	}
	return state
}

// gather finds the blocks that write a variable, and the reads that depend on other blocks.
func (r *resolver) gather(v variable, accesses []variableAccess) {
	r.typ, r.owners, r.reads = v.typ, r.owners[:0], r.reads[:0]
	r.stamp++
	for i := v.first; i >= 0; i = accesses[i].next {
		switch access := accesses[i]; {
		case !r.tree.Reachable(access.block):
		case access.write:
			r.state(access.block).written = access.value
		case r.states[access.block].stamp == r.stamp:
			r.replacement[access.value] = r.states[access.block].written
		default:
			r.reads = append(r.reads, access)
		}
	}
}

func (r *resolver) resolveReads() {
	if len(r.reads) == 0 || r.resolveFromOnlyWrite() {
		return
	}
	if r.frontiers == nil {
		r.frontiers = r.tree.Frontiers(r.f.preds)
	}
	for i := 0; i < len(r.owners); i++ {
		for _, join := range r.frontiers[r.owners[i]] {
			r.state(join).joins = true
		}
	}
	r.findRegions()
	for _, read := range r.reads {
		r.replacement[read.value] = r.valueAtStart(read.block)
	}
	for len(r.open) > 0 {
		block := r.open[len(r.open)-1]
		r.open, r.args = r.open[:len(r.open)-1], r.args[:0]
		for _, pred := range r.f.Blocks[block].Preds {
			r.args = append(r.args, r.valueAtEnd(pred))
		}
		r.f.SetArgs(r.states[block].phi, r.args...)
	}
}

// resolveFromOnlyWrite handles the commonest variable: one that is written in one block, above every read.
func (r *resolver) resolveFromOnlyWrite() bool {
	if len(r.owners) != 1 {
		return false
	}
	writer := r.owners[0]
	for _, read := range r.reads {
		if read.block == writer || !r.tree.Dominates(writer, read.block) {
			return false
		}
		r.replacement[read.value] = r.states[writer].written
	}
	return true
}

// enter returns a block's number in the dominator tree, and leave the first that is beyond its subtree.
func (r *resolver) enter(block Block) int32 { start, _ := r.tree.Subtree(block); return start }
func (r *resolver) leave(block Block) int32 { _, end := r.tree.Subtree(block); return end }

func (r *resolver) findRegions() {
	slices.SortFunc(r.owners, func(x, y Block) int { return cmp.Compare(r.enter(x), r.enter(y)) })
	r.regions = append(r.regions[:0], region{0, -1})
	stack := append(r.open[:0], -1)
	closeBefore := func(number int32) {
		for top := len(stack) - 1; top > 0 && r.leave(stack[top]) <= number; top-- {
			r.regions = append(r.regions, region{r.leave(stack[top]), stack[top-1]})
			stack = stack[:top]
		}
	}
	for _, owner := range r.owners {
		closeBefore(r.enter(owner))
		r.regions = append(r.regions, region{r.enter(owner), owner})
		stack = append(stack, owner)
	}
	closeBefore(r.leave(0))
	r.open = stack[:0]
}

func (r *resolver) valueAtStart(block Block) Value {
	if state := &r.states[block]; state.stamp == r.stamp && state.joins {
		return r.phi(block)
	}
	if block == 0 {
		return r.undefinedValue()
	}
	return r.valueAtEnd(r.tree.Parent(block))
}

func (r *resolver) valueAtEnd(block Block) Value {
	number := r.enter(block)
	after := sort.Search(len(r.regions), func(i int) bool { return r.regions[i].start > number })
	owner := r.regions[after-1].owner
	switch {
	case owner < 0:
		return r.undefinedValue()
	case r.states[owner].written != 0:
		return r.states[owner].written
	}
	return r.phi(owner)
}

func (r *resolver) phi(block Block) Value {
	state := &r.states[block]
	if state.phi == 0 {
		state.phi = r.add(OpPhi, block)
		r.open = append(r.open, block)
	}
	return state.phi
}

func (r *resolver) undefinedValue() Value {
	if r.undefined[r.typ] == 0 {
		r.undefined[r.typ] = r.add(OpUndefined, 0)
	}
	return r.undefined[r.typ]
}

// add makes an instruction for the start of a block, at the position of the block's first.
func (r *resolver) add(op Op, block Block) Value {
	instr := Instr{Op: op, Type: r.typ, Block: block}
	if instrs := r.f.Blocks[block].Instrs; len(instrs) > 0 {
		instr.Pos = r.f.Instrs[instrs[0]].Pos
	}
	v := r.f.NewInstr(instr)
	r.added = append(r.added, v)
	return v
}

// final follows replacements to their end, and shortens the way for the next time.
func (r *resolver) final(v Value) Value {
	end := v
	for int(end) < len(r.replacement) && r.replacement[end] != 0 {
		end = r.replacement[end]
	}
	for v != end {
		v, r.replacement[v] = r.replacement[v], end
	}
	return end
}

// insertAdded puts the new instructions first in their blocks, but after the parameters.
func (r *resolver) insertAdded() {
	f := r.f
	slices.SortStableFunc(r.added, func(x, y Value) int { return cmp.Compare(f.Instrs[x].Block, f.Instrs[y].Block) })
	for rest := r.added; len(rest) > 0; {
		count := 1
		for count < len(rest) && f.Instrs[rest[count]].Block == f.Instrs[rest[0]].Block {
			count++
		}
		block, at := &f.Blocks[f.Instrs[rest[0]].Block], 0
		for at < len(block.Instrs) && f.Instrs[block.Instrs[at]].Op == OpParam {
			at++
		}
		block.Instrs = slices.Insert(block.Instrs, at, rest[:count]...)
		rest = rest[count:]
	}
}
