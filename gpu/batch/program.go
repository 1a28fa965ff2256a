// Package batch runs kernels: it loads a program binary into GPU memory, and
// turns each launch into payloads, state and commands for gpu/i915 to submit.
package batch

import (
	"bytes"
	"errors"
	"fmt"

	"clhost/abi/zebin"
	"clhost/gpu/device"
	"clhost/gpu/i915"
)

// Program is a binary in GPU memory, with its own program-scope variables.
type Program struct {
	// Kernels matches the binary's kernels, in order.
	Kernels []*Kernel

	device   *i915.Device
	code     *i915.Buffer
	segments [zebin.SegmentCount]*i915.Buffer // nil where empty
}

// instructionPrefetch is how far past a kernel's end the EU may fetch.
const instructionPrefetch = 1024

// Load copies a binary, as abi/zebin/load returned it, to the GPU.
func Load(d *i915.Device, binary *zebin.Program) (*Program, error) {
	p := &Program{device: d}
	if err := p.load(binary); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Program) load(binary *zebin.Program) (err error) {
	var all []*Kernel
	for i := range binary.Kernels {
		k, err := newKernel(p, &binary.Kernels[i])
		if err != nil {
			return fmt.Errorf("kernel %s: %w", binary.Kernels[i].Name, err)
		}
		p.Kernels, all = append(p.Kernels, k), append(all, k)
		if k.narrow != nil {
			all = append(all, k.narrow)
		}
	}
	var code []byte
	for _, k := range all {
		code = label(binary, k.Kernel).Append(code)
		k.start = uint64(len(code))
		code = append(code, k.Code...)
	}
	if p.code, err = p.device.NewLowBuffer(uint64(len(code) + instructionPrefetch)); err != nil {
		return err
	}
	copy(p.code.Bytes(), code)
	for i, data := range binary.Data {
		if len(data.Bytes) == 0 {
			continue
		}
		if p.segments[i], err = p.device.NewBuffer(uint64(len(data.Bytes))); err != nil {
			return err
		}
		copy(p.segments[i].Bytes(), data.Bytes)
	}
	for _, k := range all {
		err = errors.Join(err, p.relocate(p.code, k.start, k.Relocations))
	}
	for i, data := range binary.Data {
		err = errors.Join(err, p.relocate(p.segments[i], 0, data.Relocations))
	}
	return err
}

func (p *Program) relocate(b *i915.Buffer, start uint64, relocations []zebin.Relocation) error {
	var addresses [zebin.SegmentCount]uint64
	for i, r := range relocations {
		switch target := p.segments[r.Target]; {
		case target == nil: // an object of no bytes, which nothing may read
		case p.device.Gen.Has(device.WideAddresses):
			addresses[r.Target] = target.Address()
			zebin.Relocate(b.Bytes()[start:], relocations[i:i+1], addresses)
		case r.Offset%4 != 0:
			return fmt.Errorf("%s cannot initialise a pointer that is not aligned to 4 bytes", p.device.Gen)
		case r.Type != zebin.AddressHigh32: // the high half stays zero
			b.SetPointer(start+r.Offset, target, r.Addend)
		}
	}
	return nil
}

// StringAt returns the string that a printf record points to, if the address
// lies in the program's data.
func (p *Program) StringAt(address uint64) (string, bool) {
	for _, b := range p.segments {
		if b != nil && address-b.Address() < b.Size() {
			text, _, _ := bytes.Cut(b.Bytes()[address-b.Address():], []byte{0})
			return string(text), true
		}
	}
	return "", false
}

// Close frees the program. Its launches must have been flushed.
func (p *Program) Close() error { return closeAll(append(p.segments[:], p.code)...) }

func closeAll(buffers ...*i915.Buffer) (err error) {
	for _, b := range buffers {
		if b != nil {
			err = errors.Join(err, b.Close())
		}
	}
	return err
}
