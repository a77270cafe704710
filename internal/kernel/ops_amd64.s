//go:build !purego

// The loops of ops.go in AVX2. A row is one vector of bytes, or two of words.

#include "textflag.h"

// WAVE takes in the row at SI. If a0..a7 are the row before it after 0..7
// rounds, b0..b7 become the same for this one, and the row 8 back is finished.
#define WAVE(AVG, ROW, a0, a1, a2, a3, a4, a5, a6, a7, b0, b1, b2, b3, b4, b5, b6, b7) \
	VMOVDQU (SI), b0; \
	AVG     a0, b0, b1; \
	AVG     a1, b1, b2; \
	AVG     a2, b2, b3; \
	AVG     a3, b3, b4; \
	AVG     a4, b4, b5; \
	AVG     a5, b5, b6; \
	AVG     a6, b6, b7; \
	AVG     a7, b7, a7; \
	VMOVDQU a7, (-8*ROW)(SI); \
	ADDQ    $ROW, SI; \
	CMPQ    SI, DX

// SWEEP runs down one column of vectors, from SI to DX. The two banks of
// registers change places each row, so nothing is moved.
#define SWEEP(AVG, ROW, loop, done) \
loop: \
	WAVE(AVG, ROW, Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, Y8, Y9, Y10, Y11, Y12, Y13, Y14, Y15); \
	JAE done; \
	WAVE(AVG, ROW, Y8, Y9, Y10, Y11, Y12, Y13, Y14, Y15, Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7); \
	JB  loop; \
done:

TEXT ·sweepBytes(SB), NOSPLIT, $0-24
	MOVQ rows_base+0(FP), SI
	MOVQ rows_len+8(FP), DX
	ADDQ SI, DX
	ADDQ $(8*32), SI
	SWEEP(VPAVGB, 32, loop, done)
	VZEROUPPER
	RET

TEXT ·sweepWords(SB), NOSPLIT, $0-24
	MOVQ rows_base+0(FP), AX
	MOVQ rows_len+8(FP), DX
	LEAQ (AX)(DX*2), DX
	LEAQ (8*64)(AX), SI
	SWEEP(VPAVGW, 64, left, leftDone)
	LEAQ (8*64+32)(AX), SI
	SWEEP(VPAVGW, 64, right, rightDone)
	VZEROUPPER
	RET

// SLIDE plays CX rounds on the DX cells at AX. Four rounds a pass share the wait
// for loads that straddle the stores of the pass before.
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

// BLEND copies a vector from SI to DI, but for the lanes set in keep.
#define BLEND(at, keep) \
	VMOVDQU   at(SI), Y3; \
	VPBLENDVB keep, at(DI), Y3, Y3; \
	VMOVDQU   Y3, at(DI)

TEXT ·blendBytes(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	LEAQ         first+48(FP), AX
	VPBROADCASTB (AX), Y0
	VPCMPGTB     ·laneOf(SB), Y0, Y0

loop:
	BLEND(0, Y0)
	ADDQ $32, SI
	ADDQ $32, DI
	SUBQ $32, CX
	JG   loop
	VZEROUPPER
	RET

TEXT ·blendWords(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	LEAQ         first+48(FP), AX
	VPBROADCASTB (AX), Y0
	VPCMPGTB     ·laneOf(SB), Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPMOVSXBW    X0, Y0
	VPMOVSXBW    X1, Y1

loop:
	BLEND(0, Y0)
	BLEND(32, Y1)
	ADDQ $64, SI
	ADDQ $64, DI
	SUBQ $32, CX
	JG   loop
	VZEROUPPER
	RET

// SURVEY runs down the column of vectors at offset at, in the CX bytes at SI and
// DI, and stores its extremes at DX. With rise, fall and spread in Y13 to Y15, it
// sets within and narrow to all ones in the lanes that are so.
#define SURVEY(MIN, MAX, SUBS, EQ, ROW, at, within, narrow, loop) \
	VMOVDQU at(SI), Y0; \
	VMOVDQU Y0, Y1; \
	VMOVDQU Y13, Y2; \
	VMOVDQU Y14, Y6; \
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
	EQ      Y2, Y13, Y2; \
	EQ      Y6, Y14, Y6; \
	VPAND   Y2, Y6, within; \
	SUBS    Y0, Y1, Y1; \
	MAX     Y1, Y15, Y1; \
	EQ      Y1, Y15, narrow

TEXT ·surveyBytes(SB), NOSPLIT, $0-72
	MOVQ         rows_base+0(FP), SI
	MOVQ         rows_len+8(FP), CX
	MOVQ         next_base+24(FP), DI
	MOVQ         p+56(FP), DX
	LEAQ         rise+48(FP), AX
	VPBROADCASTB 0(AX), Y13
	VPBROADCASTB 1(AX), Y14
	VPBROADCASTB 2(AX), Y15
	SURVEY(VPMINUB, VPMAXUB, VPSUBUSB, VPCMPEQB, 32, 0, Y8, Y9, loop)
	VPMOVMSKB    Y8, AX
	VPMOVMSKB    Y9, BX
	NOTL         BX
	MOVL         AX, within+64(FP)
	MOVL         BX, wide+68(FP)
	VZEROUPPER
	RET

// PACK joins two vectors of words as bytes in a. Packing works within halves of
// a vector, so the quarters need putting in order.
#define PACK(OP, a, b) \
	OP     b, a, a; \
	VPERMQ $0xD8, a, a

TEXT ·surveyWords(SB), NOSPLIT, $0-72
	MOVQ         rows_base+0(FP), SI
	MOVQ         rows_len+8(FP), CX
	ADDQ         CX, CX
	MOVQ         next_base+24(FP), DI
	MOVQ         p+56(FP), DX
	LEAQ         rise+48(FP), AX
	VPBROADCASTW 0(AX), Y13
	VPBROADCASTW 2(AX), Y14
	VPBROADCASTW 4(AX), Y15
	SURVEY(VPMINUW, VPMAXUW, VPSUBUSW, VPCMPEQW, 64, 0, Y8, Y9, left)
	SURVEY(VPMINUW, VPMAXUW, VPSUBUSW, VPCMPEQW, 64, 32, Y10, Y11, right)
	PACK(VPACKSSWB, Y8, Y10)
	PACK(VPACKSSWB, Y9, Y11)
	VPMOVMSKB    Y8, AX
	VPMOVMSKB    Y9, BX
	NOTL         BX
	MOVL         AX, within+64(FP)
	MOVL         BX, wide+68(FP)
	VZEROUPPER
	RET

TEXT ·narrowWords(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src_base+24(FP), SI
	MOVQ base+48(FP), AX

loop:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VPSUBW  (AX), Y0, Y0
	VPSUBW  32(AX), Y1, Y1
	PACK(VPACKUSWB, Y0, Y1)
	VMOVDQU Y0, (DI)
	ADDQ    $64, SI
	ADDQ    $32, DI
	SUBQ    $32, CX
	JG      loop
	VZEROUPPER
	RET
