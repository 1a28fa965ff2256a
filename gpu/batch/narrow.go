package batch

import (
	"clhost/gpu/command"
	"clhost/gpu/device"
)

// chooseCode returns the kernel, or its narrow code if that suits the launch better.
func (l *Launch) chooseCode(g *grid) *Kernel {
	k := l.Kernel
	if k.narrow != nil && g.groupItems() <= uint64(k.narrow.MaxGroupSize) && k.leavesThreadsIdle(g, l.Args) {
		return k.narrow
	}
	return k
}

// leavesThreadsIdle reports whether a launch of the kernel would keep at most three quarters of the hardware's threads
// busy, for lack of work, local memory or barriers. Narrower threads then end sooner.
func (k *Kernel) leavesThreadsIdle(g *grid, args []Arg) bool {
	d := k.program.device
	if 2*g.groupItems() <= uint64(k.Env.SIMD) {
		return true // half of each thread is idle
	}
	subslices, resident := uint64(d.Subslices), g.groupCount()
	if bytes := k.LocalBytes(args); bytes > 0 {
		taken := command.LocalMemoryBytes(d.Gen, command.LocalMemoryCode(d.Gen, bytes))
		resident = min(resident, device.LocalMemorySize/taken*subslices)
	}
	if k.Env.Barriers > 0 {
		resident = min(resident, device.SubsliceBarriers*subslices)
	}
	return 4*resident*g.groupThreads(k.Env.SIMD) <= 3*uint64(d.EUs*d.ThreadsPerEU)
}
