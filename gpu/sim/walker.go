package sim

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"clhost/gpu/command"
	"clhost/gpu/device"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu"
)

// A walker is a GPGPU_WALKER with the state that it found.
type walker struct {
	eu.Dispatch
	surfaces  surfaces
	registers []byte       // behind Payloads
	launch    *timedLaunch // nil unless the run is timed
}

func (s *streamer) dispatch(p command.Packet) error {
	if !s.compute {
		return errors.New("GPGPU_WALKER needs PIPELINE_SELECT to choose GPGPU")
	}
	return s.spawn(p)
}

// mediaObject dispatches its thread as a walker of one.
func (s *streamer) mediaObject(p command.Packet) error {
	if s.compute {
		return errors.New("MEDIA_OBJECT needs PIPELINE_SELECT to choose the media pipeline")
	}
	const simd16, allChannels = 1, 1<<16 - 1
	one := command.Walker.Append(s.device.Gen, new([]byte))
	one.Set(command.WalkerDescriptor, p.Get(command.MediaObjectDescriptor))
	one.Set(command.WalkerSIMD, simd16)
	one.Set(command.WalkerRightMask, allChannels)
	one.Enable(command.WalkerEnd[:]...)
	if err := s.spawn(one); err != nil {
		return err
	}
	payload := &s.walkers[s.dispatched-1].Payloads[0]
	inline := p.Bytes[p.Size(s.device.Gen):]
	*payload = slices.Concat(*payload, inline, make([]byte, -len(inline)&(command.RegisterBytes-1)))
	return nil
}

func (s *streamer) spawn(p command.Packet) error {
	gen := s.device.Gen
	at := int(p.Get(command.WalkerDescriptor)) * command.Descriptor.Size(gen)
	switch {
	case s.vfe == nil:
		return errors.New("GPGPU_WALKER needs MEDIA_VFE_STATE")
	case at+command.Descriptor.Size(gen) > len(s.descriptors):
		return errors.New("GPGPU_WALKER names an interface descriptor that is not loaded")
	}
	descriptor, vfe := command.Descriptor.View(gen, s.descriptors[at:]), command.VFEState.View(gen, s.vfe)
	s.trace(descriptor)
	if err := s.checkDispatch(p, descriptor, vfe); err != nil {
		return fmt.Errorf("GPGPU_WALKER: %w", err)
	}
	if s.dispatched == len(s.walkers) {
		s.walkers = append(s.walkers, new(walker))
	}
	w := s.walkers[s.dispatched]
	w.Dispatch = eu.Dispatch{
		Payloads: w.Payloads[:0],
		Memory:   s.memory, Stop: s.stop,
		StatelessCaching: s.statelessCaching, CodeCaching: s.heaps[command.InstructionHeap].caching,
		InstructionBase: s.heaps[command.InstructionHeap].base, KernelStart: descriptor.Get(command.KernelStart),
		GeneralBase:  s.heaps[command.GeneralHeap].base,
		BindingTable: uint32(descriptor.Get(command.BindingTable)), SamplerState: uint32(descriptor.Get(command.SamplerTable)),
		SIMD: 8 << p.Get(command.WalkerSIMD), RightMask: uint32(p.Get(command.WalkerRightMask)),
		LocalBytes: int(command.LocalMemoryBytes(gen, descriptor.Get(command.LocalMemorySize))),
		Barrier:    descriptor.On(command.BarrierEnable),
		Control: uint32(descriptor.Get(command.RoundingMode)<<isa.ControlRoundShift |
			descriptor.Get(command.SingleProgramFlow)*isa.ControlSingleFlow),
	}
	if w.ScratchStart = vfe.Get(command.VFEScratchBase); w.ScratchStart != 0 {
		w.ScratchBytes = int(command.ScratchBytes(gen, vfe.Get(command.VFEScratchSize)))
	}
	w.surfaces = surfaces{
		gen: gen, strict: s.options.Strict, swizzle: s.swizzle(), memory: s.memory, hazards: &s.hazards, routines: &s.routines,
		surfaceHeap: s.heaps[command.SurfaceHeap], dynamicHeap: s.heaps[command.DynamicHeap],
		bindingTable: uint64(w.BindingTable), samplerTable: uint64(w.SamplerState),
	}
	w.Surfaces = &w.surfaces
	if s.options.Strict {
		w.Wrote = s.hazards.noteWrite
	}
	if err := s.loadPayloads(w, p, descriptor); err != nil {
		return err
	}
	if s.options.Trace != nil {
		w.surfaces.bound = new(sync.Map)
	}
	for i := range 3 {
		w.GroupStart[i], w.GroupEnd[i] = uint32(p.Get(command.WalkerStart[i])), uint32(p.Get(command.WalkerEnd[i]))
		if p.On(command.WalkerFromRegisters) {
			w.GroupEnd[i] = s.register(command.RegisterDispatchX + 4*uint64(i))
		}
	}
	w.launch = s.launchOf(w)
	s.dispatched++
	return nil
}

