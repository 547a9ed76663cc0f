#include "textflag.h"

#define SPLAT(value, x, y) \
	MOVL         value, AX; \
	VMOVD        AX, x;     \
	VPBROADCASTB x, y

#define MASK(pattern, at) \
	VPCMPEQB  Y0, pattern, Y2; \
	VPCMPEQB  Y1, pattern, Y3; \
	VPMOVMSKB Y2, AX;          \
	VPMOVMSKB Y3, BX;          \
	MOVL      AX, at(DI);      \
	MOVL      BX, (at+4)(DI)

// func classifyAVX2(data []byte, separator byte, words []masks) bool
TEXT ·classifyAVX2(SB), NOSPLIT, $0-57
	MOVQ    data_base+0(FP), SI
	MOVBLZX separator+24(FP), DX
	MOVQ    words_base+32(FP), DI
	MOVQ    words_len+40(FP), CX
	SPLAT($0x22, X4, Y4)
	SPLAT(DX, X5, Y5)
	SPLAT($0x0a, X6, Y6)
	SPLAT($0x0d, X7, Y7)
	VPXOR   Y8, Y8, Y8
	JMP     test

word:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VPOR    Y0, Y8, Y8
	VPOR    Y1, Y8, Y8
	MASK(Y4, 0)
	MASK(Y5, 8)
	MASK(Y6, 16)
	MASK(Y7, 24)
	ADDQ    $64, SI
	ADDQ    $32, DI

test:
	DECQ      CX
	JGE       word
	VPMOVMSKB Y8, AX
	TESTL     AX, AX
	SETEQ     ret+56(FP)
	VZEROUPPER
	RET

#define OFFSET(at) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   R8, BX; \
	MOVL   BX, at(R9)

// func flattenBMI(ends []uint64, offsets []uint32) int
//
// It writes ten offsets at a time, needed or not, which costs less than a mispredicted branch per word.
TEXT ·flattenBMI(SB), NOSPLIT, $0-56
	MOVQ ends_base+0(FP), SI
	MOVQ ends_len+8(FP), CX
	MOVQ offsets_base+24(FP), DI
	XORQ DX, DX
	MOVQ $1, R8
	JMP  test

word:
	MOVQ    (SI), AX
	LEAQ    (DI)(DX*4), R9
	POPCNTQ AX, BX
	ADDQ    BX, DX

ten:
	OFFSET(0)
	OFFSET(4)
	OFFSET(8)
	OFFSET(12)
	OFFSET(16)
	OFFSET(20)
	OFFSET(24)
	OFFSET(28)
	OFFSET(32)
	OFFSET(36)
	ADDQ  $40, R9
	TESTQ AX, AX
	JNE   ten
	ADDQ  $8, SI
	ADDQ  $64, R8

test:
	DECQ CX
	JGE  word
	MOVQ DX, ret+48(FP)
	RET

// RANGE is MASK for a run of byte values: adding shift moves them to the lowest signed values, below limit.
#define RANGE(shift, limit, at) \
	VPADDB    Y0, shift, Y2; \
	VPADDB    Y1, shift, Y3; \
	VPCMPGTB  Y2, limit, Y2; \
	VPCMPGTB  Y3, limit, Y3; \
	VPMOVMSKB Y2, AX;        \
	VPMOVMSKB Y3, BX;        \
	MOVL      AX, at(DI);    \
	MOVL      BX, (at+4)(DI)

// func numeralsAVX2(data []byte, words []numerals)
TEXT ·numeralsAVX2(SB), NOSPLIT, $0-48
	MOVQ data_base+0(FP), SI
	MOVQ words_base+24(FP), DI
	MOVQ words_len+32(FP), CX
	SPLAT($0x22, X4, Y4)
	SPLAT($0x2c, X5, Y5)
	SPLAT($(0x80-0x2c), X6, Y6)
	SPLAT($(0x80+4), X7, Y7)
	SPLAT($(0x80-0x30), X8, Y8)
	SPLAT($(0x80+10), X9, Y9)
	JMP  test

word:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	MASK(Y4, 0)
	MASK(Y5, 8)
	RANGE(Y6, Y7, 16)
	RANGE(Y8, Y9, 24)
	ADDQ    $64, SI
	ADDQ    $32, DI

test:
	DECQ CX
	JGE  word
	VZEROUPPER
	RET
