//go:build !purego

// The loops of ops.go that play a single circle, in NEON.

#include "textflag.h"
#include "lanes_arm64.h"

// SLIDE plays R3 rounds on the R2 cells at R0, four rounds in each pass.
#define SLIDE(size) \
	ADD     R2<<size, R0, R2; \
pass: \
	MOVD    R0, R1; \
loop: \
	FMOVQ   (R1), F0; \
	FMOVQ   (1<<size)(R1), F1; \
	FMOVQ   (2<<size)(R1), F2; \
	FMOVQ   (3<<size)(R1), F3; \
	FMOVQ   (4<<size)(R1), F4; \
	URHADD(size, 0, 1, 0); \
	URHADD(size, 1, 2, 1); \
	URHADD(size, 2, 3, 2); \
	URHADD(size, 3, 4, 3); \
	URHADD(size, 0, 1, 0); \
	URHADD(size, 1, 2, 1); \
	URHADD(size, 2, 3, 2); \
	URHADD(size, 0, 1, 0); \
	URHADD(size, 1, 2, 1); \
	URHADD(size, 0, 1, 0); \
	FMOVQ.P F0, 16(R1); \
	CMP     R2, R1; \
	BLO     loop; \
	SUBS    $4, R3; \
	BGT     pass

TEXT ·slideBytes(SB), NOSPLIT, $0-32
	MOVD cells_base+0(FP), R0
	MOVD cells_len+8(FP), R2
	MOVD rounds+24(FP), R3
	SLIDE(0)
	RET

TEXT ·slideWords(SB), NOSPLIT, $0-32
	MOVD cells_base+0(FP), R0
	MOVD cells_len+8(FP), R2
	MOVD rounds+24(FP), R3
	SLIDE(1)
	RET

// MEASURE runs down the next column of vectors, in the R2 cells at R0 and R1. It stores the extremes at R3.
// With rise in V29 and fall in V30, it sets the register beyond to all ones in the lanes that exceed them.
#define MEASURE(size, beyond, loop) \
	FMOVQ   (R0), F0; \
	VMOV    V0.B16, V1.B16; \
	VMOVI   $0, V2.B16; \
	VMOVI   $0, V6.B16; \
	MOVD    R0, R4; \
	MOVD    R1, R5; \
	MOVD    R2, R6; \
loop: \
	FMOVQ.P (32<<size)(R4), F3; \
	FMOVQ.P (32<<size)(R5), F4; \
	UMIN(size, 3, 0, 0); \
	UMAX(size, 3, 1, 1); \
	UQSUB(size, 3, 4, 5); \
	UQSUB(size, 4, 3, 3); \
	UMAX(size, 5, 2, 2); \
	UMAX(size, 3, 6, 6); \
	SUBS    $32, R6; \
	BGT     loop; \
	FMOVQ   F1, (32<<size)(R3); \
	FMOVQ.P F0, 16(R3); \
	CMHI(size, 29, 2, 2); \
	CMHI(size, 30, 6, 6); \
	UMAX(size, 2, 6, beyond); \
	ADD     $16, R0; \
	ADD     $16, R1

TEXT ·measureBytes(SB), NOSPLIT, $0-68
	MOVD  rows_base+0(FP), R0
	MOVD  rows_len+8(FP), R2
	MOVD  other_base+24(FP), R1
	MOVD  p+56(FP), R3
	MOVD  $rise+48(FP), R4
	VLD2R (R4), [V29.B16, V30.B16]
	MEASURE(0, 16, first)
	MEASURE(0, 17, second)
	NONZERO_BYTES(V16, V17, R4)
	MVNW  R4, R4
	MOVW  R4, within+64(FP)
	RET

TEXT ·measureWords(SB), NOSPLIT, $0-68
	MOVD  rows_base+0(FP), R0
	MOVD  rows_len+8(FP), R2
	MOVD  other_base+24(FP), R1
	MOVD  p+56(FP), R3
	MOVD  $rise+48(FP), R4
	VLD2R (R4), [V29.H8, V30.H8]
	MEASURE(1, 16, first)
	MEASURE(1, 17, second)
	MEASURE(1, 18, third)
	MEASURE(1, 19, fourth)
	NONZERO_WORDS(V16, V17, V18, V19, R4)
	MVNW  R4, R4
	MOVW  R4, within+64(FP)
	RET
