//go:build !purego

// The loops of ops.go in NEON. A row is two vectors of bytes, or four of words.

#include "textflag.h"

// Go's assembler lacks some of these. They take register numbers, destination
// last, and a size: 0 for bytes, 1 for words.
#define OP(code, size, m, n, d) WORD $(code | (size)<<22 | (m)<<16 | (n)<<5 | (d))
#define URHADD(size, m, n, d) OP(0x6E201400, size, m, n, d)
#define UQSUB(size, m, n, d)  OP(0x6E202C00, size, m, n, d)
#define UMIN(size, m, n, d)   OP(0x6E206C00, size, m, n, d)
#define UMAX(size, m, n, d)   OP(0x6E206400, size, m, n, d)
#define CMHI(size, m, n, d)   OP(0x6E203400, size, m, n, d)

// WAVE takes in the row at R1. If a..a+7 are the row before it after 0..7
// rounds, b..b+7 become the same for this one, and the row 8 back is finished.
#define WAVE(size, a, b, Fb) \
	FMOVQ (R1), Fb; \
	URHADD(size, a+0, b+0, b+1); \
	URHADD(size, a+1, b+1, b+2); \
	URHADD(size, a+2, b+2, b+3); \
	URHADD(size, a+3, b+3, b+4); \
	URHADD(size, a+4, b+4, b+5); \
	URHADD(size, a+5, b+5, b+6); \
	URHADD(size, a+6, b+6, b+7); \
	URHADD(size, a+7, b+7, 16); \
	FMOVQ F16, (R3); \
	ADD   $(32<<size), R1; \
	ADD   $(32<<size), R3; \
	CMP   R2, R1

// SWEEP runs down each column of vectors in the R2 cells at R0. The two banks of
// registers change places each row, so nothing is moved.
#define SWEEP(size) \
	ADD  R2<<size, R0, R2; \
	MOVD $(2<<size), R4; \
column: \
	MOVD R0, R3; \
	ADD  $(8*32<<size), R0, R1; \
loop: \
	WAVE(size, 0, 8, F8); \
	BHS  done; \
	WAVE(size, 8, 0, F0); \
	BLO  loop; \
done: \
	ADD  $16, R0; \
	SUBS $1, R4; \
	BNE  column

TEXT ·sweepBytes(SB), NOSPLIT, $0-24
	MOVD rows_base+0(FP), R0
	MOVD rows_len+8(FP), R2
	SWEEP(0)
	RET

TEXT ·sweepWords(SB), NOSPLIT, $0-24
	MOVD rows_base+0(FP), R0
	MOVD rows_len+8(FP), R2
	SWEEP(1)
	RET

// SLIDE plays R3 rounds on the R2 cells at R0, four to a pass.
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

// KEEP sets V16 and V17 to all ones in the byte lanes before R3.
#define KEEP \
	MOVD $·laneOf(SB), R4; \
	VLD1 (R4), [V16.B16, V17.B16]; \
	VDUP R3, V0.B16; \
	CMHI(0, 16, 0, 16); \
	CMHI(0, 17, 0, 17)

// BLEND copies two vectors from R1 to R0, but for the lanes set in keep0 and keep1.
#define BLEND(keep0, keep1) \
	VLD1.P 32(R1), [V0.B16, V1.B16]; \
	VLD1   (R0), [V2.B16, V3.B16]; \
	VBIT   keep0.B16, V2.B16, V0.B16; \
	VBIT   keep1.B16, V3.B16, V1.B16; \
	VST1.P [V0.B16, V1.B16], 32(R0)

TEXT ·blendBytes(SB), NOSPLIT, $0-56
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R2
	MOVD src_base+24(FP), R1
	MOVD first+48(FP), R3
	KEEP

loop:
	BLEND(V16, V17)
	SUBS $32, R2
	BGT  loop
	RET

