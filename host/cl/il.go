package cl

import (
	"encoding/binary"

	"clhost/abi"
)

// The little of SPIR-V that the API's own checks need. The compiler reads the rest.
const (
	spirvHeaderBytes = 20

	opTypeBool          = 20
	opTypeInt           = 21
	opTypeFloat         = 22
	opSpecConstantTrue  = 48
	opSpecConstantFalse = 49
	opSpecConstant      = 50
	opDecorate          = 71
	decorationSpecID    = 1
)

func isSPIRV(data []byte) bool {
	return len(data) >= spirvHeaderBytes && len(data)%4 == 0 && abi.IsSPIRV(data)
}

// specialize makes value the default of a specialisation constant, in place. Written
// into the module, it stays with whatever is made from it: objects, and binaries that
// are rebuilt later.
func specialize(module []byte, specID uint32, size uint64, value []byte) error {
	var err error = INVALID_SPEC_ID
	targets := map[uint32]bool{}
	typeSizes := map[uint32]uint64{}
	for rest := module[spirvHeaderBytes:]; len(rest) > 0; {
		opcode, length := binary.LittleEndian.Uint16(rest), 4*int(binary.LittleEndian.Uint16(rest[2:]))
		if length == 0 || length > len(rest) {
			break
		}
		var operands [3]uint32
		for i := range min(len(operands), length/4-1) {
			operands[i] = binary.LittleEndian.Uint32(rest[4+4*i:])
		}
		instruction := rest[:length]
		rest = rest[length:]
		switch opcode {
		case opDecorate:
			if operands[1] == decorationSpecID && operands[2] == specID {
				targets[operands[0]] = true
			}
		case opTypeBool:
			typeSizes[operands[0]] = 1
		case opTypeInt, opTypeFloat:
			typeSizes[operands[0]] = uint64(operands[1] / 8)
		case opSpecConstantTrue, opSpecConstantFalse, opSpecConstant:
			if !targets[operands[1]] || length < 3*4 {
				continue
			}
			if size == 0 || size != typeSizes[operands[0]] || size > uint64(len(value)) {
				return INVALID_VALUE
			}
			switch err = nil; {
			case opcode == opSpecConstant:
				copy(instruction[3*4:], value[:size])
			case value[0] != 0:
				instruction[0] = opSpecConstantTrue
			default:
				instruction[0] = opSpecConstantFalse
			}
		}
	}
	return err
}
