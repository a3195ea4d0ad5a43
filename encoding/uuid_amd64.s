//go:build !purego

#include "textflag.h"
#include "vector_amd64.h"

EVERY_BYTE(nibble<>, 0x0f)
BOTH_LANES(digits<>, "0123456789abcdef")

// The text is written in three pieces: bytes 0-15, 16-19 and 20-35.
BOTH_LANES(headOrder<>, "\x00\x01\x02\x03\x04\x05\x06\x07\x80\x08\x09\x0a\x0b\x80\x0c\x0d")
BOTH_LANES(headHyphens<>, "\x00\x00\x00\x00\x00\x00\x00\x00-\x00\x00\x00\x00-\x00\x00")
BOTH_LANES(middleOrder<>, "\x00\x01\x80\x02\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80")
BOTH_LANES(middleHyphen<>, "\x00\x00-\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00")
BOTH_LANES(tailOrder<>, "\x01\x02\x03\x80\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f")
BOTH_LANES(tailHyphen<>, "\x00\x00\x00-\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00")

// ENCODE turns the ID in each lane of id into the three pieces of its text.
// It overwrites id.
#define ENCODE(id, digits, head, middle, tail) \
	VPSRLW     $4, id, middle;                    \
	VPAND      nibble<>(SB), middle, middle;      \
	VPAND      nibble<>(SB), id, id;              \
	VPSHUFB    middle, digits, middle;            \
	VPSHUFB    id, digits, id;                    \
	VPUNPCKLBW id, middle, head;                  \
	VPUNPCKHBW id, middle, tail;                  \
	VPALIGNR   $14, head, tail, middle;           \
	VPSHUFB    headOrder<>(SB), head, head;       \
	VPSHUFB    middleOrder<>(SB), middle, middle; \
	VPSHUFB    tailOrder<>(SB), tail, tail;       \
	VPOR       headHyphens<>(SB), head, head;     \
	VPOR       middleHyphen<>(SB), middle, middle; \
	VPOR       tailHyphen<>(SB), tail, tail

// STORE writes the text in the low lanes. The tail covers the middle's padding.
#define STORE \
	VMOVDQU X2, (DI);   \
	VMOVDQU X3, 16(DI); \
	VMOVDQU X4, 20(DI)

// func encodeUUID(dst []byte, id *[16]byte)
TEXT ·encodeUUID(SB), NOSPLIT, $0-32
	CMPB    ·useAVX2(SB), $0
	JEQ     generic
	MOVQ    dst_base+0(FP), DI
	ADDQ    dst_len+8(FP), DI
	SUBQ    $36, DI
	MOVQ    id+24(FP), SI
	VMOVDQU (SI), X0
	VMOVDQU digits<>(SB), X1
	ENCODE(X0, X1, X2, X3, X4)
	STORE
	RET

generic:
	JMP ·encodeUUIDGeneric(SB)

// func encodeUUIDs(text []byte, ids [][16]byte, stride int, sep uint64)
TEXT ·encodeUUIDs(SB), NOSPLIT, $0-64
	CMPB    ·useAVX2(SB), $0
	JEQ     generic
	MOVQ    text_base+0(FP), DI
	MOVQ    ids_base+24(FP), SI
	MOVQ    ids_len+32(FP), CX
	MOVQ    stride+48(FP), DX
	MOVQ    sep+56(FP), AX
	VMOVDQU digits<>(SB), Y1
	SUBQ    $2, CX
	JLT     odd

pair:
	VMOVDQU      (SI), Y0
	ENCODE(Y0, Y1, Y2, Y3, Y4)
	STORE
	MOVQ         AX, 36(DI)
	ADDQ         DX, DI
	VEXTRACTI128 $1, Y2, (DI)
	VEXTRACTI128 $1, Y3, 16(DI)
	VEXTRACTI128 $1, Y4, 20(DI)
	MOVQ         AX, 36(DI)
	ADDQ         DX, DI
	ADDQ         $32, SI
	SUBQ         $2, CX
	JGE          pair

odd:
	TESTQ   $1, CX
	JEQ     done
	VMOVDQU (SI), X0
	ENCODE(X0, X1, X2, X3, X4)
	STORE
	MOVQ    AX, 36(DI)

done:
	VZEROUPPER
	RET

generic:
	JMP ·encodeUUIDsGeneric(SB)

// The 32 digits are gathered from two loads, of bytes 0-31 and of bytes 4-35.
LANES(fromFirst<>, "\x00\x01\x02\x03\x04\x05\x06\x07\x09\x0a\x0b\x0c\x0e\x0f\x80\x80", "\x03\x04\x05\x06\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x80\x80\x80\x80")
LANES(fromSecond<>, "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x0c\x0d", "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x0c\x0d\x0e\x0f")
EVERY_BYTE(hyphen<>, 0x2d)
EVERY_BYTE(nineToTop<>, 0xff-0x39)
EVERY_BYTE(six<>, 6)
EVERY_BYTE(ten<>, 10)
EVERY_BYTE(sixteen<>, 16)
EVERY_BYTE(lowerCase<>, 0x20)
EVERY_BYTE(letterA<>, 0x61)
EVERY_BYTE(sixteenToSign<>, 0x70)
REPEAT(weights<>, 0x0110011001100110)

#define HYPHENS (1<<8 | 1<<13 | 1<<18 | 1<<23)

// func parseUUID(dst *[16]byte, s string) error
TEXT ·parseUUID(SB), NOSPLIT, $0-40
	CMPB ·useAVX2(SB), $0
	JEQ  generic
	CMPQ s_len+16(FP), $36
	JNE  generic
	MOVQ s_base+8(FP), SI

	VMOVDQU   (SI), Y0
	VMOVDQU   4(SI), Y1
	VPCMPEQB  hyphen<>(SB), Y0, Y2
	VPMOVMSKB Y2, AX
	VPSHUFB   fromFirst<>(SB), Y0, Y0
	VPSHUFB   fromSecond<>(SB), Y1, Y1
	VPOR      Y1, Y0, Y0

	// Read each byte as 0-9 and as a-f. A wrong reading comes out above 15,
	// so the smaller is the digit's value.
	VPADDB   nineToTop<>(SB), Y0, Y1
	VPSUBUSB six<>(SB), Y1, Y1
	VPADDB   sixteen<>(SB), Y1, Y1
	VPOR     lowerCase<>(SB), Y0, Y0
	VPSUBB   letterA<>(SB), Y0, Y0
	VPADDUSB ten<>(SB), Y0, Y0
	VPMINUB  Y1, Y0, Y0

	VPADDUSB  sixteenToSign<>(SB), Y0, Y1
	VPMOVMSKB Y1, BX

	VPMADDUBSW   weights<>(SB), Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKUSWB    X1, X0, X0
	VZEROUPPER

	XORL    $HYPHENS, AX
	ORL     BX, AX
	JNE     generic
	MOVQ    dst+0(FP), DI
	VMOVDQU X0, (DI)
	MOVQ    $0, ret_itable+24(FP)
	MOVQ    $0, ret_data+32(FP)
	RET

generic:
	JMP ·parseUUIDGeneric(SB)