TEXT ·blendWords(SB), NOSPLIT, $0-56
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R2
	MOVD  src_base+24(FP), R1
	MOVD  first+48(FP), R3
	KEEP
	VZIP1 V16.B16, V16.B16, V18.B16
	VZIP2 V16.B16, V16.B16, V19.B16
	VZIP1 V17.B16, V17.B16, V20.B16
	VZIP2 V17.B16, V17.B16, V21.B16

loop:
	BLEND(V18, V19)
	BLEND(V20, V21)
	SUBS $32, R2
	BGT  loop
	RET

// SURVEY runs down the next column of vectors in the R2 cells at R0 and R1, and
// stores its extremes at R3. With rise, fall and spread in V29 to V31, it sets
// beyond and wide to all ones in the lanes that are so.
#define SURVEY(size, beyond, wide, loop) \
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
	UQSUB(size, 0, 1, 1); \
	CMHI(size, 31, 1, wide); \
	ADD     $16, R0; \
	ADD     $16, R1

// SETS turns the byte masks of the lanes beyond, in V16 and V17, and of the wide
// ones, in V20 and V21, into sets of bits: within in R4 and wide in R5.
#define SETS \
	MOVD  $0x8040201008040201, R4; \
	VDUP  R4, V0.D2; \
	VAND  V0.B16, V16.B16, V16.B16; \
	VAND  V0.B16, V17.B16, V17.B16; \
	VAND  V0.B16, V20.B16, V20.B16; \
	VAND  V0.B16, V21.B16, V21.B16; \
	VADDP V17.B16, V16.B16, V16.B16; \
	VADDP V21.B16, V20.B16, V20.B16; \
	VADDP V20.B16, V16.B16, V0.B16; \
	VADDP V0.B16, V0.B16, V0.B16; \
	VMOV  V0.S[0], R4; \
	VMOV  V0.S[1], R5; \
	MVNW  R4, R4

TEXT ·surveyBytes(SB), NOSPLIT, $0-72
	MOVD  rows_base+0(FP), R0
	MOVD  rows_len+8(FP), R2
	MOVD  next_base+24(FP), R1
	MOVD  p+56(FP), R3
	MOVD  $rise+48(FP), R4
	VLD3R (R4), [V29.B16, V30.B16, V31.B16]
	SURVEY(0, 16, 20, first)
	SURVEY(0, 17, 21, second)
	SETS
	MOVW  R4, within+64(FP)
	MOVW  R5, wide+68(FP)
	RET

TEXT ·surveyWords(SB), NOSPLIT, $0-72
	MOVD  rows_base+0(FP), R0
	MOVD  rows_len+8(FP), R2
	MOVD  next_base+24(FP), R1
	MOVD  p+56(FP), R3
	MOVD  $rise+48(FP), R4
	VLD3R (R4), [V29.H8, V30.H8, V31.H8]
	SURVEY(1, 16, 20, first)
	SURVEY(1, 17, 21, second)
	SURVEY(1, 18, 22, third)
	SURVEY(1, 19, 23, fourth)
	VUZP1 V17.B16, V16.B16, V16.B16
	VUZP1 V19.B16, V18.B16, V17.B16
	VUZP1 V21.B16, V20.B16, V20.B16
	VUZP1 V23.B16, V22.B16, V21.B16
	SETS
	MOVW  R4, within+64(FP)
	MOVW  R5, wide+68(FP)
	RET

TEXT ·narrowWords(SB), NOSPLIT, $0-56
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R2
	MOVD src_base+24(FP), R1
	MOVD base+48(FP), R3
	VLD1 (R3), [V4.H8, V5.H8, V6.H8, V7.H8]

loop:
	VLD1.P 64(R1), [V0.H8, V1.H8, V2.H8, V3.H8]
	VSUB   V4.H8, V0.H8, V0.H8
	VSUB   V5.H8, V1.H8, V1.H8
	VSUB   V6.H8, V2.H8, V2.H8
	VSUB   V7.H8, V3.H8, V3.H8
	VUZP1  V1.B16, V0.B16, V0.B16
	VUZP1  V3.B16, V2.B16, V1.B16
	VST1.P [V0.B16, V1.B16], 32(R0)
	SUBS   $32, R2
	BGT    loop
	RET
