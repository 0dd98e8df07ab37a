// Grows and walks trees whose nodes keep their children in growing lists.
package main

import "fmt"

type node struct {
	weight   uint64
	children []node
}

func grow(depth uint32, weight uint64) node {
	n := node{weight: weight}
	if depth > 0 {
		n.children = make([]node, 0, 4)
		for branch := range 2 + weight%3 {
			n.children = append(n.children, grow(depth-1, (weight*7+branch)%1009))
		}
	}
	return n
}

func weigh(n *node) uint64 {
	total := n.weight
	for i := range n.children {
		total += weigh(&n.children[i])
	}
	return total
}

func main() {
	var total uint64
	for round := range uint64(400) {
		tree := grow(9, round)
		total += weigh(&tree)
	}
	fmt.Println("total", total)
}
