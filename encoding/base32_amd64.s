//go:build !purego

#include "textflag.h"
#include "vector_amd64.h"

// Both ways, the low lane holds characters 0-15 and the high lane 10-25.

// Each 16-bit word takes the two bytes that hold a pair of digits, and a
// multiplication shifts those ten bits to the top of the word.
LANES(pairBytes<>, "\x00\x80\x02\x01\x03\x02\x04\x03\x05\x04\x07\x06\x08\x07\x09\x08", "\x07\x06\x08\x07\x09\x08\x0a\x09\x0c\x0b\x0d\x0c\x0e\x0d\x0f\x0e")
LANES(pairShifts<>, "\x40\x00\x01\x00\x04\x00\x10\x00\x40\x00\x01\x00\x04\x00\x10\x00", "\x01\x00\x04\x00\x10\x00\x40\x00\x01\x00\x04\x00\x10\x00\x40\x00")
REPEAT(secondDigit<>, 0x1f001f001f001f00)
EVERY_BYTE(sixteen<>, 16)
BOTH_LANES(lowDigits<>, "0123456789ABCDEF")
BOTH_LANES(highDigits<>, "GHJKMNPQRSTVWXYZ")

// LOAD_DIGITS prepares Y2 and Y3 for ENCODE. A shuffle looks up only 16 values,
// so digits from 16 up are found as a difference from those below.
#define LOAD_DIGITS \
	VMOVDQU lowDigits<>(SB), Y2; \
	VPXOR   highDigits<>(SB), Y2, Y3

// ENCODE puts the text of the ID at SI into Y0.
#define ENCODE \
	VBROADCASTI128 (SI), Y0;                  \
	VPSHUFB        pairBytes<>(SB), Y0, Y0;   \
	VPMULLW        pairShifts<>(SB), Y0, Y0;  \
	VPSRLW         $11, Y0, Y1;               \
	VPSLLW         $2, Y0, Y0;                \
	VPAND          secondDigit<>(SB), Y0, Y0; \
	VPOR           Y1, Y0, Y0;                \
	VPSUBB         sixteen<>(SB), Y0, Y1;     \
	VPSHUFB        Y0, Y2, Y0;                \
	VPSHUFB        Y1, Y3, Y1;                \
	VPXOR          Y1, Y0, Y0

#define STORE \
	VMOVDQU      X0, (DI); \
	VEXTRACTI128 $1, Y0, 10(DI)

// func encodeBase32(dst []byte, id *[16]byte)
TEXT ·encodeBase32(SB), NOSPLIT, $0-32
	CMPB ·useAVX2(SB), $0
	JEQ  generic
	MOVQ dst_base+0(FP), DI
	ADDQ dst_len+8(FP), DI
	SUBQ $26, DI
	MOVQ id+24(FP), SI
	LOAD_DIGITS
	ENCODE
	STORE
	VZEROUPPER
	RET

generic:
	JMP ·encodeBase32Generic(SB)

// func encodeBase32s(text []byte, ids [][16]byte, stride int, sep uint64)
TEXT ·encodeBase32s(SB), NOSPLIT, $0-64
	CMPB  ·useAVX2(SB), $0
	JEQ   generic
	MOVQ  text_base+0(FP), DI
	MOVQ  ids_base+24(FP), SI
	MOVQ  ids_len+32(FP), CX
	MOVQ  stride+48(FP), DX
	MOVQ  sep+56(FP), AX
	TESTQ CX, CX
	JEQ   done
	LOAD_DIGITS

next:
	ENCODE
	STORE
	MOVQ AX, 26(DI)
	ADDQ DX, DI
	ADDQ $16, SI
	DECQ CX
	JNE  next
	VZEROUPPER

done:
	RET

generic:
	JMP ·encodeBase32sGeneric(SB)

// The values of the ASCII rows 0x60 and 0x70. The top bit marks a digit.
BOTH_LANES(row6<>, "\x00\x8a\x8b\x8c\x8d\x8e\x8f\x90\x91\x00\x92\x93\x00\x94\x95\x00")
BOTH_LANES(row7<>, "\x96\x97\x98\x99\x9a\x00\x9b\x9c\x9d\x9e\x9f\x00\x00\x00\x00\x00")
EVERY_BYTE(lowerCase<>, 0x20)
EVERY_BYTE(row6Start<>, 0x60)
EVERY_BYTE(signBit<>, 0x80)
EVERY_BYTE(nineToTop<>, 0x7f-0x39)
EVERY_BYTE(topToNine<>, 0x7f-9)

