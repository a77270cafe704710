//go:build !purego

// The loops of vector_asm.go and vector_amd64.go in AVX2 and in AVX-512. They share the scalar work on a step's masks.

#include "textflag.h"

// Adding BIAS moves the digits to the top of the signed bytes, so that one comparison finds them.
#define BIAS (0x7F-0x39)
#define ZERO (0x30+BIAS)

#define BIASES Y15
#define ZEROS  Y14

#define SPLAT(word, vector) \
	MOVL         $(word), AX; \
	VMOVD        AX, X0; \
	VPBROADCASTW X0, vector

// ---- scan

#define NUMBER R8  // how many numbers came before this step
#define BOUNDS R9
#define CARRY1 R10 // the top bits of the previous step's masks
#define CARRY2 R11
#define CARRY4 R12
#define OFFSET R13 // of the step's second byte
#define LIMIT  end-8(SP)

DATA evenBits<>(SB)/8, $0x5555555555555555
GLOBL evenBits<>(SB), RODATA|NOPTR, $8

DATA offsetBits<>(SB)/8, $0x0FF00FF00FF00FF0
GLOBL offsetBits<>(SB), RODATA|NOPTR, $8

// SHIFT sets out to a mask that is moved up by n bits, with the top bits of the previous step's mask below.
#define SHIFT(n, scale, mask, carry, out) \
	LEAQ (carry)(mask*scale), out; \
	MOVQ mask, carry; \
	SHRQ $(64-n), carry

// BOUND writes the bound after the first newline in BX, and takes that newline out.
// AX holds the bytes that close a number.
#define BOUND(at) \
	TZCNTQ  BX, DX; \
	ADDL    OFFSET, DX; \
	MOVL    DX, at(BOUNDS); \
	BLSMSKQ BX, DX; \
	ANDQ    AX, DX; \
	POPCNTQ DX, DX; \
	ADDL    NUMBER, DX; \
	MOVL    DX, (at+4)(BOUNDS); \
	BLSRQ   BX, BX

// CLOSERS turns AX from the digits into the bytes that close a number, and copies them to R15.
// DX becomes the ends of runs of 2, then 4, then 6 digits. It adds the last to CX, and leaves the flags of CX.
// Among the closers, R14 has those of five digits.
#define CLOSERS \
	SHIFT(1, 2, AX, CARRY1, DX); \
	ANDNQ DX, AX, R15; \
	ANDQ  AX, DX; \
	MOVQ  R15, AX; \
	SHIFT(2, 4, DX, CARRY2, R14); \
	ANDQ  R14, DX; \
	SHIFT(2, 4, DX, CARRY4, R14); \
	ANDQ  R14, DX; \
	ORQ   DX, CX

// ALL_BOUNDS writes a bound for each newline in BX. It writes two
// even if there are fewer, which saves a branch that cannot be predicted. DX becomes the number of closers.
#define ALL_BOUNDS \
	POPCNTQ BX, CX; \
	LEAQ    (BOUNDS)(CX*8), CX; \
twoBounds: \
	BOUND(0); \
	BOUND(8); \
	LEAQ    16(BOUNDS), BOUNDS; \
	JNZ     twoBounds; \
	MOVQ    CX, BOUNDS; \
	POPCNTQ AX, DX; \
	ADDQ    DX, NUMBER

// SHUFFLES reduces the closers to one bit for each word, and folds each 8 words into the offset of a shuffle.
#define SHUFFLES \
	SHRQ $1, R15; \
	ORQ  R15, AX; \
	ANDQ evenBits<>(SB), AX; \
	MOVQ AX, DX; \
	SHLQ $4, AX; \
	SHRQ $3, DX; \
	ORQ  DX, AX; \
	ANDQ offsetBits<>(SB), AX; \
	MOVQ AX, (DI); \
	ADDQ $8, DI

// SCAN takes the text at SI, from OFFSET to the length in AX. CLASSIFY sets three masks for one step: the
// digits in AX, the newlines in BX, and the bytes that are not allowed in CX. A step with such a byte is
// the last, and only the newlines before that byte count. WRITE then writes the step's output at DI.
#define SCAN(CLASSIFY, WRITE) \
	MOVQ    AX, LIMIT; \
	ADDQ    OFFSET, SI; \
	INCQ    OFFSET; \
	XORL    CARRY1, CARRY1; \
	XORL    CARRY2, CARRY2; \
	XORL    CARRY4, CARRY4; \
