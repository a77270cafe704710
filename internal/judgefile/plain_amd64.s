//go:build !purego

#include "textflag.h"

#define SPLAT(value, x, y) \
	MOVL         $value, AX; \
	VMOVD        AX, x; \
	VPBROADCASTW x, y

// DIGITS loads 32 bytes, less '0', and sets is to all ones where they are digits.
#define DIGITS(at, values, is) \
	VMOVDQU  at(SI), values; \
	VPSUBB   Y15, values, values; \
	VPMINUB  Y14, values, is; \
	VPCMPEQB values, is, is

// BACK sets each byte of out to the one n places before it in now, which follows
// was. Then now becomes was.
#define BACK(n, now, was, out) \
	VPERM2I128 $0x21, now, was, out; \
	VPALIGNR   $(16-n), out, now, out; \
	VMOVDQU    now, was

// GATHER stores those of eight words that the low byte of AX picks, and drops that byte.
#define GATHER(words) \
	MOVBLZX AL, BX; \
	VMOVQ   (R8)(BX*8), X5; \
	VPSHUFB X5, words, X5; \
	VMOVQ   X5, (DI); \
	POPCNTL BX, BX; \
	LEAQ    (DI)(BX*2), DI; \
	SHRL    $8, AX

// Every byte is worked out as if a number ended there, and the ones where a
// number does end are then gathered.
TEXT ·parseAVX2(SB), NOSPLIT, $0-65
	MOVQ  numbers_base+0(FP), DI
	MOVQ  line_base+24(FP), SI
	MOVQ  line_len+32(FP), DX   // bytes left
	MOVQ  gathers+48(FP), R8
	SPLAT(0x3030, X15, Y15)
	SPLAT(0x0909, X14, Y14)
	SPLAT(0xF0F0, X13, Y13)     // ' ' - '0'
	SPLAT(10, X12, Y12)
	SPLAT(0x6401, X11, Y11)     // 1 and 100
	VPXOR Y10, Y10, Y10         // the last step's digits,
	VPXOR Y9, Y9, Y9            // where they were,
	VPXOR Y8, Y8, Y8            // and its pairs
	XORL  R9, R9                // where the digits of the last two steps were, as bits
	XORL  R10, R10              // not 0 once the line is not plain

loop:
	// R11 has a bit for each byte that is left of the line, up to 33.
	MOVL    $33, CX
	CMPQ    DX, CX
	CMOVQLT DX, CX
	MOVL    $1, R11
	SHLQ    CX, R11
	DECQ    R11

	// Look for a byte that is neither a digit nor a space, and for five digits in a row.
	DIGITS(0, Y0, Y1)
	VPCMPEQB  Y13, Y0, Y2
	VPOR      Y1, Y2, Y2
	VPMOVMSKB Y2, BX
	NOTL      BX
	ANDL      R11, BX
	ORQ       BX, R10
	VPMOVMSKB Y1, AX
	ANDL      R11, AX
	SHRQ      $32, R9
	MOVQ      AX, BX
	SHLQ      $32, BX
	ORQ       BX, R9
	LEAQ      (R9)(R9*1), BX
	ANDQ      R9, BX
	LEAQ      (BX*4), CX
	ANDQ      CX, BX
	LEAQ      (BX)(BX*1), CX
	ANDQ      CX, BX
	ORQ       BX, R10

	// AX gets the digits that no digit follows.
	DIGITS(1, Y2, Y3)
	VPMOVMSKB Y3, BX
	SHRQ      $1, R11
	ANDL      R11, BX
	NOTL      BX
	ANDL      BX, AX

	// A pair is a digit plus 10 times the one before. A number is a pair plus,
	// if its pair had two digits, 100 times the pair before.
	VPAND        Y1, Y0, Y0
	BACK(1, Y0, Y10, Y2)
	VPMULLW      Y12, Y2, Y2
	VPADDB       Y2, Y0, Y0
	VPAND        Y1, Y0, Y0
	BACK(2, Y0, Y8, Y2)
	BACK(1, Y1, Y9, Y3)
	VPAND        Y3, Y2, Y2
	VPUNPCKHBW   Y2, Y0, Y1
	VPUNPCKLBW   Y2, Y0, Y0
	VPMADDUBSW   Y11, Y0, Y0
	VPMADDUBSW   Y11, Y1, Y1
	VEXTRACTI128 $1, Y0, X2
	VEXTRACTI128 $1, Y1, X3
	GATHER(X0)
	GATHER(X1)
	GATHER(X2)
	GATHER(X3)

	ADDQ $32, SI
	SUBQ $32, DX
	JG   loop

	SUBQ  numbers_base+0(FP), DI
	SHRQ  $1, DI
	MOVQ  DI, n+56(FP)
	TESTQ R10, R10
	SETEQ ok+64(FP)
	VZEROUPPER
	RET
