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

// func firstMarksAVX2(data []byte, inside *uint64, table *[16]byte) (word int, marks uint64)
TEXT ·firstMarksAVX2(SB), NOSPLIT, $0-56
	MOVQ           data_base+0(FP), SI
	MOVQ           data_len+8(FP), CX
	MOVQ           inside+24(FP), DI
	MOVQ           (DI), R8
	MOVQ           table+32(FP), BX
	VBROADCASTI128 (BX), Y6
	SUBQ           $(const_wordSize+const_marksStride), CX
	MOVQ           $-const_marksStride, R9
	SPLAT($0x22, X4, Y4)
	SPLAT($0x2c, X5, Y5)
	SPLAT($(0x80-0x30), X8, Y8)
	SPLAT($(0x80+10), X9, Y9)
	VPCMPEQB       X10, X10, X10

word:
	ADDQ    $const_marksStride, R9
	VMOVDQU (SI)(R9*1), Y0
	VMOVDQU 32(SI)(R9*1), Y1

	// Adding Y8 moves the digits to the ten lowest signed values. R11 is then what follows a digit, DX what precedes
	// one, and R12 what precedes three.
	VPADDB   Y0, Y8, Y2
	VPADDB   Y1, Y8, Y3
	VPCMPGTB Y2, Y9, Y2
	VPCMPGTB Y3, Y9, Y3
	GATHER(DX)
	LEAQ     (DX)(DX*1), R11
	SHRQ     $1, DX
	MOVQ     DX, R12
	SHRQ     $1, R12
	ANDQ     DX, R12
	SHRQ     $1, R12
	ANDQ     DX, R12

	// AX is the bytes that are in the table, where each stands at its low four bits.
	VPSHUFB  Y0, Y6, Y2
	VPSHUFB  Y1, Y6, Y3
	VPCMPEQB Y0, Y2, Y2
	VPCMPEQB Y1, Y3, Y3
	GATHER(AX)
	ANDQ     R12, AX
	ANDQ     R11, AX

	// Most words are outside quotes, and have neither a quote nor a byte that is not ASCII.
	VPCMPEQB  Y0, Y4, Y2
	VPCMPEQB  Y1, Y4, Y3
	VPOR      Y0, Y2, Y11
	VPOR      Y1, Y3, Y12
	VPOR      Y11, Y12, Y11
	VPMOVMSKB Y11, BX
	ORQ       R8, BX
	JEQ       test

	// R10 is what is inside quotes.
	GATHER(BX)
	VMOVQ      BX, X2
	VPCLMULQDQ $0, X10, X2, X2
	VMOVQ      X2, R10
	XORQ       R8, R10
	MOVQ       R10, R8
	SHLQ       $(const_wordSize-const_marksStride), R8
	SARQ       $63, R8
	MASK(Y5, BX)
	ANDQ       BX, DX
	ANDQ       R10, DX
	ORQ        DX, AX

	// R10 is the bytes that are not ASCII.
	VMOVDQA Y0, Y2
	VMOVDQA Y1, Y3
	GATHER(R10)
	SHRQ    $1, R12
	MOVQ    R12, BX
	SHRQ    $1, BX
	ORQ     BX, R12
	ANDQ    R12, R10
	ANDQ    R11, R10
	ORQ     R10, AX

test:
	TESTQ AX, AX
	JNE   done
	CMPQ  R9, CX
	JLE   word

done:
	MOVQ R8, (DI)
	MOVQ R9, word+40(FP)
	MOVQ AX, marks+48(FP)
	VZEROUPPER
	RET