loop: \
	CLASSIFY; \
	CLOSERS; \
	JNZ     lastStep; \
bounds: \
	ALL_BOUNDS; \
	WRITE; \
	ADDQ    $64, SI; \
	ADDQ    $64, OFFSET; \
	CMPQ    OFFSET, LIMIT; \
	JB      loop; \
	JMP     done; \
lastStep: \
	BLSMSKQ CX, CX; \
	SHRQ    $1, CX; \
	ANDQ    CX, BX; \
	MOVQ    $0, LIMIT; \
	JMP     bounds; \
done: \
	VZEROUPPER

#define SEPARATORS   Y13
#define BANNED_FROM  Y12
#define BANNED_COUNT Y11
#define NEWLINES     Y10

// CLASSIFY_HALF sets the masks for the 32 bytes at offset at. Its first mask is the bytes that are no digits.
#define CLASSIFY_HALF(at, others, newlines, bad) \
	VMOVDQU   at(SI), Y0; \
	VMOVDQU   (at-1)(SI), Y1; \
	VPSHUFB   Y1, BANNED_FROM, Y2; \
	VPSUBB    Y2, Y0, Y2; \
	VPSHUFB   Y1, BANNED_COUNT, Y3; \
	VPCMPGTB  Y2, Y3, Y2; \
	VPSHUFB   Y0, SEPARATORS, Y3; \
	VPCMPEQB  Y0, Y3, Y3; \
	VPCMPEQB  Y0, NEWLINES, Y4; \
	VPMOVMSKB Y4, newlines; \
	VPADDB    Y0, BIASES, Y0; \
	VPCMPGTB  Y0, ZEROS, Y0; \
	VPMOVMSKB Y0, others; \
	VPANDN    Y0, Y3, Y3; \
	VPOR      Y2, Y3, Y3; \
	VPMOVMSKB Y3, bad

// JOIN puts a mask of 32 bits above another.
#define JOIN(high, low) \
	SHLQ $32, high; \
	ORQ  high, low

// A block of text may be larger than the second-level cache, so we ask for it early.
#define CLASSIFY_HALVES \
	PREFETCHT0 2048(SI); \
	CLASSIFY_HALF(0, AX, BX, CX); \
	CLASSIFY_HALF(32, DX, R14, R15); \
	JOIN(DX, AX); \
	JOIN(R14, BX); \
	JOIN(R15, CX); \
	NOTQ AX

TEXT ·scanVectors(SB), NOSPLIT, $8-104
	MOVQ           s+40(FP), AX
	VBROADCASTI128 0(AX), SEPARATORS
	VBROADCASTI128 16(AX), BANNED_FROM
	VBROADCASTI128 32(AX), BANNED_COUNT
	SPLAT(BIAS*0x0101, BIASES)
	SPLAT(ZERO*0x0101, ZEROS)
	SPLAT(0x0A0A, NEWLINES)
	MOVQ           text_base+0(FP), SI
	MOVQ           text_len+8(FP), AX
	MOVQ           start+24(FP), OFFSET
	MOVQ           number+32(FP), NUMBER
	MOVQ           bounds_base+48(FP), BOUNDS
	MOVQ           shuffles_base+72(FP), DI
	SCAN(CLASSIFY_HALVES, SHUFFLES)
	SUBQ           bounds_base+48(FP), BOUNDS
	SHRQ           $3, BOUNDS
	MOVQ           BOUNDS, lines+96(FP)
	RET

// ---- convert

#define BELOW_ZERO  Y13 // the highest word whose top byte is no digit
#define TEN_AND_ONE Y12
#define HUNDREDS    Y11
#define ALL_ZEROS   Y10 // what "0000" is worth with the bias
#define SEVENS      Y9
#define HALF_UNIT   Y8  // half of what a fifth digit counts

