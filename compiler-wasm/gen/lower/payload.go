package lower

import (
	"strconv"

	"clhost/abi/zebin"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// maxPayloadBytes leaves a kernel enough registers to run in.
const maxPayloadBytes = 96 * isa.RegBytes

// LocalIDBytes is the room that one dimension's local ids take. After r0 a thread
// finds all three, as Intel's driver always sends them, then the cross-thread payload.
func LocalIDBytes(width int) int { return int(zebin.LocalIDBytes(uint32(width))) }

// A binding is an argument's index in the binding table or the sampler table.
type binding struct {
	index    uint8
	bound    bool
	declared bool // the payload has the entry that sets the argument
	byPixels bool // some message reads or writes the image other than as a tile
}

// layout is the state of the kernel's interface while it grows on demand.
type layout struct {
	bound        []binding
	localBytes   int64
	localOffsets map[int64]int64 // by variable
	samplers     uint8
}

// dispatchValues are the families of system values that the payload brings.
var dispatchValues = [ir.FirstLocalID + 1]zebin.ArgType{
	ir.LocalSize: zebin.LocalSize, ir.EnqueuedLocalSize: zebin.EnqueuedLocalSize, ir.GlobalOffset: zebin.GlobalIDOffset,
	ir.GlobalSize: zebin.GlobalSize, ir.NumGroups: zebin.GroupCount,
}

var imageAccesses = [...]zebin.Access{ir.ReadOnly: zebin.ReadOnly, ir.WriteOnly: zebin.WriteOnly, ir.ReadWrite: zebin.ReadWrite}

func (l *Lowerer) argumentIndex(v ir.Value) int {
	index, _ := ir.SplitArgAux(l.old.Insts[v].Aux)
	return index
}

func (l *Lowerer) argument(v ir.Value) *ir.KernelArg { return &l.source.Args[l.argumentIndex(v)] }

// startInterface binds the images and samplers, which need their places whether used or not.
func (l *Lowerer) startInterface() {
	l.layout = layout{bound: ir.Table(l.bound, len(l.source.Args)), localOffsets: map[int64]int64{}}
	for index := range l.source.Args {
		arg := &l.source.Args[index]
		entry := zebin.PayloadArg{Type: zebin.ByPointer, Index: uint32(index), Mode: zebin.Stateful, Access: zebin.ReadWrite}
		switch arg.Kind {
		case ir.ArgImage:
			entry.Space, entry.Access, entry.ImageType = zebin.Image, imageAccesses[arg.Use], imageShapes[arg.Shape].name
			l.ReadsWrittenImages = l.ReadsWrittenImages || arg.Use == ir.ReadWrite
			if !l.bind(index, entry) {
				l.err = Error("more than " + strconv.Itoa(len(l.Interface.BindingTable)) + " images")
			}
		case ir.ArgSampler:
			l.bound[index].index = l.nextSampler()
			entry.Space, entry.SamplerIndex = zebin.Sampler, uint32(l.bound[index].index)
			l.Interface.Payload = append(l.Interface.Payload, entry)
		default:
			continue
		}
		l.bound[index].declared = true
	}
}

func (l *Lowerer) bind(index int, entry zebin.PayloadArg) bool {
	k := &l.Interface
	slot := len(k.BindingTable)
	if l.Device.Suffers(device.NoStatelessUntyped) {
		slot += zebin.MemorySlot + 1
	}
	if slot == isa.SurfaceCount {
		return false
	}
	l.bound[index].index, l.bound[index].bound = uint8(slot), true
	k.BindingTable = append(k.BindingTable, zebin.Binding{Slot: uint32(slot), Index: uint32(index)})
	k.Payload = append(k.Payload, entry)
	return true
}

// bindBuffer gives a buffer argument a surface, if the table has room.
func (l *Lowerer) bindBuffer(v ir.Value) {
	index := l.argumentIndex(v)
	if !l.hasSurface(v) && l.source.Args[index].Space != ir.Local {
		l.bind(index, l.pointerEntry(index, zebin.Stateful))
	}
}

func (l *Lowerer) hasSurface(v ir.Value) bool { return l.bound[l.argumentIndex(v)].bound }

func (l *Lowerer) surface(v ir.Value) uint8 { return l.bound[l.argumentIndex(v)].index }

func (l *Lowerer) pointerEntry(index int, mode zebin.AddressMode) zebin.PayloadArg {
	entry := zebin.PayloadArg{Type: zebin.ByPointer, Index: uint32(index), Mode: mode, Space: zebin.Global, Access: zebin.ReadWrite}
	if l.source.Args[index].Space == ir.Constant {
		entry.Space, entry.Access = zebin.Constant, zebin.ReadOnly
	}
	return entry
}

// place finds an entry of the payload, or adds it, and gives its offset.
func (l *Lowerer) place(entry zebin.PayloadArg, size int64) int64 {
	for k := range l.Interface.Payload {
		if old := &l.Interface.Payload[k]; old.Index == entry.Index && old.Type == entry.Type && old.Mode == entry.Mode {
			return int64(old.Offset)
		}
	}
	align := int64(dwordBytes)
	if size%8 == 0 {
		align = 8
	}
	at := reserve(&l.PayloadBytes, size, align)
	entry.Offset, entry.Size = uint32(at), uint32(size)
	l.Interface.Payload = append(l.Interface.Payload, entry)
	return at
}

// declare places the entry that carries an argument's own value.
func (l *Lowerer) declare(index int) int64 {
	arg := &l.source.Args[index]
	l.bound[index].declared = true
	switch {
	case arg.Kind == ir.ArgValue:
		return l.place(zebin.PayloadArg{Type: zebin.ByValue, Index: uint32(index)}, arg.Size)
	case arg.Space == ir.Local:
		entry := l.pointerEntry(index, zebin.SharedLocal)
		entry.Space, entry.LocalAlignment = zebin.Local, uint32(max(arg.Align, dwordBytes))
		return l.place(entry, dwordBytes)
	}
	return l.place(l.pointerEntry(index, zebin.Stateless), ir.I64.Size())
}

// payloadBits is the I32 that starts at a byte offset of the payload, as far as size bytes.
func (l *Lowerer) payloadBits(at, size int64) ir.Value {
	spare := at % dwordBytes
	bits := l.withConstant(ir.OpShrU, l.Func.Leaf(ir.OpArg, ir.I32, at-spare), 8*spare)
	if spare+min(size, dwordBytes) > dwordBytes {
		rest := l.Func.Leaf(ir.OpArg, ir.I32, at-spare+dwordBytes)
		bits = l.b.Binary(ir.OpOr, bits, l.withConstant(ir.OpShl, rest, 32-8*spare))
	}
	return bits
}

// argumentDword is something that the host derives from an argument.
func (l *Lowerer) argumentDword(t zebin.ArgType, v ir.Value) ir.Value {
	return l.payloadBits(l.place(zebin.PayloadArg{Type: t, Index: uint32(l.argumentIndex(v))}, dwordBytes), dwordBytes)
}

// leaves lowers the leaves that are needed, in the entry block.
func (l *Lowerer) leaves() {
	l.b.Loc = 0
	for v := range ir.Value(len(l.needs)) {
		in := &l.old.Insts[v]
		if l.needs[v] == 0 || !in.Op.IsLeaf() {
			continue
		}
		switch in.Op {
		case ir.OpConst:
			l.parts[v] = [numParts]ir.Value{l.Func.Const(loweredType(in.Type), uint64(in.Aux))}
			if in.Type == ir.I64 {
				l.parts[v][high], l.parts[v][offset] = l.constant(in.Aux>>32), l.constant(0)
			}
		case ir.OpUndef:
			undefined := l.Func.Undef(loweredType(in.Type))
			l.parts[v] = [numParts]ir.Value{undefined, undefined, undefined}
		case ir.OpSymbol:
			l.parts[v] = l.variable(in.Aux)
		case ir.OpAlloca:
			l.parts[v] = l.slot(v)
		case ir.OpParam:
			l.readParameter(v, in)
		case ir.OpArg:
			l.readArgument(v, in)
		case ir.OpSystem:
			l.readSystem(v, ir.SystemValue(in.Aux))
		}
	}
}

func (l *Lowerer) readArgument(v ir.Value, in *ir.Inst) {
	index, at := ir.SplitArgAux(in.Aux)
	arg := &l.source.Args[index]
	if arg.Kind == ir.ArgImage || arg.Kind == ir.ArgSampler {
		l.define(v, l.constant(int64(index)), l.constant(1)) // bits that only tell it from others, and from constants
		return
	}
	if l.needs[v].has(offset) {
		l.parts[v][offset] = l.argumentDword(zebin.BufferOffset, v)
	}
	if l.needs[v]&needWhole == 0 {
		return
	}
	at += l.declare(index)
	first, second := l.payloadBits(at, in.Type.Size()), l.constant(ir.LocalTag)
	if in.Type.Size() == 8 && (arg.Kind != ir.ArgPointer || arg.Space != ir.Local) {
		second = l.payloadBits(at+dwordBytes, dwordBytes)
	}
	l.define(v, first, second)
}

func (l *Lowerer) readSystem(v ir.Value, system ir.SystemValue) {
	var at int64
	switch {
	case system == ir.PrintfBuffer:
		at = l.place(zebin.PayloadArg{Type: zebin.PrintfBuffer}, ir.I64.Size())
		l.parts[v][high] = l.payloadBits(at+dwordBytes, dwordBytes)
	case system == ir.WorkDim:
		at = l.place(zebin.PayloadArg{Type: zebin.WorkDimensions}, dwordBytes)
	case dispatchValues[system.Family()] != "":
		at = l.place(zebin.PayloadArg{Type: dispatchValues[system.Family()]}, 3*dwordBytes) + int64(system.Dimension())*dwordBytes
	default:
		l.parts[v][low] = l.system(system)
		return
	}
	l.parts[v][low] = l.payloadBits(at, dwordBytes)
}

// finishInterface declares the arguments that the code does not read, and checks the limits.
func (l *Lowerer) finishInterface() {
	for index := range l.source.Args {
		switch {
		case l.bound[index].declared:
		case l.source.Args[index].Kind == ir.ArgValue:
			l.Interface.Payload = append(l.Interface.Payload, zebin.PayloadArg{Type: zebin.ByValue, Index: uint32(index)})
		default:
			l.declare(index)
		}
	}
	l.Interface.Env.LocalBytes = uint32(l.localBytes)
	switch {
	case l.PayloadBytes > maxPayloadBytes:
		l.err = Error("its arguments take more than " + strconv.Itoa(maxPayloadBytes) + " bytes")
	case l.localBytes > device.LocalMemorySize:
		l.err = Error("it uses " + strconv.FormatInt(l.localBytes, 10) + " bytes of local memory, and the device has " +
			strconv.Itoa(device.LocalMemorySize))
	}
}
