package sim

import (
	"fmt"

	"clhost/gpu/command"
)

func (s *streamer) setRegister(register uint64, value uint32) {
	if s.registers == nil {
		s.registers = map[uint64]uint32{}
	}
	s.registers[register] = value
}

func (s *streamer) register(register uint64) uint32 {
	switch register {
	case command.RegisterTimestamp, command.RegisterContextTimestamp:
		return uint32(s.ticks())
	case command.RegisterTimestamp + 4:
		return uint32(s.ticks() >> 32)
	}
	return s.registers[register]
}

// calculate runs the instructions of an MI_MATH.
func (s *streamer) calculate(p command.Packet) error {
	const generalRegisters = 16
	var sources [2]uint64
	var accumulator uint64
	for i := 1; i < len(p.Bytes)/4; i++ {
		word := uint64(p.Dword(i))
		switch operation, to, from := word>>20, word>>10&0x3ff, word&0x3ff; {
		case operation == command.ALULoad && to-command.ALUSourceA < 2 && from < generalRegisters:
			at := command.RegisterGeneral + 8*from
			sources[to-command.ALUSourceA] = uint64(s.register(at+4))<<32 | uint64(s.register(at))
		case operation == command.ALUStore && to < generalRegisters && from == command.ALUAccumulator:
			s.setRegister(command.RegisterGeneral+8*to, uint32(accumulator))
			s.setRegister(command.RegisterGeneral+8*to+4, uint32(accumulator>>32))
		case operation == command.ALUAdd:
			accumulator = sources[0] + sources[1]
		case operation == command.ALUSub:
			accumulator = sources[0] - sources[1]
		case operation == command.ALUAnd:
			accumulator = sources[0] & sources[1]
		case operation == command.ALUOr:
			accumulator = sources[0] | sources[1]
		default:
			return fmt.Errorf("instruction %#x of MI_MATH is not modelled", word)
		}
	}
	return nil
}