// VALUES sets Y1 to the value of each word at offset at. If a word starts with a digit, its number ends with
// that digit, and otherwise just before the word. Y1 first gets the tens and ones, and Y2 the thousands
// and hundreds. Y2 counts only if the tens and the hundreds are both digits. A separator counts as 0.
#define VALUES(at) \
	VPADDB     (at-1)(SI), BIASES, Y1; \
	VPADDB     (at-2)(SI), BIASES, Y3; \
	VPADDB     (at-3)(SI), BIASES, Y2; \
	VPADDB     (at-4)(SI), BIASES, Y4; \
	VPCMPGTW   BELOW_ZERO, Y1, Y0; \
	VPBLENDVB  Y0, Y1, Y3, Y1; \
	VPBLENDVB  Y0, Y2, Y4, Y2; \
	VPSLLW     $8, Y1, Y3; \
	VPMINSB    Y2, Y3, Y3; \
	VPCMPGTW   BELOW_ZERO, Y3, Y3; \
	VPAND      Y3, Y2, Y2; \
	VPSLLW     $8, Y2, Y5; \
	VPMAXSB    ZEROS, Y1, Y1; \
	VPMAXSB    ZEROS, Y2, Y2; \
	VPMADDUBSW TEN_AND_ONE, Y1, Y1; \
	VPMADDUBSW TEN_AND_ONE, Y2, Y2; \
	VPMULLW    HUNDREDS, Y2, Y2; \
	VPSUBW     ALL_ZEROS, Y1, Y1; \
	VPADDW     Y1, Y2, Y1

// FIFTH_DIGITS follows VALUES, if Y5 shows any thousands. It adds the digit before them in two
// halves, so that a sum past 16 bits stops at 65,535. Any digit from 7 on gives that.
#define FIFTH_DIGITS(at, done) \
	VPCMPGTW  BELOW_ZERO, Y5, Y5; \
	VPMOVMSKB Y5, AX; \
	TESTL     AX, AX; \
	JZ        done; \
	VPADDB    (at-5)(SI), BIASES, Y2; \
	VPBLENDVB Y0, Y4, Y2, Y2; \
	VPMAXSB   ZEROS, Y2, Y2; \
	VPSUBB    ZEROS, Y2, Y2; \
	VPSRLW    $8, Y5, Y5; \
	VPAND     Y5, Y2, Y2; \
	VPMINUW   SEVENS, Y2, Y2; \
	VPMULLW   HALF_UNIT, Y2, Y2; \
	VPADDUSW  Y2, Y1, Y1; \
	VPADDUSW  Y2, Y1, Y1; \
done:

// GATHER appends those words of Y1 that close a number. The offsets of its two shuffles are at offset at of R8.
#define GATHER(at) \
	MOVWLZX      at(R8), AX; \
	MOVWLZX      (at+2)(R8), BX; \
	VMOVDQU      (R9)(AX*1), X0; \
	VINSERTI128  $1, (R9)(BX*1), Y0, Y0; \
	VPSHUFB      Y0, Y1, Y1; \
	POPCNTL      AX, AX; \
	POPCNTL      BX, BX; \
	VMOVDQU      X1, (DI); \
	LEAQ         (DI)(AX*2), DI; \
	VEXTRACTI128 $1, Y1, (DI); \
	LEAQ         (DI)(BX*2), DI

TEXT ·convertVectors(SB), NOSPLIT, $0-80
	SPLAT(BIAS*0x0101, BIASES)
	SPLAT(ZERO*0x0101, ZEROS)
	SPLAT(ZERO*0x0100-1, BELOW_ZERO)
	SPLAT(0x010A, TEN_AND_ONE)
	SPLAT(100, HUNDREDS)
	SPLAT(1111*ZERO, ALL_ZEROS)
	SPLAT(7, SEVENS)
	SPLAT(5000, HALF_UNIT)
	MOVQ numbers_base+0(FP), DI
	MOVQ text_base+24(FP), SI
	MOVQ shuffles_base+48(FP), R8
	MOVQ shuffles_len+56(FP), CX
	MOVQ table+72(FP), R9

loop:
	VALUES(0)
	FIFTH_DIGITS(0, left)
	GATHER(0)
	VALUES(32)
	FIFTH_DIGITS(32, right)
	GATHER(4)
	ADDQ $64, SI
	ADDQ $8, R8
	DECQ CX
	JNZ  loop
	VZEROUPPER
	RET

// ---- Both in one pass, in AVX-512. vector_amd64.go has a picture.

// The spelling is in Z11 to Z13, and newlines are in Z10, as for CLASSIFY_HALF.
#define DIGIT_ZERO     Z16
#define NINES          Z17
#define TENS           Z18
#define PLACES         Z19
#define TWICE          Z20
#define TEN_THOUSANDS  Z21
#define TWO_BACK       Z22 // in the high byte of each word
#define ONE_DIGIT      Z23 // the mark of a pair, in the low byte of each word
#define LOW_PAIR       Z24
#define BOTH_PAIRS     Z25
#define ONE_AND_100    Z26
#define FOURS          Z27
#define PAIRS          Z8
#define PREVIOUS_PAIRS Z9

