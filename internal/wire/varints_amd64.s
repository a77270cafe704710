//go:build !purego

#include "textflag.h"

// Each step takes 32 bytes, each with the byte before it. A masked load reads nothing outside of b.
TEXT ·decodeShort512(SB), NOSPLIT, $0-57
	MOVQ         values_base+0(FP), DI
	MOVQ         b_base+24(FP), SI
	MOVQ         b_len+32(FP), CX
	MOVL         $0x80, AX
	VPBROADCASTW AX, Z3
	XORL         DX, DX                // the number of values
	KXORD        K6, K6, K6            // the bytes that show a longer varint
	MOVL         $-2, R8               // the bytes that have one before them

loop:
	MOVL        $32, AX
	CMPQ        CX, AX
	CMOVQLT     CX, AX
	MOVL        $-1, BX
	BZHIL       AX, BX, BX
	KMOVD       BX, K1
	ANDL        R8, BX
	KMOVD       BX, K2
	VPMOVZXBW.Z (SI), K1, Z0
	VPMOVZXBW.Z -1(SI), K2, Z1
	VPTESTMW    Z3, Z0, K3         // the bytes after which a varint goes on
	VPTESTMW    Z3, Z1, K4         // the second bytes
	KANDD       K3, K4, K5
	KORD        K5, K6, K6
	VPSUBW      Z3, Z1, Z1
	VPSLLW      $7, Z0, Z2
	VPADDW      Z1, Z2, K4, Z0
	KANDND      K1, K3, K5         // the last bytes
	VPCOMPRESSW Z0, K5, Z0
	VMOVDQU16   Z0, (DI)(DX*2)
	KMOVD       K5, AX
	POPCNTL     AX, AX
	ADDQ        AX, DX
	MOVL        $-1, R8
	ADDQ        $32, SI
	SUBQ        $32, CX
	JG          loop
	MOVQ        DX, n+48(FP)
	KORTESTD    K6, K6
	SETEQ       areShort+56(FP)
	VZEROUPPER
	RET
