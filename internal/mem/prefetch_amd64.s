#include "textflag.h"

// func prefetch(pointers []*byte, size int)
TEXT ·prefetch(SB), NOSPLIT, $0-32
	MOVQ pointers_base+0(FP), SI
	MOVQ pointers_len+8(FP), CX
	MOVQ size+24(FP), DX
	JMP  test

pointer:
	MOVQ       (SI), AX
	ADDQ       $8, SI
	PREFETCHT0 (AX)
	LEAQ       -1(DX), BX

line:
	PREFETCHT0 (AX)(BX*1)
	SUBQ       $64, BX
	JGT        line

test:
	DECQ CX
	JGE  pointer
	RET