// Predicates of VPCMPB.
#define NOT_GREATER 2
#define NOT_LESS    5

// CLASSIFY_WHOLE also sets PAIRS. K2 is the bytes that are allowed at all,
// and K3 those of them that may follow the byte before.
#define CLASSIFY_WHOLE \
	VMOVDQU64 (SI), Z0; \
	VMOVDQU64 -1(SI), Z1; \
	VPSUBB    DIGIT_ZERO, Z0, Z2; \
	VPCMPUB   $NOT_GREATER, NINES, Z2, K1; \
	KMOVQ     K1, AX; \
	VPERMB    TENS, Z1, Z3; \
	VMOVDQA64 PAIRS, PREVIOUS_PAIRS; \
	VPADDB.Z  Z2, Z3, K1, PAIRS; \
	VPCMPEQB  Z0, Z10, K2; \
	KMOVQ     K2, BX; \
	VPSHUFB   Z0, Z13, Z3; \
	VMOVDQU8  Z0, K1, Z3; \
	VPCMPEQB  Z0, Z3, K2; \
	VPSHUFB   Z1, Z12, Z2; \
	VPSUBB    Z2, Z0, Z2; \
	VPSHUFB   Z1, Z11, Z3; \
	VPCMPB    $NOT_LESS, Z3, Z2, K2, K3; \
	KMOVQ     K3, CX; \
	NOTQ      CX

// NUMBERS appends the number that each closer in AX ends. Z4 gets the place of each one's last pair,
// and Z5 its last two pairs. The earlier pair counts only if the last one has two digits.
#define NUMBERS \
	KMOVQ         AX, K1; \
	VPCOMPRESSB.Z PLACES, K1, Z4; \
	VPERMB        Z4, TWICE, Z4; \
	VPSUBB        TWO_BACK, Z4, Z5; \
	VPERMI2B      PAIRS, PREVIOUS_PAIRS, Z5; \
	VPTESTNMW     ONE_DIGIT, Z5, K1; \
	VPBLENDMW     BOTH_PAIRS, LOW_PAIR, K1, Z6; \
	VPANDD        Z6, Z5, Z5; \
	VPMADDUBSW    ONE_AND_100, Z5, Z5; \
	ANDQ          AX, R14; \
	JZ            store; \
	PEXTQ         AX, R14, R14; \
	KMOVD         R14, K1; \
	VPSUBB        FOURS, Z4, Z4; \
	VPERMI2B      PAIRS, PREVIOUS_PAIRS, Z4; \
	VPERMW        TEN_THOUSANDS, Z4, Z4; \
	VPADDUSW      Z4, Z5, K1, Z5; \
store: \
	VMOVDQU64     Z5, (DI); \
	LEAQ          (DI)(DX*2), DI

TEXT ·lex512(SB), NOSPLIT, $8-112
	MOVQ            s+40(FP), AX
	VBROADCASTI32X4 0(AX), Z13
	VBROADCASTI32X4 16(AX), Z12
	VBROADCASTI32X4 32(AX), Z11
	MOVQ            tables+96(FP), AX
	VMOVDQU64       0(AX), TENS
	VMOVDQU64       64(AX), PLACES
	VMOVDQU64       128(AX), TWICE
	VMOVDQU64       192(AX), TEN_THOUSANDS
	SPLAT(0x0A0A, Z10)
	SPLAT(0x3030, DIGIT_ZERO)
	SPLAT(0x0909, NINES)
	SPLAT(0x0200, TWO_BACK)
	SPLAT(0x0080, ONE_DIGIT)
	SPLAT(0x007F, LOW_PAIR)
	SPLAT(0x7F7F, BOTH_PAIRS)
	SPLAT(100*0x0100+1, ONE_AND_100)
	SPLAT(0x0404, FOURS)
	VPXORD          PAIRS, PAIRS, PAIRS
	MOVQ            text_base+0(FP), SI
	MOVQ            text_len+8(FP), AX
	MOVQ            start+24(FP), OFFSET
	MOVQ            number+32(FP), NUMBER
	MOVQ            bounds_base+48(FP), BOUNDS
	MOVQ            numbers_base+72(FP), DI
	SCAN(CLASSIFY_WHOLE, NUMBERS)
	SUBQ            bounds_base+48(FP), BOUNDS
	SHRQ            $3, BOUNDS
	MOVQ            BOUNDS, lines+104(FP)
	RET
