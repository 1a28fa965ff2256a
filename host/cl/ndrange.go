package cl

import "clhost/gpu/batch"

// maxGlobalSize bounds an offset plus a size: the GPU's work-item ids have 32 bits.
const maxGlobalSize = 1<<32 - 1

func (v Vec3) volume() uint64 { return mulAdd(mulAdd(v[0], v[1], 0), v[2], 0) }

// checkRange completes the sizes of a launch, or says what is wrong with them.
func (k *Kernel) checkRange(dimensions uint32, offset, global, local []uint64) (batch.NDRange, error) {
	r := batch.NDRange{Dimensions: int(dimensions), Global: Vec3{1, 1, 1}, Local: Vec3{1, 1, 1}}
	if dimensions == 0 || int(dimensions) > len(r.Global) {
		return r, INVALID_WORK_DIMENSION
	}
	if global == nil {
		r.Global[0] = 0
	}
	copy(r.Offset[:dimensions], offset)
	copy(r.Global[:dimensions], global)
	copy(r.Local[:dimensions], local)
	for d := range dimensions {
		switch {
		case r.Global[d] > maxGlobalSize:
			return r, INVALID_GLOBAL_WORK_SIZE
		case !within(r.Offset[d], r.Global[d], maxGlobalSize+1):
			return r, INVALID_GLOBAL_OFFSET
		}
	}

	width := uint64(k.Env.SIMD)
	limit, required := uint64(k.MaxGroupSize), k.requiredGroup()
	switch {
	case required[0] != 0 && local == nil:
		r.Local = required
	case required[0] != 0 && r.Local != required:
		return r, INVALID_WORK_GROUP_SIZE
	case Vec3(r.Global).volume() == 0:
		return r, nil
	case local == nil && k.subGroups != 0:
		r.Local = Vec3{uint64(k.subGroups) * width, 1, 1}
	case local == nil:
		r.Local = k.chooseGroup(r.Global, limit)
	}
	if items := Vec3(r.Local).volume(); items == 0 || items > limit || !k.allowsSubGroups((items+width-1)/width) {
		return r, INVALID_WORK_GROUP_SIZE
	}
	for d := range r.Local {
		if k.executable.uniformGroups && r.Global[d]%r.Local[d] != 0 || d >= int(dimensions) && r.Local[d] != 1 {
			return r, INVALID_WORK_GROUP_SIZE
		}
	}
	return r, nil
}

// SuggestedLocalSize is clGetKernelSuggestedLocalWorkSize: it fills local with what a launch would choose.
func (q *Queue) SuggestedLocalSize(k *Kernel, dimensions uint32, offset, global, local []uint64) error {
	switch {
	case k == nil:
		return INVALID_KERNEL
	case k.program.context != q.context:
		return INVALID_CONTEXT
	}
	r, err := k.checkRange(dimensions, offset, global, nil)
	switch {
	case err != nil:
		return err
	case Vec3(r.Global).volume() == 0:
		return INVALID_GLOBAL_WORK_SIZE
	case local == nil:
		return INVALID_VALUE
	case !k.hasAllArguments():
		return INVALID_KERNEL_ARGS
	}
	copy(local, r.Local[:])
	return nil
}

// allowsSubGroups reports whether a work-group may have so many.
func (e *entry) allowsSubGroups(count uint64) bool {
	return e.subGroups == 0 || count == uint64(e.subGroups)
}

// chooseGroup picks the work-group size when the application does not. Groups are
// uniform, unless that would idle most lanes and the program allows otherwise.
func (k *Kernel) chooseGroup(global Vec3, limit uint64) Vec3 {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.chosen.global != global {
		k.chosen.global, k.chosen.local = global, bestGroup(global, limit, uint64(k.Env.SIMD), !k.executable.uniformGroups, k.Env.PrefersPatches)
	}
	return k.chosen.local
}

func bestGroup(global Vec3, limit, width uint64, allowRemainder, inPatches bool) Vec3 {
	var divisors [3][]uint64
	for d, size := range global {
		for n := uint64(1); n <= min(size, limit); n++ {
			if size%n == 0 {
				divisors[d] = append(divisors[d], n)
			}
		}
	}
	// In order of weight: busy lanes; whole threads along x, so that their accesses
	// merge, or else whole patches near a square; then size, since each group costs a dispatch.
	busy := func(g Vec3) uint64 { return 16 * g.volume() / ((g.volume() + width - 1) / width * width) }
	const squareSide = 16
	shape := func(g Vec3) uint64 {
		if inPatches && g[0]%batch.PatchSide == 0 && g[1]%batch.PatchSide == 0 {
			return width + min(g[0], g[1], squareSide)
		}
		return min(g[0], width)
	}
	score := func(g Vec3) uint64 { return (busy(g)*(width+squareSide+1)+shape(g))*(limit+1) + g.volume() }
	best := Vec3{1, 1, 1}
	for _, x := range divisors[0] {
		for _, y := range divisors[1] {
			for _, z := range divisors[2] {
				g := Vec3{x, y, z}
				if g.volume() > limit {
					break
				}
				if score(g) >= score(best) {
					best = g
				}
			}
		}
	}
	if allowRemainder && busy(best) <= 8 && global[0] > limit {
		return Vec3{limit, 1, 1}
	}
	return best
}
