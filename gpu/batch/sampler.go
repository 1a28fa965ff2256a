package batch

import (
	"clhost/abi/zebin"
	"clhost/gpu/command"
)

// Sampler is how a kernel reads an image.
type Sampler struct {
	Addressing zebin.SamplerAddressing
	Linear     bool
	Normalized bool
}

// describe fills in sampler state. Its border colour, at offset 0 of the heap,
// is zero; the hardware makes alpha 1 for formats without it, as OpenCL asks.
func (s Sampler) describe(state command.Packet) {
	wrap, _ := s.modes()
	for _, axis := range command.SamplerWrap {
		state.Set(axis, wrap)
	}
	state.Set(command.SamplerPreClamp, command.PreClampOpenGL)
	if !s.Normalized {
		state.Enable(command.SamplerUnnormalized)
	}
	if s.Linear {
		state.Set(command.SamplerMinFilter, command.FilterLinear)
		state.Set(command.SamplerMagFilter, command.FilterLinear)
		state.Set(command.SamplerRounding, 0x3f)
	}
}

// modes returns the addressing mode for the hardware, and as Intel's kernels number it.
func (s Sampler) modes() (wrap uint64, payload uint32) {
	switch s.Addressing {
	case zebin.AddressClampBorder:
		return command.WrapBorder, 1
	case zebin.AddressClampEdge:
		return command.WrapEdge, 2
	case zebin.AddressRepeat:
		return command.WrapRepeat, 3
	case zebin.AddressMirror:
		return command.WrapMirror, 4
	}
	return command.WrapBorder, 0
}

// payloadWord returns what the payload says about the sampler.
func (s Sampler) payloadWord(kind zebin.ArgType) uint32 {
	const intelNormalized = 8
	switch {
	case kind == zebin.SamplerAddress:
		_, mode := s.modes()
		return mode
	case kind == zebin.SamplerNormalized && s.Normalized:
		return intelNormalized
	case kind == zebin.SamplerSnap && s.Addressing == zebin.AddressClampBorder && !s.Linear:
		return ^uint32(0)
	}
	return 0
}
