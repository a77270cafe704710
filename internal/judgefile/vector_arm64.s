//go:build !purego

// The loops of vector_asm.go in NEON.

#include "textflag.h"

// Go's assembler lacks these instructions. They take register numbers in Go's order, with the destination last.
#define OP(code, m, n, d) WORD $(code | (m)<<16 | (n)<<5 | (d))
#define CMHI_BYTES(m, n, d) OP(0x6E203400, m, n, d)
#define CMGT_BYTES(m, n, d) OP(0x4E203400, m, n, d)
#define BIC_BYTES(m, n, d)  OP(0x4E601C00, m, n, d)
#define MUL_WORDS(m, n, d)  OP(0x4E609C00, m, n, d)
#define MLA_WORDS(m, n, d)  OP(0x4E609400, m, n, d)

#define ZEROS V31
#define TENS  V30

// IS_DIGIT sets register d to all ones where register n holds a digit's value.
#define IS_DIGIT(n, d) CMHI_BYTES(n, 30, d)

#define SPLAT(word, v) \
	MOVD $(word), R10; \
	VDUP R10, v.H8

// ---- scan

#define SEPARATORS   V27
#define BANNED_FROM  V28
#define BANNED_COUNT V29
#define NEWLINES     V26
#define INDEX_BITS   V25 // The top bit makes a table give 0 for a byte that is not ASCII.
#define MASK_BITS    V24

#define END    R1
#define OFFSET R2  // of the step's second byte
#define NUMBER R3  // how many numbers came before this step
#define BOUNDS R4
#define CARRY1 R11 // the previous step's masks
#define CARRY2 R12
#define CARRY4 R13

// CLASSIFY sets three vectors for the 16 bytes at offset at: the digits, the newlines, and the allowed bytes.
// Each byte of the results has only its own bit of a mask.
#define CLASSIFY(at, digits, newlines, allowed) \
	FMOVQ (at)(R0), F0; \
	FMOVQ (at-1)(R0), F1; \
	VAND  INDEX_BITS.B16, V1.B16, V1.B16; \
	VTBL  V1.B16, [BANNED_FROM.B16], V2.B16; \
	VSUB  V2.B16, V0.B16, V2.B16; \
	VTBL  V1.B16, [BANNED_COUNT.B16], V3.B16; \
	CMGT_BYTES(2, 3, 2); \
	VAND  INDEX_BITS.B16, V0.B16, V3.B16; \
	VTBL  V3.B16, [SEPARATORS.B16], V3.B16; \
	VCMEQ V0.B16, V3.B16, V3.B16; \
	VCMEQ V0.B16, NEWLINES.B16, V1.B16; \
	VSUB  ZEROS.B16, V0.B16, V0.B16; \
	IS_DIGIT(0, 0); \
	VORR  V0.B16, V3.B16, V3.B16; \
	BIC_BYTES(2, 3, 3); \
	VAND  MASK_BITS.B16, V0.B16, digits.B16; \
	VAND  MASK_BITS.B16, V1.B16, newlines.B16; \
	VAND  MASK_BITS.B16, V3.B16, allowed.B16

// MASK adds four results of CLASSIFY up to a mask of 64 bits.
#define MASK(a, b, c, d, mask) \
	VADDP b.B16, a.B16, a.B16; \
	VADDP d.B16, c.B16, c.B16; \
	VADDP c.B16, a.B16, a.B16; \
	VADDP a.B16, a.B16, a.B16; \
	VMOV  a.D[0], mask

// SHIFT sets out to a mask that is moved up by n bits, with the top bits of the previous step's mask below.
#define SHIFT(n, mask, carry, out) \
	EXTR $(64-n), carry, mask, out; \
	MOVD mask, carry

// COUNT_BITS sets out to NUMBER plus the number of bits in a mask.
#define COUNT_BITS(mask, out) \
	FMOVD   mask, F0; \
	VCNT    V0.B8, V0.B8; \
	VUADDLV V0.B8, V0; \
	FMOVD   F0, R10; \
	ADD     R10, NUMBER, out

TEXT ·scanVectors(SB), NOSPLIT, $0-104
	MOVD  s+40(FP), R0
	VLD1  (R0), [SEPARATORS.B16, BANNED_FROM.B16, BANNED_COUNT.B16]
	VMOVI $0x30, ZEROS.B16
	VMOVI $10, TENS.B16
	VMOVI $0x0A, NEWLINES.B16
	VMOVI $0x8F, INDEX_BITS.B16
	MOVD  $0x8040201008040201, R10
	VDUP  R10, MASK_BITS.D2
	MOVD  text_base+0(FP), R0
	MOVD  text_len+8(FP), END
	MOVD  start+24(FP), OFFSET
	ADD   OFFSET, R0
	ADD   $1, OFFSET
	MOVD  number+32(FP), NUMBER
	MOVD  bounds_base+48(FP), BOUNDS
	MOVD  shuffles_base+72(FP), R5
	MOVD  $0x0FF00FF00FF00FF0, R14
	MOVD  ZR, CARRY1
	MOVD  ZR, CARRY2
	MOVD  ZR, CARRY4

