#include "go_asm.h"
#include "textflag.h"

#define SPLAT(value, x, y) \
	MOVL         value, AX; \
	VMOVD        AX, x;     \
	VPBROADCASTB x, y

// GATHER puts the top bit of each byte of Y2 and Y3 in a register.
#define GATHER(to) \
	VPMOVMSKB Y2, to;  \
	VPMOVMSKB Y3, R15; \
	SHLQ      $32, R15; \
	ORQ       R15, to

// MASK marks the bytes of Y0 and Y1 that equal a pattern's.
#define MASK(pattern, to) \
	VPCMPEQB Y0, pattern, Y2; \
	VPCMPEQB Y1, pattern, Y3; \
	GATHER(to)

#define COUNT(mask, total) \
	POPCNTQ mask, R15; \
	ADDQ    R15, total

// func classifyAVX2(data []byte, separator byte, words []masks, delimiters []uint64, sum *totals)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-88
	MOVQ     data_base+0(FP), SI
	MOVBLZX  separator+24(FP), DX
	MOVQ     words_base+32(FP), DI
	MOVQ     words_len+40(FP), CX
	MOVQ     delimiters_base+56(FP), R8
	SPLAT($0x22, X4, Y4)
	SPLAT(DX, X5, Y5)
	SPLAT($0x0a, X6, Y6)
	SPLAT($0x0d, X7, Y7)
	VPXOR    Y8, Y8, Y8
	VPCMPEQB X9, X9, X9
	MOVQ     sum+80(FP), AX
	MOVQ     totals_delimiters(AX), R9
	MOVQ     totals_breaks(AX), R10
	MOVQ     totals_lines(AX), R11
	MOVQ     totals_quotes(AX), R12
	MOVQ     totals_wasCR(AX), R13
	JMP      test

word:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VPOR    Y0, Y1, Y2
	VPOR    Y2, Y8, Y8

	// Multiplying by all ones without carries is a prefix XOR.
	MASK(Y4, AX)
	MOVQ       AX, masks_quote(DI)
	COUNT(AX, R12)
	VMOVQ      AX, X2
	VPCLMULQDQ $0, X9, X2, X2
	VMOVQ      X2, masks_parity(DI)

	MASK(Y6, AX)
	MASK(Y7, BX)
	LEAQ  (R13)(BX*2), DX
	ANDNQ AX, DX, DX
	ORQ   BX, DX
	ORQ   BX, AX
	MOVQ  BX, R13
	SHRQ  $63, R13
	MOVQ  AX, masks_breaks(DI)
	MOVQ  DX, masks_lineEnds(DI)
	COUNT(AX, R10)
	COUNT(DX, R11)

	MASK(Y5, BX)
	ORQ  AX, BX
	MOVQ BX, (R8)
	COUNT(BX, R9)

	ADDQ $64, SI
	ADDQ $masks__size, DI
	ADDQ $8, R8

test:
	DECQ      CX
	JGE       word
	MOVQ      sum+80(FP), AX
	MOVQ      R9, totals_delimiters(AX)
	MOVQ      R10, totals_breaks(AX)
	MOVQ      R11, totals_lines(AX)
	MOVQ      R12, totals_quotes(AX)
	MOVQ      R13, totals_wasCR(AX)
	VPMOVMSKB Y8, BX
	ORQ       BX, totals_nonASCII(AX)
	VZEROUPPER
	RET

#define OFFSET(at) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   R8, BX; \
	MOVL   BX, at(R9)

// func flattenBMI(ends []uint64, offsets []uint32) int
//
// It writes ten offsets at a time, needed or not, which costs less than a mispredicted branch per word. Each word is
// loaded a round early, since a load may have to wait until the stores before it know their addresses.
TEXT ·flattenBMI(SB), NOSPLIT, $0-56
	MOVQ ends_base+0(FP), SI
	MOVQ ends_len+8(FP), CX
	MOVQ offsets_base+24(FP), DI
	XORQ DX, DX
	MOVQ $1, R8
	DECQ CX
	JLT  done
	LEAQ (SI)(CX*8), R11
	MOVQ (SI), R10

