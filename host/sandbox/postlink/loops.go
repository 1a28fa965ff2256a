package main

import "slices"

// region is a node, or a loop: a sequence of regions whose first is the node at its head.
type region struct {
	node   int
	body   []*region
	parent *region
}

func (r *region) isLoop() bool { return r.body != nil }

// any reports whether a node of the region satisfies test.
func (r *region) any(test func(n int) bool) bool {
	if !r.isLoop() {
		return test(r.node)
	}
	return slices.ContainsFunc(r.body, func(inner *region) bool { return inner.any(test) })
}

// loopFinder orders a graph so that each edge goes forward or to the head of a
// loop around it. It takes strongly connected components, and then theirs once
// the edges to each one's head are gone: Bourdoncle's weak topological order.
type loopFinder struct {
	successors [][]int
	// rank is a node's number in the current search; 0 before it is visited, and settled once it has a component.
	rank  []int
	next  int
	stack []int
}

const settled = int(^uint(0) >> 1)

// findLoops returns the reachable nodes as one outer region.
func findLoops(g *graph) *region {
	f := loopFinder{successors: make([][]int, len(g.nodes)), rank: make([]int, len(g.nodes))}
	for n := range g.nodes {
		f.successors[n] = g.successors(n)
	}
	top := &region{node: -1}
	for n := range g.nodes {
		if (n == 0 || g.nodes[n].resumes) && f.rank[n] == 0 {
			f.visit(n, top)
		}
	}
	slices.Reverse(top.body)
	return top
}

// visit appends to parent, last first, the components that n reaches. It returns the lowest rank that n reaches.
func (f *loopFinder) visit(n int, parent *region) int {
	f.next++
	f.rank[n] = f.next
	f.stack = append(f.stack, n)
	lowest := settled
	for _, s := range f.successors[n] {
		if f.rank[s] == 0 {
			lowest = min(lowest, f.visit(s, parent))
		} else {
			lowest = min(lowest, f.rank[s])
		}
	}
	if lowest < f.rank[n] {
		return lowest
	}
	isLoop := lowest == f.rank[n]
	for f.stack[len(f.stack)-1] != n {
		f.rank[f.stack[len(f.stack)-1]] = 0
		f.stack = f.stack[:len(f.stack)-1]
	}
	f.stack, f.rank[n] = f.stack[:len(f.stack)-1], settled

	r := &region{node: n, parent: parent}
	if isLoop {
		for _, s := range f.successors[n] {
			if f.rank[s] == 0 {
				f.visit(s, r)
			}
		}
		r.body = append(r.body, &region{node: n, parent: r})
		slices.Reverse(r.body)
	}
	parent.body = append(parent.body, r)
	return settled
}
