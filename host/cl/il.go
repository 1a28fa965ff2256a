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

// specConstantSize returns the size of the value of a specialisation constant.
func specConstantSize(module []byte, specID uint32) (size uint64, found bool) {
	var target uint32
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
		rest = rest[length:]
		switch opcode {
		case opDecorate:
			if operands[1] == decorationSpecID && operands[2] == specID {
				target = operands[0]
			}
		case opTypeBool:
			typeSizes[operands[0]] = 1
		case opTypeInt, opTypeFloat:
			typeSizes[operands[0]] = uint64(operands[1] / 8)
		case opSpecConstantTrue, opSpecConstantFalse, opSpecConstant:
			if operands[1] == target {
				return typeSizes[operands[0]], true
			}
		}
	}
	return 0, false
}
