package eu

import (
	"unsafe"

	"clhost/gpu/sim/eu/x86"
)

// Where native code finds the state that it shares with the interpreter. A
// thread's registers come first in it, so their offsets are the operands' own.
var (
	threadStaging       = x86.At(threadReg, int(unsafe.Offsetof(thread{}.staging)))
	threadLowered       = x86.At(threadReg, int(unsafe.Offsetof(thread{}.lowered)))
	threadPC            = x86.At(threadReg, int(unsafe.Offsetof(thread{}.pc)))
	threadActive        = x86.At(threadReg, int(unsafe.Offsetof(thread{}.active)))
	threadEnabled       = x86.At(threadReg, int(unsafe.Offsetof(thread{}.enabled)))
	threadParked        = x86.At(threadReg, int(unsafe.Offsetof(thread{}.parked)))
	threadSignalled     = x86.At(threadReg, int(unsafe.Offsetof(thread{}.signalled)))
	threadNotifications = x86.At(threadReg, int(unsafe.Offsetof(thread{}.notifications)))
	threadMacroScale    = x86.At(threadReg, int(unsafe.Offsetof(thread{}.macroScale)))
	threadIndex         = x86.At(threadReg, int(unsafe.Offsetof(thread{}.index)))
	threadScratchWord   = x86.At(threadReg, int(unsafe.Offsetof(thread{}.scratchWord)))

	workerImages       = x86.At(workerReg, int(unsafe.Offsetof(worker{}.images)))
	workerStarted      = x86.At(workerReg, int(unsafe.Offsetof(worker{}.started)))
	workerThreadCount  = x86.At(workerReg, int(unsafe.Offsetof(worker{}.threadCount)))
	workerGroupsAhead  = x86.At(workerReg, int(unsafe.Offsetof(worker{}.groupsAhead)))
	workerInstructions = x86.At(workerReg, int(unsafe.Offsetof(worker{}.instructions)))
	workerMessages     = x86.At(workerReg, int(unsafe.Offsetof(worker{}.messages)))
	workerTurnEnd      = x86.At(workerReg, int(unsafe.Offsetof(worker{}.turnEnd)))
	workerWindows      = x86.At(workerReg, int(unsafe.Offsetof(worker{}.windows)))
	workerShortcuts    = x86.At(workerReg, int(unsafe.Offsetof(worker{}.shortcuts)))
	workerStatus       = x86.At(workerReg, int(unsafe.Offsetof(worker{}.status)))
	workerArrived      = x86.At(workerReg, int(unsafe.Offsetof(worker{}.arrived)))
	workerCurrent      = x86.At(workerReg, int(unsafe.Offsetof(worker{}.current)))
	workerSeats        = x86.At(workerReg, int(unsafe.Offsetof(worker{}.seats)))
	workerSeated       = x86.At(workerReg, int(unsafe.Offsetof(worker{}.seated)))
	workerFree         = x86.At(workerReg, int(unsafe.Offsetof(worker{}.free)))
	workerUnused       = x86.At(workerReg, int(unsafe.Offsetof(worker{}.unused)))
	workerFramePointer = x86.At(workerReg, int(unsafe.Offsetof(worker{}.framePointer)))
	workerKernelStart  = x86.At(workerReg, int(unsafe.Offsetof(worker{}.kernelStart)))
	workerR0           = x86.At(workerReg, int(unsafe.Offsetof(worker{}.r0)))

	workerRecords       = x86.At(workerReg, int(unsafe.Offsetof(worker{}.records)))
	workerRecordedBytes = x86.At(workerReg, int(unsafe.Offsetof(worker{}.recordedBytes)))
	recordOp            = x86.At(recordReg, int(unsafe.Offsetof(record{}.op)))
	recordFirst         = x86.At(recordReg, int(unsafe.Offsetof(record{}.first)))
	recordMask          = x86.At(recordReg, int(unsafe.Offsetof(record{}.mask)))
	recordDeltas        = x86.At(recordReg, int(unsafe.Offsetof(record{}.deltas)))
)

const (
	recordBytes     = unsafe.Sizeof(record{})
	seatBytes       = int(unsafe.Sizeof(seat{}))
	seatResume      = int(unsafe.Offsetof(seat{}.resume))
	macroScaleBytes = int(unsafe.Sizeof(thread{}.macroScale[0]))
)

// sliceLength is where a slice keeps its length.
const sliceLength = int(unsafe.Sizeof(uintptr(0)))

// windowFields locates the window of one message.
type windowFields struct{ start, host, count, near x86.Operand }

func windowOf(o *op) windowFields {
	field := func(offset uintptr) x86.Operand {
		return x86.At(windowsReg, int(uintptr(o.site)*unsafe.Sizeof(window{})+offset))
	}
	return windowFields{
		field(unsafe.Offsetof(window{}.start)), field(unsafe.Offsetof(window{}.host)),
		field(unsafe.Offsetof(window{}.count)), field(unsafe.Offsetof(window{}.near)),
	}
}

// shortcutFields locates the shortcut of one message.
type shortcutFields struct{ code, constants, pixels, control x86.Operand }

func shortcutOf(o *op, shortcuts x86.Reg) shortcutFields {
	field := func(offset uintptr) x86.Operand {
		return x86.At(shortcuts, int(uintptr(o.site)*unsafe.Sizeof(shortcut{})+offset))
	}
	return shortcutFields{
		field(unsafe.Offsetof(shortcut{}.code)), field(unsafe.Offsetof(shortcut{}.constants)),
		field(unsafe.Offsetof(shortcut{}.pixels)), field(unsafe.Offsetof(shortcut{}.control)),
	}
}
