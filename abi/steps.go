package abi

import (
	"slices"
	"strings"
)

// Steps is a set of the compiler's transformations that a right result does not need.
// -clhost-skip=NAME,NAME leaves some out, to find the one that miscompiles.
type Steps uint64

// The steps, in the order of stepNames: first those that -cl-opt-disable leaves out.
const (
	StepAlgebra Steps = 1 << iota
	StepForward
	StepStores
	StepConstants
	StepOffsets
	StepReuse
	StepUnroll
	StepRotate
	StepRepeat
	StepBatch
	StepIdle
	StepSelects
	StepTables
	StepThread
	StepFlatten
	StepGuards
	StepFuse
	StepSink
	StepHoist
	StepAccumulate
	StepNarrow

	StepPromote
	StepNumber
	StepBranches
	StepAlign
	StepLaunch

	// StepCalls leaves functions out of line. Without it every call is inlined.
	StepCalls
	// StepInline inlines what is cheaper so. Without it every function stays out of line that can.
	StepInline

	StepOverlap
	StepPack
	StepPredicate
	StepInterleave

	// OptimiserSteps are those that -cl-opt-disable leaves out.
	OptimiserSteps = StepPromote - 1
)

var stepNames = []string{
	"algebra", "forward", "stores", "constants", "offsets", "reuse", "unroll", "rotate", "repeat", "batch", "idle",
	"selects", "tables", "thread", "flatten", "guards", "fuse", "sink", "hoist", "accumulate", "narrow",
	"promote", "number", "branches", "align", "launch",
	"calls", "inline", "overlap", "pack", "predicate", "interleave",
}

// StepNames lists what -clhost-skip takes.
func StepNames() []string { return slices.Clone(stepNames) }

// Has reports whether s includes a step.
func (s Steps) Has(step Steps) bool { return s&step != 0 }

// add takes names between commas, and says what is wrong with them, if anything.
func (s *Steps) add(names string) (problem string) {
	for name := range strings.SplitSeq(names, ",") {
		index := slices.Index(stepNames, name)
		if index < 0 {
			return "names a step that is not one of " + strings.Join(stepNames, ", ")
		}
		*s |= 1 << index
	}
	return ""
}