word:
	MOVQ    R10, AX
	ADDQ    $8, SI
	CMPQ    SI, R11
	CMOVQHI R11, SI
	MOVQ    (SI), R10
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
	ADDQ  $64, R8
	DECQ  CX
	JGE   word

done:
	MOVQ DX, ret+48(FP)
	RET

// RANGE is MASK for a run of byte values: adding shift moves them to the lowest signed values, below limit.
#define RANGE(shift, limit, to) \
	VPADDB   Y0, shift, Y2; \
	VPADDB   Y1, shift, Y3; \
	VPCMPGTB Y2, limit, Y2; \
	VPCMPGTB Y3, limit, Y3; \
	GATHER(to)

// func firstMarksAVX2(data []byte, inside *uint64, ignored uint64) (word int, marks uint64)
TEXT ·firstMarksAVX2(SB), NOSPLIT, $0-56
	MOVQ     data_base+0(FP), SI
	MOVQ     data_len+8(FP), CX
	MOVQ     inside+24(FP), DI
	MOVQ     (DI), R8
	SUBQ     $(const_wordSize+const_marksStride), CX
	MOVQ     $-const_marksStride, R9
	SPLAT($0x22, X4, Y4)
	SPLAT($0x2c, X5, Y5)
	SPLAT($(0x80-0x2c), X6, Y6)
	SPLAT($(0x80+4), X7, Y7)
	SPLAT($(0x80-0x30), X8, Y8)
	SPLAT($(0x80+10), X9, Y9)
	SPLAT($0x20, X11, Y11)
	SPLAT($0x27, X12, Y12)
	MOVQ     ignored+32(FP), BX
	SPLAT(BX, X13, Y13)
	VPCMPEQB X10, X10, X10

word:
	ADDQ    $const_marksStride, R9
	VMOVDQU (SI)(R9*1), Y0
	VMOVDQU 32(SI)(R9*1), Y1

	// DX is what is inside quotes.
	MASK(Y4, AX)
	VMOVQ      AX, X2
	VPCLMULQDQ $0, X10, X2, X2
	VMOVQ      X2, DX
	XORQ       R8, DX
	MOVQ       DX, R8
	SHLQ       $(const_wordSize-const_marksStride), R8
	SARQ       $63, R8

	// AX is the four neighbours in ASCII (comma, dash, point and slash) less the comma, and the space and apostrophe.
	// DX is the quoted commas.
	MASK(Y5, BX)
	ANDQ BX, DX
	RANGE(Y6, Y7, AX)
	XORQ BX, AX
	MASK(Y13, BX)
	ANDNQ AX, BX, AX
	MASK(Y11, BX)
	ORQ  BX, AX
	MASK(Y12, BX)
	ORQ  BX, AX

	// R10 is the bytes that are not ASCII.
	VMOVDQA Y0, Y2
	VMOVDQA Y1, Y3
	GATHER(R10)

	// R11 is what follows a digit, BX what precedes one, and R12 what precedes three.
	RANGE(Y8, Y9, BX)
	LEAQ (BX)(BX*1), R11
	SHRQ $1, BX
	ANDQ BX, DX
	MOVQ BX, R12
	SHRQ $1, BX
	ANDQ BX, R12
	SHRQ $1, BX
	ANDQ BX, R12

	ANDQ R12, AX
	SHRQ $1, R12
	MOVQ R12, BX
	SHRQ $1, BX
	ORQ  BX, R12
	ANDQ R12, R10
	ORQ  R10, AX
	ANDQ R11, AX
	ORQ  DX, AX
	JNE  done
	CMPQ R9, CX
	JLE  word

done:
	MOVQ R8, (DI)
	MOVQ R9, word+40(FP)
	MOVQ AX, marks+48(FP)
	VZEROUPPER
	RET
