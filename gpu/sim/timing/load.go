package timing

import "clhost/gpu/device"

// A Load is how many cycles a launch kept each kind of unit busy, by the average unit of that kind.
type Load struct {
	FPUs uint64
	// Port includes Local, except where local memory has a port of its own.
	Port, Local, Sampler uint64
	Ring, DRAM           uint64
	Dispatcher           uint64
	Slots                uint64 // for threads
}

// Load relates a launch's usage to what the chip has.
func (l *Launch) Load() Load {
	m := l.model
	units, subslices, port := uint64(m.EUs()), uint64(m.Subslices()), l.Port
	if !m.localIsApart {
		port += l.Local
	}
	return Load{
		FPUs: max(l.FPU/2, l.OneFPU) / WorkPerCycle / units,
		Port: port / subslices, Local: l.Local / subslices, Sampler: l.Sampler / subslices,
		Ring: m.memory.ringIn.cycles(max(l.LinesIn, l.LinesOut)), DRAM: m.memory.dram.cycles(l.DRAMLines),
		Dispatcher: l.Dispatcher / subslices, Slots: l.Resident / uint64(len(m.threads)),
	}
}

// A Limit is how many threads of a launch the chip can hold at once, and why no more.
type Limit struct {
	Threads uint64
	Cause   Cause
}

// A Cause is what a subslice runs out of first.
type Cause uint8

// The causes.
const (
	OutOfSlots Cause = iota
	OutOfLocalMemory
	OutOfBarriers
)

// limitBy notes the limit of the launch's first group, which stands for the rest.
func (l *Launch) limitBy(g Group) {
	if l.Limit.Threads != 0 {
		return
	}
	m, threads := l.model, len(g.Threads)
	groups, cause := m.EUsPerSubslice*m.threadsPerEU/threads, OutOfSlots
	if g.Barrier && device.SubsliceBarriers < groups {
		groups, cause = device.SubsliceBarriers, OutOfBarriers
	}
	if g.LocalBytes > 0 && localPerSubslice/g.LocalBytes < groups {
		groups, cause = localPerSubslice/g.LocalBytes, OutOfLocalMemory
	}
	l.Limit = Limit{uint64(groups * threads * m.Subslices()), cause}
}
