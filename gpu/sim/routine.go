package sim

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sync"

	"clhost/gpu/command"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu"
	"clhost/gpu/sim/eu/x86"
	"clhost/gpu/surface"
)

// A message that is sent often gets a routine: vector code in which the image's shape and
// format and the sampler's state are constants. The Go code of sampler.go, filter.go and
// typed.go defines what a routine must do, and serves whatever has none.

// A recipe is all that a routine depends on.
type recipe struct {
	site eu.Site
	shape
	lanes int
	// coordinates and colors are offsets in the payload, or absent. A write has no reply.
	coordinates [3]int
	write       bool
	colors      [4]int
	reply       [4]int // offsets in the reply, or absent
	outside     surface.Color
	// filters is set if the coordinates are floats.
	filters bool
	filtering
}

const absent = -1

// newRecipe starts the recipe for a request whose coordinates are in the given rows.
func newRecipe(im *image, r *eu.ImageRequest, rows [3]int) *recipe {
	p := &recipe{site: *r.Site, shape: im.shape, lanes: int(r.SIMD)}
	for i, row := range rows {
		p.coordinates[i] = rowAt(r, row)
	}
	return p
}

// rowAt returns where the payload has a row of dwords, if it does.
func rowAt(r *eu.ImageRequest, row int) int {
	header, body := split(r)
	rowBytes := 4 * int(r.SIMD)
	if row == absent || rowBytes*(row+1) > len(body) {
		return absent
	}
	return len(header) + rowBytes*row
}

// routines keeps the code of recipes; nil for one that can have none.
type routines struct {
	mu       sync.Mutex
	byRecipe map[recipe]*eu.Routine
}

// offer answers a request for a routine.
func (c *routines) offer(p *recipe, im *image, r *eu.ImageRequest) {
	const kept = 1024
	if r.HalfIn || r.HalfOut || !p.isUsual() || len(im.data) < p.reach() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	routine, known := c.byRecipe[*p]
	if !known {
		if c.byRecipe == nil || len(c.byRecipe) == kept {
			c.byRecipe = map[recipe]*eu.Routine{}
		}
		routine = p.compile()
		c.byRecipe[*p] = routine
	}
	r.Routine, r.Pixels = routine, &im.data[0]
}

// reach returns the bytes that a routine may read. Swizzling can put a pixel after the last one, in its tile.
func (p *recipe) reach() int {
	if p.Tiling == surface.Linear {
		return max(int(p.bytes), 4)
	}
	return (int(p.bytes) + surface.TileBytes - 1) &^ (surface.TileBytes - 1)
}

// isUsual reports whether routines cover the case.
func (p *recipe) isUsual() bool {
	for _, mode := range p.wrap[:p.dimensions] {
		if p.filters && !p.normalized && (mode == command.WrapRepeat || mode == command.WrapMirror) {
			return false
		}
	}
	order := p.format.Order
	return !order.IsVideo() && !order.IsGamma() && p.Tiling != surface.TileX && p.bytes <= math.MaxInt32 && p.lanes >= 8
}

// A routine's vector registers. Some are the first of three, for the axes, or of four, for the channels.
const (
	lowerVec       x86.Reg = 0 // the pixel at or below each point
	upperVec       x86.Reg = 3
	lowerWeightVec x86.Reg = 6
	upperWeightVec x86.Reg = 9
	colorVec       x86.Reg = 12
	sumVec         x86.Reg = 16
	xVec           x86.Reg = 20
	yVec           x86.Reg = 21
	offsetVec      x86.Reg = 22
	rawVec         x86.Reg = 23
	shareVec       x86.Reg = 24
	spareVec       x86.Reg = 25
)

// Its mask registers.
const (
	sendingMask x86.Reg = 1
	insideMask  x86.Reg = 2 // channels that send, and whose pixel is in the image
	spareMask   x86.Reg = 3
)

// A coder writes one routine.
type coder struct {
	x86.Assembler
	*recipe
	constants []byte
	failed    bool
}

