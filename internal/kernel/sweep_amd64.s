//go:build !purego

// The loops of ops.go that play a group, in AVX2 and then in AVX-512. In AVX2, a row is one vector
// of bytes, or two vectors of words. Each macro takes the instructions and the row size for a kind of cell.

#include "textflag.h"
#include "avx2_amd64.h"

// WAVE takes in the row at SI. If a1 to a7 hold the previous row after 1 to 7 rounds,
// then b1 to b7 become the same for this row. a7 becomes the row 8 back, after 8 rounds.
#define WAVE(AVG, ROW, a1, a2, a3, a4, a5, a6, a7, b1, b2, b3, b4, b5, b6, b7) \
	ROUND1(AVG, ROW, -1, b1); \
	AVG     a1, b1, b2; \
	AVG     a2, b2, b3; \
	AVG     a3, b3, b4; \
	AVG     a4, b4, b5; \
	AVG     a5, b5, b6; \
	AVG     a6, b6, b7; \
	AVG     a7, b7, a7; \
	ADDQ    $ROW, SI

// Two banks of registers change roles in each row, so no register is copied.
// EVEN leaves its finished row in V7, and ODD in V15.
#define EVEN(AVG, ROW) WAVE(AVG, ROW, V1, V2, V3, V4, V5, V6, V7, V9, V10, V11, V12, V13, V14, V15)
#define ODD(AVG, ROW)  WAVE(AVG, ROW, V9, V10, V11, V12, V13, V14, V15, V1, V2, V3, V4, V5, V6, V7)

// These prepare the first bank from the first 8 rows, newest in V1. Each round needs one row fewer.
#define ROUND7(AVG) AVG V6, V7, V7
#define ROUND6(AVG) ROUND7(AVG); AVG V5, V6, V6
#define ROUND5(AVG) ROUND6(AVG); AVG V4, V5, V5
#define ROUND4(AVG) ROUND5(AVG); AVG V3, V4, V4
#define ROUND3(AVG) ROUND4(AVG); AVG V2, V3, V3
#define ROUND2(AVG) ROUND3(AVG); AVG V1, V2, V2
#define ROUND1(AVG, ROW, row, y) MOVE    (row*ROW)(SI), y; AVG ((row+1)*ROW)(SI), y, y

#define STORE(row, lowHalf) MOVE row, (DI)

// SWEEP plays one column of vectors from SI to DI, until DI reaches DX.
// MEASURE(row) sees each finished row, and keeps its results in V0 and V8.
#define SWEEP(AVG, ROW, MEASURE, loop, done) \
	ROUND1(AVG, ROW, 0, V7); \
	ROUND1(AVG, ROW, 1, V6); \
	ROUND1(AVG, ROW, 2, V5); \
	ROUND1(AVG, ROW, 3, V4); \
	ROUND1(AVG, ROW, 4, V3); \
	ROUND1(AVG, ROW, 5, V2); \
	ROUND1(AVG, ROW, 6, V1); \
	ROUND2(AVG); \
	ROUND3(AVG); \
	ROUND4(AVG); \
	ROUND5(AVG); \
	ROUND6(AVG); \
	ROUND7(AVG); \
	ADDQ    $(8*ROW), SI; \
loop: \
	EVEN(AVG, ROW); \
	STORE(V7, Y7); \
	MEASURE(V7); \
	ADDQ    $ROW, DI; \
	CMPQ    DI, DX; \
	JAE     done; \
	ODD(AVG, ROW); \
	STORE(V15, Y15); \
	MEASURE(V15); \
	ADDQ    $ROW, DI; \
	CMPQ    DI, DX; \
	JB      loop; \
done:

#define EXTREME_BYTES(row) VPMINUB row, V0, V0; VPMAXUB row, V8, V8
#define EXTREME_WORDS(row) VPMINUW row, V0, V0; VPMAXUW row, V8, V8

#define CLEAR_EXTREMES \
	VPCMPEQB Y0, Y0, Y0; \
	VPXOR    Y8, Y8, Y8

// STORE_BYTE_PROFILE stores the extremes at AX, and sets BX to the lanes in which they differ.
#define STORE_BYTE_PROFILE \
	VMOVDQU   Y0, (AX); \
	VMOVDQU   Y8, 32(AX); \
	VPCMPEQB  Y0, Y8, Y0; \
	VPMOVMSKB Y0, BX; \
	NOTL      BX

