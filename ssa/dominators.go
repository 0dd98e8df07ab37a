package ssa

import "github.com/secc-lang/secc/internal/dominators"

type dominatorTree = dominators.Tree[Block]

func newDominatorTree(f *Func) *dominatorTree {
	tree := &dominatorTree{}
	tree.Compute(len(f.Blocks), f.preds, f.succs)
	return tree
}

func (f *Func) preds(block Block) []Block { return f.Blocks[block].Preds }
func (f *Func) succs(block Block) []Block { return f.Blocks[block].Succs }
