#include "textflag.h"

// func jumpToNative(code, target *byte, w *worker, t *thread, constants *byte)
//
// The generated code uses the stack only for the return address of a Routine, and returns to this function's caller.
TEXT ·jumpToNative(SB), NOSPLIT|NOFRAME, $0-40
	MOVQ code+0(FP), AX
	MOVQ target+8(FP), CX
	MOVQ w+16(FP), SI
	MOVQ t+24(FP), DI
	MOVQ constants+32(FP), R15
	JMP  AX