// Six zeros before digits 0-9 make four groups of eight digits, or five bytes.
LANES(padLeft<>, "\x80\x80\x80\x80\x80\x80\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09", "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f")
REPEAT(digitWeights<>, 0x0120012001200120)
REPEAT(pairWeights<>, 0x0001040000010400)
LANES(bigEndian<>, "\x00\x0c\x0b\x0a\x09\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80", "\x80\x80\x80\x80\x80\x80\x04\x03\x02\x01\x00\x0c\x0b\x0a\x09\x08")

// LOAD_TEXT loads Y0, unless the text's length or first digit rules it out.
#define LOAD_TEXT(pointer, length) \
	CMPB        ·useAVX2(SB), $0; \
	JEQ         generic;          \
	CMPQ        length, $26;      \
	JNE         generic;          \
	MOVQ        pointer, SI;      \
	CMPB        (SI), $0x37;      \
	JHI         generic;          \
	VMOVDQU     (SI), X0;         \
	VINSERTI128 $1, 10(SI), Y0, Y0

// VALUES reads each byte of Y0 as 0-9, and the same byte of letters as a
// lower-case letter. A wrong reading comes out negative, so the greater is the
// digit's value, and is negative if there is no digit.
#define VALUES(letters) \
	VPSUBSB row6Start<>(SB), letters, Y1; \
	VPSUBSB sixteen<>(SB), Y1, Y2;        \
	VMOVDQU row6<>(SB), Y3;               \
	VPXOR   row7<>(SB), Y3, Y4;           \
	VPSHUFB Y1, Y3, Y1;                   \
	VPSHUFB Y2, Y4, Y2;                   \
	VPXOR   signBit<>(SB), Y1, Y1;        \
	VPXOR   Y2, Y1, Y1;                   \
	VPADDB  nineToTop<>(SB), Y0, Y0;      \
	VPSUBSB topToNine<>(SB), Y0, Y0;      \
	VPMAXSB Y1, Y0, Y0

// PACK joins the values in Y0 into the ID in X0, unless one is negative.
#define PACK \
	VPMOVMSKB    Y0, AX;                     \
	VPSHUFB      padLeft<>(SB), Y0, Y0;      \
	VPMADDUBSW   digitWeights<>(SB), Y0, Y0; \
	VPMADDWD     pairWeights<>(SB), Y0, Y0;  \
	VPSRLQ       $32, Y0, Y1;                \
	VPSLLQ       $20, Y0, Y0;                \
	VPOR         Y1, Y0, Y0;                 \
	VPSHUFB      bigEndian<>(SB), Y0, Y0;    \
	VEXTRACTI128 $1, Y0, X1;                 \
	VPOR         X1, X0, X0;                 \
	VZEROUPPER;                              \
	TESTL        AX, AX;                     \
	JNE          generic

// func parseBase32(dst *[16]byte, s string) error
TEXT ·parseBase32(SB), NOSPLIT, $0-40
	LOAD_TEXT(s_base+8(FP), s_len+16(FP))
	VPOR    lowerCase<>(SB), Y0, Y1
	VALUES(Y1)
	PACK
	MOVQ    dst+0(FP), DI
	VMOVDQU X0, (DI)
	MOVQ    $0, ret_itable+24(FP)
	MOVQ    $0, ret_data+32(FP)
	RET

generic:
	JMP ·parseBase32Generic(SB)

// func parseBase32Lower(dst *[16]byte, s string) error
TEXT ·parseBase32Lower(SB), NOSPLIT, $0-40
	LOAD_TEXT(s_base+8(FP), s_len+16(FP))
	VALUES(Y0)
	PACK
	MOVQ    dst+0(FP), DI
	VMOVDQU X0, (DI)
	MOVQ    $0, ret_itable+24(FP)
	MOVQ    $0, ret_data+32(FP)
	RET

generic:
	JMP ·parseBase32LowerGeneric(SB)