TEXT ·sweepBytes(SB), NOSPLIT, $0-64
	MOVQ      dst_base+0(FP), DI
	MOVQ      dst_len+8(FP), DX
	MOVQ      src_base+24(FP), SI
	MOVQ      p+48(FP), AX
	ADDQ      DI, DX
	CLEAR_EXTREMES
	SWEEP(VPAVGB, 32, EXTREME_BYTES, loop, done)
	STORE_BYTE_PROFILE
	MOVL      BX, unequal+56(FP)
	MOVL      $0, wide+60(FP)
	VZEROUPPER
	RET

// SWEEP_WORDS plays the column at offset at, and stores its extremes at AX.
#define SWEEP_WORDS(at, loop, done) \
	LEAQ    at(R8), DI; \
	LEAQ    at(R9), SI; \
	CLEAR_EXTREMES; \
	SWEEP(VPAVGW, 64, EXTREME_WORDS, loop, done); \
	VMOVDQU Y0, at(AX); \
	VMOVDQU Y8, (64+at)(AX)

TEXT ·sweepWords(SB), NOSPLIT, $0-64
	MOVQ    dst_base+0(FP), R8
	MOVQ    dst_len+8(FP), DX
	MOVQ    src_base+24(FP), R9
	MOVQ    p+48(FP), AX
	LEAQ    (R8)(DX*2), DX
	SWEEP_WORDS(0, left, leftDone)
	SWEEP_WORDS(32, right, rightDone)
	VPSUBW  Y0, Y8, Y1            // the spreads of the right column
	VMOVDQU 64(AX), Y0
	VPSUBW  (AX), Y0, Y0          // and of the left column
	VPSRLW  $8, Y0, Y2
	VPSRLW  $8, Y1, Y3
	NONZERO_WORDS(Y0, Y1, BX)
	NONZERO_WORDS(Y2, Y3, CX)
	MOVL    BX, unequal+56(FP)
	MOVL    CX, wide+60(FP)
	VZEROUPPER
	RET

// compare is the second half of sweepAndCompare, and has its arguments. It stops
// at the first row that fell, which in all but a game's last sweeps is one of the first.
TEXT compare<>(SB), NOSPLIT, $0-57
	MOVQ  dst_base+0(FP), DI
	MOVQ  dst_len+8(FP), DX
	MOVQ  src_base+24(FP), SI
	MOVQ  p+48(FP), AX
	XORL  CX, CX
	VPXOR Y8, Y8, Y8

loop:
	VMOVDQU  (4*32)(SI)(CX*1), Y0
	VPSUBUSB (DI)(CX*1), Y0, Y0
	VPTEST   Y0, Y0
	JNZ      done
	VPMAXUB  (DI)(CX*1), Y8, Y8
	ADDQ     $32, CX
	CMPQ     CX, DX
	JNE      loop
	VMOVDQU  Y8, 32(AX)

done:
	SETNE fell+56(FP)
	VZEROUPPER
	RET

#define NOTHING(row)

TEXT ·sweepAndCompareBytes(SB), NOSPLIT, $0-57
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), DX
	MOVQ src_base+24(FP), SI
	ADDQ DI, DX
	SWEEP(VPAVGB, 32, NOTHING, loop, done)
	JMP  compare<>(SB)

// STEP plays one round in the vector at offset at. It adds the difference from the next row to differences.
#define STEP(AVG, ROW, at, differences) \
	VMOVDQU at(SI), Y2; \
	VMOVDQU (ROW+at)(SI), Y3; \
	VPXOR   Y2, Y3, Y4; \
	VPOR    Y4, differences, differences; \
	AVG     Y2, Y3, Y2; \
	VMOVDQU Y2, at(SI)

TEXT ·stepBytes(SB), NOSPLIT, $0-28
	MOVQ  rows_base+0(FP), SI
	MOVQ  rows_len+8(FP), CX
	VPXOR Y0, Y0, Y0

loop:
	STEP(VPAVGB, 32, 0, Y0)
	ADDQ      $32, SI
	SUBQ      $32, CX
	CMPQ      CX, $32
	JG        loop
	VPXOR     Y1, Y1, Y1
	VPCMPEQB  Y0, Y1, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	MOVL      AX, unequal+24(FP)
	VZEROUPPER
	RET

TEXT ·stepWords(SB), NOSPLIT, $0-28
	MOVQ  rows_base+0(FP), SI
	MOVQ  rows_len+8(FP), CX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

loop:
	STEP(VPAVGW, 64, 0, Y0)
	STEP(VPAVGW, 64, 32, Y1)
	ADDQ $64, SI
	SUBQ $32, CX
	CMPQ CX, $32
	JG   loop
	NONZERO_WORDS(Y0, Y1, AX)
	MOVL AX, unequal+24(FP)
	VZEROUPPER
	RET

