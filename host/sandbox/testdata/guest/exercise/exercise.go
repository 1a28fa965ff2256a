// Package exercise has the control flow that the post-link pass must keep:
// collections and stack growth inside nested loops, gotos into loops, short copies
// and recovered panics. Its result is compared with that of native code.
package exercise

import (
	"slices"
	"strconv"
)

type tree struct {
	left, right *tree
	weight      []int
}

func grow(depth, seed int) *tree {
	t := &tree{weight: make([]int, 1+seed%40)}
	t.weight[len(t.weight)-1] = seed
	if depth > 0 {
		t.left, t.right = grow(depth-1, seed*3%1009), grow(depth-1, seed+7)
	}
	return t
}

func (t *tree) sum() int {
	if t == nil {
		return 0
	}
	return t.left.sum() + t.right.sum() + t.weight[len(t.weight)-1]
}

func collect() (sum int) {
	kept := map[int]*tree{}
	for i := range 12 {
		for j := range 6 {
			for k := 0; k < 5; k++ {
				if (i+j+k)%7 == 0 {
					continue
				}
				t := grow(9, i*j+k)
				t.left, kept[j*5+k] = kept[(j*5+k+1)%30], t
				if t.left != nil {
					t.left = t.left.right
				}
				sum = (sum*31 + t.sum()) % 1000003
			}
		}
	}
	return sum
}

func deep(n int, frame [64]int) (sum int) {
	for i := 0; i < 2 && n > 0; i++ {
		frame[n%64] += i + n
		if i == 1 {
			sum += deep(n-1, frame)
		}
	}
	return sum + frame[(n+1)%64]
}

func tangle(n int) (sum int) {
	if n%2 == 0 {
		goto second
	}
first:
	sum += len(strconv.Itoa(n * n))
	n--
second:
	sum = sum*3%1009 + n
	if n%5 == 0 {
		n -= 2
		goto third
	}
	if n > 0 {
		goto first
	}
third:
	sum ^= n
	n--
	if n > 0 {
		goto second
	}
	return sum
}

func survive(kind int, list []int, t *tree) (result string) {
	for range 2 {
		defer func() {
			if r := recover(); r != nil {
				result += r.(error).Error()
			}
			result += ";"
		}()
	}
	for i := 0; ; i++ {
		switch kind {
		case 0:
			result += strconv.Itoa(list[i])
		case 1:
			t = t.left
		case 2:
			result += strconv.Itoa(100 / (3 - i))
		default:
			list = list[2:]
		}
	}
}

func recoverOnce(list []int) (result int) {
	defer func() { result = len(recover().(error).Error()) }()
	return list[7]
}

// shuffle copies and clears arrays in the frame, in the heap and among the globals.
func shuffle[Array comparable](bytes func(*Array) []byte, global *Array) (sum int) {
	var zero Array
	local, heap := zero, make([]Array, 3)
	for round := range 5 {
		for i := range bytes(global) {
			bytes(global)[i] += byte(i*round + 1)
		}
		local, heap[round%3] = heap[(round+2)%3], *global
		*global = local
		heap[(round+1)%3] = zero
		for i := range heap {
			for _, b := range bytes(&heap[i]) {
				sum = (sum*31 + int(b)) % 1000003
			}
		}
	}
	return sum
}

type arrays struct {
	short [19]byte
	even  [64]byte
	odd   [121]byte
	long  [333]byte
}

var globals arrays

func copies() int {
	globals = arrays{}
	return shuffle(func(a *[19]byte) []byte { return a[:] }, &globals.short) + shuffle(func(a *[64]byte) []byte { return a[:] }, &globals.even) +
		shuffle(func(a *[121]byte) []byte { return a[:] }, &globals.odd) + shuffle(func(a *[333]byte) []byte { return a[:] }, &globals.long)
}

// All runs the exercises.
func All() string {
	text := strconv.Itoa(copies()) + " " + strconv.Itoa(collect()) + " " + strconv.Itoa(deep(1500, [64]int{})) + " " + strconv.Itoa(recoverOnce(nil))
	var numbers []int
	for n := range 200 {
		numbers = append(numbers, tangle(n))
	}
	slices.SortFunc(numbers, func(a, b int) int { return a%97*1000 + a - (b%97*1000 + b) })
	for n := range slices.Values(numbers[:50]) {
		text += " " + strconv.FormatFloat(float64(n)/7, 'g', -1, 32)
	}
	for kind := range 4 {
		text += survive(kind, []int{1, 2, 3}, grow(2, 1))
	}
	return text
}
