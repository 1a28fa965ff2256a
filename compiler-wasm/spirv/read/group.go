package read

import (
	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/spirv"
)

// scratchSize is the local memory that the library's work-group functions may use.
const scratchSize = 128 * 8

func (r *reader) scratchSymbol() ir.Value {
	return r.support(&r.scratch, ir.Variable{Name: "work_group.scratch", Space: ir.Local, Size: scratchSize, Align: 8})
}

// inDwords applies an operation that moves integers of 32 or 64 bits to a value of any type.
func (r *reader) inDwords(v ir.Value, move func(ir.Value) ir.Value) ir.Value {
	t := r.typeOfValue(v)
	if t == ir.Bool {
		return r.withConst(ir.OpNe, move(r.resize(v, ir.I32, false)), 0)
	}
	bits := r.bitsOf(v)
	return r.reinterpret(r.resize(move(r.resize(bits, max(r.typeOfValue(bits), ir.I32), false)), r.typeOfValue(bits), false), t)
}

// shuffle is the value that v has in another lane of the sub-group.
func (r *reader) shuffle(v, lane ir.Value) ir.Value {
	switch t := r.typeOfValue(v); t {
	case ir.I32, ir.F32:
		return r.binary(ir.OpShuffle, v, lane)
	case ir.I64, ir.F64:
		low, high := r.emit(ir.OpLow, ir.I32, v, 0, 0), r.emit(ir.OpHigh, ir.I32, v, 0, 0)
		return r.emit(ir.OpPack, t, r.shuffle(low, lane), r.shuffle(high, lane), 0)
	}
	return r.inDwords(v, func(dword ir.Value) ir.Value { return r.shuffle(dword, lane) })
}

// mapLanes gives an instruction the result of a function on each component of an id.
func (r *reader) mapLanes(in spirv.Inst, id uint32, apply func(i int, v ir.Value) ir.Value) {
	list, _ := r.vector(id)
	var results [maxLanes]ir.Value
	for i, v := range list {
		results[i] = apply(i, v)
	}
	r.setResult(in, results[:len(list)]...)
}

// wrapLane keeps a lane number within the thread.
func (r *reader) wrapLane(lane ir.Value) ir.Value {
	return r.binary(ir.OpAnd, lane, r.withConst(ir.OpSub, r.system(ir.Width), 1))
}

func (r *reader) readVote(in spirv.Inst) {
	// All hold where none fails.
	witness, test := r.scalar(in[4], ir.Bool), ir.OpNe
	if in.Op() == spirv.OpGroupAll {
		witness, test = r.unary(ir.OpNot, witness), ir.OpEq
	}
	var found ir.Value
	if r.isSubgroup(in[3]) {
		found = r.emit(ir.OpBallot, ir.I32, witness, 0, 0)
	} else {
		found = r.callScalar("work_group_reduce_umax", r.resize(witness, ir.I32, false), r.scratchSymbol())
	}
	r.setResult(in, r.withConst(test, found, 0))
}

func (r *reader) readBroadcast(in spirv.Inst) {
	coordinates, t := r.vector(in[5])
	if !t.IsInt() || len(coordinates) > 3 {
		r.wrongType(in[5])
	}
	from, subgroup := r.linear(ir.I32, coordinates, r.localSize()), r.isSubgroup(in[3])
	r.mapLanes(in, in[4], func(_ int, v ir.Value) ir.Value {
		if subgroup {
			return r.shuffle(v, from)
		}
		return r.inDwords(v, func(bits ir.Value) ir.Value {
			return r.callScalar("work_group_broadcast", bits, from, r.scratchSymbol())
		})
	})
}

var groupOperations = [...]string{
	spirv.GroupOperationReduce:        "group_reduce_",
	spirv.GroupOperationInclusiveScan: "group_scan_inclusive_",
	spirv.GroupOperationExclusiveScan: "group_scan_exclusive_",
}

// groupOperators are in the order of the opcodes from OpGroupIAdd.
var groupOperators = [...]string{"add", "add", "min", "umin", "smin", "max", "umax", "smax"}