// byteOfLane and bitOfLane say where each lane is in a laneSet.
DATA byteOfLane<>+0(SB)/8, $0x0000000000000000
DATA byteOfLane<>+8(SB)/8, $0x0101010101010101
DATA byteOfLane<>+16(SB)/8, $0x0202020202020202
DATA byteOfLane<>+24(SB)/8, $0x0303030303030303
GLOBL byteOfLane<>(SB), RODATA|NOPTR, $32

DATA bitOfLane<>(SB)/8, $0x8040201008040201
GLOBL bitOfLane<>(SB), RODATA|NOPTR, $8

// EXPAND sets the bytes of Y0 to all ones in the lanes of the laneSet in AX.
#define EXPAND \
	VMOVD        AX, X0; \
	VPBROADCASTD X0, Y0; \
	VPSHUFB      byteOfLane<>(SB), Y0, Y0; \
	VPBROADCASTQ bitOfLane<>(SB), Y1; \
	VPAND        Y1, Y0, Y0; \
	VPCMPEQB     Y1, Y0, Y0

// BLEND copies the lanes of mask from SI to DI, in the vector at offset at.
#define BLEND(at, mask) \
	VMOVDQU   at(DI), Y3; \
	VPBLENDVB mask, at(SI), Y3, Y3; \
	VMOVDQU   Y3, at(DI)

// REPEAT_COLUMN fills 8 rows of the column at offset at of DI, with a mask from DX.
#define REPEAT_COLUMN(ROW, at) \
	VMOVDQU at(DX), Y0; \
	BLEND((at+0*ROW), Y0); \
	BLEND((at+1*ROW), Y0); \
	BLEND((at+2*ROW), Y0); \
	BLEND((at+3*ROW), Y0); \
	BLEND((at+4*ROW), Y0); \
	BLEND((at+5*ROW), Y0); \
	BLEND((at+6*ROW), Y0); \
	BLEND((at+7*ROW), Y0)

// NEXT_PERIOD takes the period at AX. It points SI at the rows to copy to DI, and DX at the mask of their lanes.
#define NEXT_PERIOD(ROW) \
	IMUL3Q $-ROW, (AX), SI; \
	ADDQ   DI, SI; \
	IMUL3Q $-(ROW/32), 8(AX), DX; \
	ADDQ   R8, DX; \
	ADDQ   $16, AX

TEXT ·repeatBytes(SB), NOSPLIT, $0-48
	MOVQ rows_base+0(FP), DI
	MOVQ rows_len+8(FP), DX
	MOVQ periods_base+24(FP), AX
	MOVQ periods_len+32(FP), CX
	LEAQ (-8*32)(DI)(DX*1), DI
	LEAQ ·laneMasks+64(SB), R8

loop:
	NEXT_PERIOD(32)
	REPEAT_COLUMN(32, 0)
	DECQ CX
	JNZ  loop
	VZEROUPPER
	RET

TEXT ·repeatWords(SB), NOSPLIT, $0-48
	MOVQ rows_base+0(FP), DI
	MOVQ rows_len+8(FP), DX
	MOVQ periods_base+24(FP), AX
	MOVQ periods_len+32(FP), CX
	LEAQ (-8*64)(DI)(DX*2), DI
	LEAQ ·laneMasks+64(SB), R8

loop:
	NEXT_PERIOD(64)
	REPEAT_COLUMN(64, 0)
	REPEAT_COLUMN(64, 32)
	DECQ CX
	JNZ  loop
	VZEROUPPER
	RET

TEXT ·blendBytes(SB), NOSPLIT, $0-52
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src_base+24(FP), SI
	MOVL set+48(FP), AX
	EXPAND

loop:
	BLEND(0, Y0)
	ADDQ $32, SI
	ADDQ $32, DI
	SUBQ $32, CX
	JG   loop
	VZEROUPPER
	RET

TEXT ·blendWords(SB), NOSPLIT, $0-52
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	MOVL         set+48(FP), AX
	EXPAND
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

#include "avx512_amd64.h"

TEXT ·sweepWords512(SB), NOSPLIT, $0-64
	MOVQ       dst_base+0(FP), DI
	MOVQ       dst_len+8(FP), DX
	MOVQ       src_base+24(FP), SI
	MOVQ       p+48(FP), AX
	LEAQ       (DI)(DX*2), DX
	VPTERNLOGD $0xFF, Z0, Z0, Z0  // all ones
	VPXORD     Z8, Z8, Z8
	SWEEP(VPAVGW, 64, EXTREME_WORDS, loop, done)
	VMOVDQU64  Z0, (AX)
	VMOVDQU64  Z8, 64(AX)
	VPSUBW     Z0, Z8, Z0         // the spreads
	VPSRLW     $8, Z0, Z1
	VPTESTMW   Z0, Z0, K1
	VPTESTMW   Z1, Z1, K2
	KMOVD      K1, BX
	KMOVD      K2, CX
	MOVL       BX, unequal+56(FP)
	MOVL       CX, wide+60(FP)
	VZEROUPPER
	RET

