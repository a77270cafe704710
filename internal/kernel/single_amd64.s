//go:build !purego

// The loops of ops.go that play a single circle, in AVX2.

#include "textflag.h"
#include "avx2_amd64.h"

// SLIDE plays CX rounds on the DX cells at AX. A load that overlaps two stores
// of the previous pass is slow, so each pass plays four rounds.
#define SLIDE(AVG, CELL) \
	LEAQ    (AX)(DX*CELL), DX; \
pass: \
	MOVQ    AX, SI; \
loop: \
	VMOVDQU (1*CELL)(SI), Y1; \
	VMOVDQU (2*CELL)(SI), Y2; \
	VMOVDQU (3*CELL)(SI), Y3; \
	AVG     (SI), Y1, Y0; \
	AVG     Y1, Y2, Y1; \
	AVG     Y2, Y3, Y2; \
	AVG     (4*CELL)(SI), Y3, Y3; \
	AVG     Y0, Y1, Y0; \
	AVG     Y1, Y2, Y1; \
	AVG     Y2, Y3, Y2; \
	AVG     Y0, Y1, Y0; \
	AVG     Y1, Y2, Y1; \
	AVG     Y0, Y1, Y0; \
	VMOVDQU Y0, (SI); \
	ADDQ    $32, SI; \
	CMPQ    SI, DX; \
	JB      loop; \
	SUBQ    $4, CX; \
	JG      pass; \
	VZEROUPPER

TEXT ·slideBytes(SB), NOSPLIT, $0-32
	MOVQ cells_base+0(FP), AX
	MOVQ cells_len+8(FP), DX
	MOVQ rounds+24(FP), CX
	SLIDE(VPAVGB, 1)
	RET

TEXT ·slideWords(SB), NOSPLIT, $0-32
	MOVQ cells_base+0(FP), AX
	MOVQ cells_len+8(FP), DX
	MOVQ rounds+24(FP), CX
	SLIDE(VPAVGW, 2)
	RET

// MEASURE runs down the column of vectors at offset at, in the CX bytes at SI and DI. It stores the
// extremes at DX. With rise in Y14 and fall in Y15, it sets within to all ones in the lanes that keep to them.
#define MEASURE(MIN, MAX, SUBS, EQ, ROW, at, within, loop) \
	VMOVDQU at(SI), Y0; \
	VMOVDQU Y0, Y1; \
	VMOVDQU Y14, Y2; \
	VMOVDQU Y15, Y6; \
	XORL    AX, AX; \
loop: \
	VMOVDQU at(SI)(AX*1), Y3; \
	VMOVDQU at(DI)(AX*1), Y4; \
	MIN     Y3, Y0, Y0; \
	MAX     Y3, Y1, Y1; \
	SUBS    Y3, Y4, Y5; \
	SUBS    Y4, Y3, Y3; \
	VPOR    Y5, Y2, Y2; \
	VPOR    Y3, Y6, Y6; \
	ADDQ    $ROW, AX; \
	CMPQ    AX, CX; \
	JB      loop; \
	VMOVDQU Y0, at(DX); \
	VMOVDQU Y1, (ROW+at)(DX); \
	EQ      Y2, Y14, Y2; \
	EQ      Y6, Y15, Y6; \
	VPAND   Y2, Y6, within

TEXT ·measureBytes(SB), NOSPLIT, $0-68
	MOVQ         rows_base+0(FP), SI
	MOVQ         rows_len+8(FP), CX
	MOVQ         other_base+24(FP), DI
	MOVQ         p+56(FP), DX
	LEAQ         rise+48(FP), AX
	VPBROADCASTB 0(AX), Y14
	VPBROADCASTB 1(AX), Y15
	MEASURE(VPMINUB, VPMAXUB, VPSUBUSB, VPCMPEQB, 32, 0, Y8, loop)
	VPMOVMSKB    Y8, AX
	MOVL         AX, within+64(FP)
	VZEROUPPER
	RET

TEXT ·measureWords(SB), NOSPLIT, $0-68
	MOVQ         rows_base+0(FP), SI
	MOVQ         rows_len+8(FP), CX
	ADDQ         CX, CX
	MOVQ         other_base+24(FP), DI
	MOVQ         p+56(FP), DX
	LEAQ         rise+48(FP), AX
	VPBROADCASTW 0(AX), Y14
	VPBROADCASTW 2(AX), Y15
	MEASURE(VPMINUW, VPMAXUW, VPSUBUSW, VPCMPEQW, 64, 0, Y8, left)
	MEASURE(VPMINUW, VPMAXUW, VPSUBUSW, VPCMPEQW, 64, 32, Y9, right)
	NONZERO_WORDS(Y8, Y9, AX)
	MOVL         AX, within+64(FP)
	VZEROUPPER
	RET