// loadPayloads gives each thread its registers from r1 on.
func (s *streamer) loadPayloads(w *walker, p, descriptor command.Packet) error {
	threads := p.Get(command.WalkerLastThread[0]) + 1
	own := descriptor.Get(command.PerThreadRegisters) * command.RegisterBytes
	shared := descriptor.Get(command.CrossThreadRegisters) * command.RegisterBytes
	data, indirect := s.curbe, p.On(command.WalkerPayloadSize)
	if indirect {
		var err error
		data, err = s.heaps[command.IndirectHeap].bytes(s.memory, "the walker's payload", p.Get(command.WalkerPayloadStart), p.Get(command.WalkerPayloadSize))
		if err != nil {
			return err
		}
	}
	if need := shared + threads*own; need > uint64(len(data)) {
		return fmt.Errorf("GPGPU_WALKER has %d bytes of payload, and its threads read %d", len(data), need)
	}
	w.registers = slices.Grow(w.registers[:0], int(threads*(own+shared)))
	for thread := range threads {
		first, second := data[:shared], data[shared+thread*own:][:own]
		if indirect {
			first, second = second, first
		}
		w.registers = append(append(w.registers, first...), second...)
		w.Payloads = append(w.Payloads, w.registers[thread*(own+shared):])
	}
	return nil
}

// finishWalkers runs the walkers that have been dispatched. Hardware lets them
// overlap, so in strict mode the last runs first, and a missing stall shows.
func (s *streamer) finishWalkers() error {
	walkers := s.walkers[:s.dispatched]
	s.dispatched = 0
	if s.options.Strict {
		slices.Reverse(walkers)
	}
	for _, w := range walkers {
		if err := s.runWalker(w); err != nil {
			return err
		}
	}
	return nil
}

func (s *streamer) runWalker(w *walker) error {
	s.current = w
	s.beginTiming(w)
	for box := range s.pieces(w) {
		if box.start[0] >= box.end[0] || box.start[1] >= box.end[1] || box.start[2] >= box.end[2] {
			continue
		}
		w.GroupStart, w.GroupEnd = box.start, box.end
		stats, err := s.machine.Run(&w.Dispatch)
		if err != nil {
			return w.explain(err)
		}
		if w.launch != nil {
			w.launch.add(stats)
		}
	}
	s.hazards.endDispatch()
	if s.options.Trace != nil {
		w.surfaces.trace(s.options.Trace)
	}
	return nil
}

type box struct{ start, end [3]uint32 }

// boxes returns the groups that a walker visits; some boxes may be empty.
// Before Gen8 its counters roll over to 0, so it covers the rest of its first
// row, the rest of its first plane and then whole planes.
func boxes(gen device.Gen, start, end [3]uint32) [3]box {
	if !gen.Has(device.WalkersWrapToZero) || start[0]|start[1] == 0 {
		return [3]box{{start, end}}
	}
	nextY, nextZ := min(start[1]+1, end[1]), min(start[2]+1, end[2])
	return [3]box{
		{start, [3]uint32{end[0], nextY, nextZ}},
		{[3]uint32{0, nextY, start[2]}, [3]uint32{end[0], end[1], nextZ}},
		{[3]uint32{0, 0, nextZ}, end},
	}
}