// BLEND_ROW copies the lanes of K1 from SI to DI, in the row at offset at.
// It stores the whole row, because a load would have to wait for a masked store.
#define BLEND_ROW(at) \
	VMOVDQU16 (at)(DI), Z0; \
	VMOVDQU16 (at)(SI), K1, Z0; \
	VMOVDQU16 Z0, (at)(DI)

TEXT ·repeatWords512(SB), NOSPLIT, $0-48
	MOVQ rows_base+0(FP), DI
	MOVQ rows_len+8(FP), DX
	MOVQ periods_base+24(FP), AX
	MOVQ periods_len+32(FP), BX
	LEAQ (-8*64)(DI)(DX*2), DI

loop:
	IMUL3Q $-64, (AX), SI
	ADDQ   DI, SI
	MOVQ   8(AX), CX      // the period's first lane
	MOVL   $-1, DX
	SHLL   CX, DX
	KMOVD  DX, K1
	BLEND_ROW(0*64)
	BLEND_ROW(1*64)
	BLEND_ROW(2*64)
	BLEND_ROW(3*64)
	BLEND_ROW(4*64)
	BLEND_ROW(5*64)
	BLEND_ROW(6*64)
	BLEND_ROW(7*64)
	ADDQ   $16, AX
	DECQ   BX
	JNZ    loop
	VZEROUPPER
	RET

TEXT ·blendWords512(SB), NOSPLIT, $0-52
	MOVQ  dst_base+0(FP), DI
	MOVQ  dst_len+8(FP), CX
	MOVQ  src_base+24(FP), SI
	MOVL  set+48(FP), AX
	KMOVD AX, K1

loop:
	BLEND_ROW(0)
	ADDQ $64, SI
	ADDQ $64, DI
	SUBQ $32, CX
	JG   loop
	VZEROUPPER
	RET

// A row of bytes is half a vector. So these sweeps fold the board: the low half of each vector plays the first
// half of the rows, and the high half plays the others, BX bytes further on. The halves may share a row.

#define FOLD(at, y, z) \
	VMOVDQU64    (at)(SI), y; \
	VINSERTI64X4 $1, (at)(SI)(BX*1), z, z

// The rows come in order, and Z16 keeps the one before.
#undef ROUND1
#define ROUND1(AVG, ROW, row, z) \
	FOLD((row+1)*ROW, Y17, Z17); \
	AVG       Z16, Z17, z; \
	VMOVDQA64 Z17, Z16

#undef STORE
#define STORE(row, lowHalf) \
	VMOVDQU       lowHalf, (DI); \
	VEXTRACTI64X4 $1, row, (DI)(BX*1)

// FOLDED_SWEEP takes the length of dst in DX.
#define FOLDED_SWEEP(MEASURE) \
	MOVQ DX, BX; \
	SHRQ $6, BX; \
	SHLQ $5, BX; \
	SUBQ BX, DX; \
	ADDQ DI, DX; \
	FOLD(0, Y16, Z16); \
	SWEEP(VPAVGB, 32, MEASURE, loop, done)

// UNFOLD joins the halves of a vector, in y.
#define UNFOLD(OP, y, z) \
	VEXTRACTI64X4 $1, z, Y1; \
	OP            Y1, y, y

TEXT ·sweepBytes512(SB), NOSPLIT, $0-64
	MOVQ       dst_base+0(FP), DI
	MOVQ       dst_len+8(FP), DX
	MOVQ       src_base+24(FP), SI
	MOVQ       p+48(FP), AX
	VPTERNLOGD $0xFF, Z0, Z0, Z0  // all ones
	VPXORD     Z8, Z8, Z8
	FOLDED_SWEEP(EXTREME_BYTES)
	UNFOLD(VPMINUB, Y0, Z0)
	UNFOLD(VPMAXUB, Y8, Z8)
	STORE_BYTE_PROFILE
	MOVL       BX, unequal+56(FP)
	MOVL       $0, wide+60(FP)
	VZEROUPPER
	RET

TEXT ·sweepAndCompareBytes512(SB), NOSPLIT, $0-57
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), DX
	MOVQ src_base+24(FP), SI
	FOLDED_SWEEP(NOTHING)
	JMP  compare<>(SB)
