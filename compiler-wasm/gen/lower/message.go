package lower

import (
	"clhost/compiler-wasm/ir"
	"clhost/gpu/isa"
)

// The operands of Gather, Scatter and Exchange.
const (
	// Base is a 64-bit address, typed F64, if the message is Wide.
	Base = iota
	// Offset is a byte offset into the surface, or one to add to Base. Then it may be Undef.
	Offset
	// FirstData starts the dwords to write, or an atomic's operands in the hardware's order.
	FirstData
)

// The operands of TileLoad and TileStore, before their FirstData.
const (
	Column = iota
	Row
)

// Message is the Aux of a lowered memory or image instruction. The operands of
// an image instruction are the coordinates that count, then any components to write.
type Message struct {
	Surface uint8
	Region  Region
	Wide    bool
	// InRegisters makes it no message at all, but an access to an Array.
	InRegisters bool
	// Dwords counts aligned dwords, or an image's components. If it is 0, the message moves Bytes bytes.
	Dwords, Bytes        uint8
	Atomic               ir.AtomicOp
	Sampler, Coordinates uint8
	// Rows, unless 0, makes it a block or tile with so many elements of Bytes bytes for each lane.
	Rows uint8
	// Owords says that a block starts at a whole oword, which its Offset counts.
	Owords bool
	// TileBytes and TileRows are a tile's size.
	TileBytes uint16
	TileRows  uint8
	// Site, unless 0, makes an Exchange a probe, whose operands are all rows.
	Site uint32
}

// IsNarrowStateless reports whether the message has 32-bit addresses and no surface.
func (m Message) IsNarrowStateless() bool { return m.Surface == isa.SurfaceStateless && !m.Wide }

// A probe's site takes the place of a tile's size.
const isProbe, siteShift = 1 << 31, 40

func (m Message) aux() int64 {
	if m.Site != 0 {
		return isProbe | int64(m.Site)<<siteShift
	}
	flags := ir.Truth(m.Wide) | ir.Truth(m.InRegisters)<<1 | ir.Truth(m.Owords)<<2
	return int64(m.Surface) | int64(m.Dwords)<<8 | int64(m.Bytes)<<12 | int64(m.Atomic)<<16 |
		int64(m.Sampler)<<20 | int64(m.Coordinates)<<24 | int64(flags)<<28 |
		int64(m.Rows)<<32 | int64(m.TileRows)<<40 | int64(m.TileBytes)<<48 | int64(m.Region)<<60
}

// MessageOf reads an instruction's Aux.
func MessageOf(in *ir.Inst) Message {
	aux := in.Aux
	if aux&isProbe != 0 {
		return Message{Site: uint32(aux >> siteShift), Bytes: 4}
	}
	return Message{
		Surface: uint8(aux), Dwords: uint8(aux >> 8 & 15), Bytes: uint8(aux >> 12 & 15), Atomic: ir.AtomicOp(aux >> 16 & 15),
		Sampler: uint8(aux >> 20 & 15), Coordinates: uint8(aux >> 24 & 15), Wide: aux>>28&1 != 0, InRegisters: aux>>29&1 != 0,
		Owords: aux>>30&1 != 0, Rows: uint8(aux >> 32), TileRows: uint8(aux >> 40), TileBytes: uint16(aux >> 48 & 0xfff),
		Region: RegionOf(in),
	}
}

// RegionOf is the one field of a message that the scheduler reads at every turn.
func RegionOf(in *ir.Inst) Region { return Region(uint64(in.Aux) >> 60) }

// message appends a message that stands for the original instruction in.
func (l *Lowerer) message(op ir.Op, in *ir.Inst, m Message, args []ir.Value) ir.Value {
	out := ir.Inst{Op: op, Type: ir.Tuple, Flags: in.Flags & ir.Volatile, Access: in.Access, Aux: m.aux(), Loc: in.Loc}
	if op == ir.OpScatter || op == ir.OpImageStore || op == ir.OpTileStore {
		out.Type = ir.Void
	}
	v := l.Func.Append(l.block, out)
	l.Func.SetList(v, args)
	return v
}

func (l *Lowerer) probe(v ir.Value, in *ir.Inst) {
	rows := l.work[:0]
	for _, arg := range l.old.Args(v) {
		rows = append(rows, l.low(arg))
	}
	message := l.message(ir.OpExchange, in, Message{Site: uint32(in.Aux)}, rows)
	if in.Type != ir.Void {
		l.parts[v][low] = l.row(message, 0)
	}
}

func (l *Lowerer) row(message ir.Value, index int64) ir.Value {
	return l.typedRow(message, ir.I32, index)
}

func (l *Lowerer) typedRow(message ir.Value, t ir.Type, index int64) ir.Value {
	return l.Func.Append(l.block, ir.Inst{Op: ir.OpExtract, Type: t, Args: [3]ir.Value{message}, Aux: index, Loc: l.b.Loc})
}
