package cl

import (
	"clhost/abi/zebin"
	"clhost/gpu/batch"
)

// Sampler is a sampler object.
type Sampler struct {
	counted
	context *Context
	samplerState
	propertyList []uint64
}

type samplerState struct {
	normalized         bool
	addressing, filter uint32
}

func (s samplerState) forGPU() batch.Sampler {
	addressing := zebin.AddressNone
	switch s.addressing {
	case ADDRESS_CLAMP_TO_EDGE:
		addressing = zebin.AddressClampEdge
	case ADDRESS_CLAMP:
		addressing = zebin.AddressClampBorder
	case ADDRESS_REPEAT:
		addressing = zebin.AddressRepeat
	case ADDRESS_MIRRORED_REPEAT:
		addressing = zebin.AddressMirror
	}
	return batch.Sampler{Addressing: addressing, Linear: s.filter == FILTER_LINEAR, Normalized: s.normalized}
}

// CreateSampler is clCreateSampler.
func (c *Context) CreateSampler(normalized bool, addressing, filter uint32) (*Sampler, error) {
	if addressing < ADDRESS_NONE || addressing > ADDRESS_MIRRORED_REPEAT || filter != FILTER_NEAREST && filter != FILTER_LINEAR {
		return nil, INVALID_VALUE
	}
	s := &Sampler{context: c, samplerState: samplerState{normalized, addressing, filter}}
	s.start(s, INVALID_SAMPLER)
	c.hold()
	return s, nil
}

// CreateSamplerWithProperties is clCreateSamplerWithProperties.
func (c *Context) CreateSamplerWithProperties(list []uint64) (*Sampler, error) {
	values, ok := properties(list, SAMPLER_NORMALIZED_COORDS, SAMPLER_ADDRESSING_MODE, SAMPLER_FILTER_MODE)
	get := func(name uint64, otherwise uint32) uint32 {
		if value, given := values[name]; given {
			return uint32(value)
		}
		return otherwise
	}
	normalized := get(SAMPLER_NORMALIZED_COORDS, TRUE)
	if !ok || normalized > TRUE {
		return nil, INVALID_VALUE
	}
	s, err := c.CreateSampler(normalized == TRUE, get(SAMPLER_ADDRESSING_MODE, ADDRESS_CLAMP), get(SAMPLER_FILTER_MODE, FILTER_NEAREST))
	if err == nil {
		s.propertyList = list
	}
	return s, err
}

func (s *Sampler) destroy() { s.context.drop() }

// Info is clGetSamplerInfo.
func (s *Sampler) Info(name uint32) (any, error) {
	switch name {
	case SAMPLER_REFERENCE_COUNT:
		return s.referenceCount(), nil
	case SAMPLER_CONTEXT:
		return s.context, nil
	case SAMPLER_NORMALIZED_COORDS:
		return s.normalized, nil
	case SAMPLER_ADDRESSING_MODE:
		return s.addressing, nil
	case SAMPLER_FILTER_MODE:
		return s.filter, nil
	case SAMPLER_PROPERTIES:
		return s.propertyList, nil
	}
	return nil, INVALID_VALUE
}