func (r *reader) readGroupArithmetic(in spirv.Inst) {
	if in[4] >= uint32(len(groupOperations)) {
		r.fail("this group operation is not supported")
	}
	op, subgroup := in.Op(), r.isSubgroup(in[3])
	name, signed := groupOperations[in[4]]+groupOperators[op-spirv.OpGroupIAdd], op == spirv.OpGroupSMin || op == spirv.OpGroupSMax
	r.mapLanes(in, in[5], func(_ int, v ir.Value) ir.Value {
		t := r.typeOfValue(v)
		narrow := t == ir.I8 || t == ir.I16
		if narrow {
			v = r.resize(v, ir.I32, signed)
		}
		if subgroup {
			v = r.callScalar("sub_"+name, v)
		} else {
			v = r.callScalar("work_"+name, v, r.scratchSymbol())
		}
		switch {
		case !narrow:
			return v
		case op == spirv.OpGroupIAdd:
			return r.resize(v, t, false)
		}
		return r.saturate(v, t, signed, signed) // An exclusive scan starts from the wide type's extreme.
	})
}

func (r *reader) readLaneShuffle(in spirv.Inst) {
	lane := r.scalar(in[4], ir.I32)
	if in.Op() == spirv.OpSubgroupShuffleXorINTEL {
		lane = r.binary(ir.OpXor, lane, r.system(ir.Lane))
	}
	lane = r.wrapLane(lane)
	r.mapLanes(in, in[3], func(_ int, v ir.Value) ir.Value { return r.shuffle(v, lane) })
}

// readLaneShift reads from two values laid end to end across twice the sub-group's lanes.
func (r *reader) readLaneShift(in spirv.Inst) {
	delta, width := r.scalar(in[5], ir.I32), r.system(ir.Width)
	if in.Op() == spirv.OpSubgroupShuffleUpINTEL {
		delta = r.binary(ir.OpSub, width, delta)
	}
	index := r.binary(ir.OpAdd, r.system(ir.Lane), delta)
	inFirst, lane := r.compare(ir.OpLtU, index, width), r.wrapLane(index)
	second := r.valueOf(in[4], r.typeOf(in[3]))
	r.mapLanes(in, in[3], func(i int, v ir.Value) ir.Value {
		return r.choose(inFirst, r.shuffle(v, lane), r.shuffle(second[i], lane))
	})
}

// blockPlace is where a lane finds component i of a block, whose rows are a sub-group wide.
func (r *reader) blockPlace(pointer uint32, i int, t ir.Type) place {
	p, _ := r.placeOf(pointer, nil)
	if !t.IsInt() {
		r.fail("a block holds integers")
	}
	index := r.exact(ir.OpAdd, r.withConst(ir.OpMul, r.system(ir.Width), uint64(i)), r.system(ir.Lane))
	return r.newPlace(r.indexBy(r.scalar(pointer, ir.I64), index, t.Size()), t.Size(), p.space)
}

func (r *reader) readBlockRead(in spirv.Inst) {
	t := r.typ(in[1])
	results := make([]ir.Value, min(t.count, maxLanes))
	for i := range results {
		results[i] = r.load(r.blockPlace(in[3], i, t.scalar), 0, t.scalar)
	}
	r.setResult(in, results...)
}

func (r *reader) readBlockWrite(in spirv.Inst) {
	list, t := r.vector(in[2])
	for i, v := range list {
		r.store(r.blockPlace(in[1], i, t), 0, v)
	}
}

// readAsyncCopy copies at once; waiting for its event is a barrier.
func (r *reader) readAsyncCopy(in spirv.Inst) {
	to, element := r.placeOf(in[4], nil)
	from, _ := r.placeOf(in[5], nil)
	if r.isSubgroup(in[3]) || element.scalar <= ir.Bool || element.size == 0 || to.space == from.space ||
		to.space != ir.Local && to.space != ir.Global || from.space != ir.Local && from.space != ir.Global {
		r.fail("only a work-group's copies of numbers between global and local memory are supported")
	}
	piece := ir.IntOfSize(min(element.size, 4))
	r.call(r.builtinIndex("async_copy_to_"+to.space.String()+"_"+piece.String()), []ir.Value{
		r.scalar(in[4], ir.I64), r.scalar(in[5], ir.I64), r.resize(r.integer(in[6]), ir.I64, false),
		r.resize(r.integer(in[7]), ir.I64, false), r.i32(uint32(element.size / piece.Size())),
	})
	r.setResult(in, r.i64(1))
}