loop:
	CLASSIFY(0, V4, V8, V12)
	CLASSIFY(16, V5, V9, V13)
	CLASSIFY(32, V6, V10, V14)
	CLASSIFY(48, V7, V11, V15)
	MASK(V4, V5, V6, V7, R6)
	MASK(V8, V9, V10, V11, R7)
	MASK(V12, V13, V14, V15, R8)

	// R6 becomes the bytes that close a number. R9 becomes the ends of runs of 2, then 4, then 5 digits.
	SHIFT(1, R6, CARRY1, R10)
	AND R6, R10, R9
	BIC R6, R10, R6
	SHIFT(2, R9, CARRY2, R10)
	AND R10, R9
	SHIFT(1, R9, CARRY4, R10)
	AND R10, R9
	ORN R8, R9, R8
	CBZ R8, bounds

	// Only the newlines before the first bad byte count, and this is the last step.
	SUB  $1, R8, R9
	BIC  R8, R9, R9
	AND  R9, R7
	MOVD ZR, END

bounds:
	CBZ    R7, shuffles
	RBIT   R7, R8
	CLZ    R8, R8
	ADD    OFFSET, R8
	SUB    $1, R7, R15
	EOR    R15, R7, R9
	AND    R15, R7
	AND    R6, R9
	COUNT_BITS(R9, R9)
	STPW.P (R8, R9), 8(BOUNDS)
	B      bounds

	// Reduce R6 to one bit for each word, and fold each 8 words into the offset of a shuffle.
shuffles:
	COUNT_BITS(R6, NUMBER)
	ORR    R6>>1, R6
	AND    $0x5555555555555555, R6
	LSL    $4, R6, R7
	ORR    R6>>3, R7
	AND    R14, R7
	MOVD.P R7, 8(R5)

	ADD $64, R0
	ADD $64, OFFSET
	CMP END, OFFSET
	BLO loop

	MOVD bounds_base+48(FP), R0
	SUB  R0, BOUNDS
	LSR  $3, BOUNDS
	MOVD BOUNDS, lines+96(FP)
	RET

// ---- convert

#define LOW_BYTES  V29
#define HIGH_BYTES V28

// DIGITS loads the 16 bytes at offset at as digit values.
#define DIGITS(at, f, v) \
	FMOVQ (at)(R1), f; \
	VSUB  ZEROS.B16, v.B16, v.B16

// JOIN_PAIR turns each word of two digits into their value. V27 holds the factor 10<<8 + 1.
#define JOIN_PAIR(n, v) \
	MUL_WORDS(27, n, n); \
	VUSHR $8, v.H8, v.H8

TEXT ·convertVectors(SB), NOSPLIT, $0-80
	VMOVI $0x30, ZEROS.B16
	VMOVI $10, TENS.B16
	SPLAT(0x00FF, LOW_BYTES)
	SPLAT(0xFF00, HIGH_BYTES)
	SPLAT(0x0A01, V27)
	SPLAT(100, V26)
	MOVD  numbers_base+0(FP), R0
	MOVD  text_base+24(FP), R1
	MOVD  shuffles_base+48(FP), R2
	MOVD  shuffles_len+56(FP), R3
	LSL   $2, R3
	MOVD  table+72(FP), R4

	// If a word starts with a digit, its number ends with that digit, and otherwise
	// just before the word. V2 gets the tens and ones, and V4 the thousands and hundreds.
loop:
	DIGITS(-1, F1, V1)
	DIGITS(-2, F2, V2)
	DIGITS(-3, F3, V3)
	DIGITS(-4, F4, V4)
	IS_DIGIT(1, 0)
	VCMTST HIGH_BYTES.H8, V0.H8, V0.H8
	VBIT   V0.B16, V1.B16, V2.B16
	VBIT   V0.B16, V3.B16, V4.B16

	// A separator counts as 0. V4 counts only if the tens and the hundreds are both digits.
	IS_DIGIT(2, 1)
	IS_DIGIT(4, 3)
	VAND   V1.B16, V2.B16, V2.B16
	VAND   V3.B16, V4.B16, V4.B16
	VCMTST LOW_BYTES.H8, V1.H8, V1.H8
	VCMTST HIGH_BYTES.H8, V3.H8, V3.H8
	VAND   V1.B16, V4.B16, V4.B16
	VAND   V3.B16, V4.B16, V4.B16
	JOIN_PAIR(2, V2)
	JOIN_PAIR(4, V4)
	MLA_WORDS(26, 4, 2)

	// Append the words that close a number. The offset of their shuffle has one bit for each of them.
	MOVHU.P 2(R2), R5
	ADD     R5, R4, R6
	FMOVQ   (R6), F0
	VTBL    V0.B16, [V2.B16], V2.B16
	FMOVQ   F2, (R0)
	FMOVD   R5, F0
	VCNT    V0.B8, V0.B8
	VUADDLV V0.B8, V0
	FMOVD   F0, R5
	ADD     R5<<1, R0

	ADD  $16, R1
	SUBS $1, R3
	BNE  loop
	RET
