package eu

import (
	"slices"

	"clhost/gpu/isa"
)

// A pattern is how many bytes each channel of a message goes from the first.
// Native code has a straight path for the one that it expects, and checks it.
type pattern [16]int32

func steps(bytes int) (p pattern) {
	for c := range p {
		p[c] = int32(c * bytes)
	}
	return p
}

// upTo returns the pattern of the first channels, with zeros after them.
func (p pattern) upTo(n int) pattern {
	clear(p[n:])
	return p
}

// isGrid reports whether n channels make even steps in even rows, as the indices of work-items do.
func (p pattern) isGrid(n int) bool {
	for width := n; width > 0; width /= 2 {
		var grid pattern
		for c := range n {
			grid[c] = int32(c%width)*p[1] + int32(c/width)*p[width%n]
		}
		if grid == p {
			return true
		}
	}
	return false
}

// guessPatterns returns the pattern of each message whose addresses seem to have one, by its site.
// It takes a thread from the middle of the dispatch once through all the arithmetic, whatever the
// branches say, and has memory give noise.
func (k *kernel) guessPatterns(d *Dispatch, config Config) []*pattern {
	config.Strict = false
	w, t := &worker{config: &config, kernel: k, launch: &launch{Dispatch: d}}, &thread{active: lowBits(maxChannels)}
	copy(t.regs[isa.RegBytes:], d.Payloads[len(d.Payloads)/2])
	for i, at := range [...]int{r0GroupX, r0GroupY, r0GroupZ} {
		t.setDword(at, (d.GroupStart[i]+d.GroupEnd[i])/2)
	}
	t.setDword(controlAt, d.Control)
	patterns := make([]*pattern, k.sites)
	end := len(k.ops)
	for end > 0 && (k.ops[end-1].message == nil || !k.ops[end-1].message.isScattered()) {
		end--
	}
	for i := range end {
		switch o := &k.ops[i]; {
		case o.err != nil || o.Op.IsBranch() || o.IsMacro():
		case !o.Op.IsSend():
			if !o.execType.IsFloat() || !o.dst.typ.IsFloat() || o.converts() { // the rest seldom makes addresses
				o.exec(w, t, o)
			}
		case o.message != nil && o.message.isScattered():
			patterns[o.site] = t.sendToNoise(o, o.message)
		}
	}
	return patterns
}

// sendToNoise gives each channel a reply that depends only on its address.
func (t *thread) sendToNoise(o *op, m *message) *pattern {
	const mixer = 0x9e3779b97f4a7c15
	payload := slices.Concat(t.regs[m.firstAt:][:m.firstBytes], t.regs[m.secondAt:][:m.secondBytes])
	var p pattern
	n := min(o.n, int(m.SIMD))
	for c := range n {
		address := m.channelAddress(payload, c)
		p[c] = int32(address - m.channelAddress(payload, 0))
		for at := c * m.cell(); at < m.replyBytes; at += m.rowBytes() {
			address = (address + 1) * mixer
			putBytes(t.regs[m.replyAt+at:], m.cell(), address*address>>32)
		}
	}
	if !p.isGrid(n) {
		return nil
	}
	return &p
}