func (p *recipe) compile() *eu.Routine {
	c := &coder{recipe: p}
	c.IntImm(x86.AndImm, x86.R(eu.RoutineMask), 1<<p.lanes-1)
	c.Mask(x86.MaskFromInt, sendingMask, eu.RoutineMask)
	point := [3]x86.Reg{lowerVec, lowerVec + 1, lowerVec + 2}
	for i, at := range p.coordinates {
		c.loadRow(point[i], at)
	}
	switch {
	case p.write:
		c.scatter(point)
	case p.filters:
		c.storeReply(c.filter(point))
	default:
		c.gather(point)
		c.storeReply(colorVec)
	}
	c.Return()
	if c.failed {
		return nil
	}
	return eu.NewRoutine(c.Finish(), c.constants)
}

// width is the form of an instruction that must not go past the message's channels.
func (c *coder) width() x86.Form { return x86.Bytes(4 * c.lanes) }

func (c *coder) loadRow(to x86.Reg, at int) {
	if at == absent {
		c.zero(to)
		return
	}
	row, ok := c.site.Payload(at, 4*c.lanes)
	c.failed = c.failed || !ok
	c.Vec(x86.VLoad.Of(4), c.width(), to, 0, row)
}

// storeReply is applySelects and reply.
func (c *coder) storeReply(colors x86.Reg) {
	for i, at := range c.reply {
		if at == absent {
			continue
		}
		from := spareVec
		if selected := c.selects[i]; selected >= command.SelectRed {
			from = colors + x86.Reg(selected-command.SelectRed)
		} else {
			c.fill(from, choose(selected == command.SelectOne, c.format.One(), 0))
		}
		c.Vec(x86.VStore.Of(4), c.width()|x86.Under(sendingMask), from, 0, c.site.Reply().Plus(at))
	}
}

// dword returns memory that holds a constant.
func (c *coder) dword(value uint32) x86.Operand {
	c.constants = binary.LittleEndian.AppendUint32(c.constants, value)
	return x86.At(eu.RoutineConstants, len(c.constants)-4)
}

// integer and float return an operand with a constant in every lane.
func (c *coder) integer(n int) x86.Operand   { return c.dword(uint32(n)).Broadcast() }
func (c *coder) float(x float32) x86.Operand { return c.dword(math.Float32bits(x)).Broadcast() }

func (c *coder) fill(to x86.Reg, value uint32) { c.Vec(x86.VBroadcast.Of(4), 0, to, 0, c.dword(value)) }
func (c *coder) zero(r x86.Reg)                { c.apply(x86.VXor, r, r, x86.R(r)) }

func (c *coder) apply(op x86.Pair, to, a x86.Reg, b x86.Operand) { c.Vec(op.Of(4), 0, to, a, b) }
func (c *coder) convert(op x86.Pair, to, from x86.Reg)           { c.Vec(op.Of(4), 0, to, 0, x86.R(from)) }

func (c *coder) shift(op x86.Pair, to, from x86.Reg, count int) {
	c.VecShift(op.Of(4), to, x86.R(from), count)
}

func (c *coder) round(to, from x86.Reg, direction int) {
	c.VecImm(x86.FRound.Of(4), 0, to, 0, x86.R(from), direction)
}

func (c *coder) clampInteger(r x86.Reg, least, most int) {
	c.apply(x86.VMax, r, r, c.integer(least))
	c.apply(x86.VMin, r, r, c.integer(most))
}

// clampFloat also turns NaN into 0.
func (c *coder) clampFloat(r x86.Reg, least, most float32) {
	c.VecImm(x86.FCompare.Of(4), 0, spareMask, r, x86.R(r), x86.FOrdered)
	c.Vec(x86.FMax.Of(4), x86.Under(spareMask)|x86.Zeroing, r, r, c.float(least))
	c.apply(x86.FMin, r, r, c.float(most))
}

// addMultiple adds factor times a vector to a sum.
func (c *coder) addMultiple(sum, r x86.Reg, factor int) {
	switch bits.OnesCount(uint(factor)) {
	case 0:
		return
	case 1:
		c.shift(x86.VShiftLeftBy, spareVec, r, bits.TrailingZeros(uint(factor)))
	default:
		c.apply(x86.VMul, spareVec, r, c.integer(factor))
	}
	c.apply(x86.VAdd, sum, sum, x86.R(spareVec))
}

// spareRow returns memory for a register's worth of channels.
func (c *coder) spareRow(i int) x86.Operand { return c.site.Spare().Plus(i * isa.RegBytes) }
