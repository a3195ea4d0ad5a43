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

// func encodeBase32(text *[26]byte, id *[16]byte, caseBit byte)
TEXT ·encodeBase32(SB), NOSPLIT, $0-17
	CMPB         ·useAVX2(SB), $0
	JEQ          generic
	MOVQ         text+0(FP), DI
	MOVQ         id+8(FP), SI
	LEAQ         caseBit+16(FP), AX
	VPBROADCASTB (AX), Y4
	LOAD_DIGITS
	ENCODE
	VPOR         Y4, Y0, Y0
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

// The values of the ASCII rows 0x30, 0x60 and 0x70. The top bit marks a digit.
BOTH_LANES(row3<>, "\x80\x81\x82\x83\x84\x85\x86\x87\x88\x89\x00\x00\x00\x00\x00\x00")
BOTH_LANES(row6<>, "\x00\x8a\x8b\x8c\x8d\x8e\x8f\x90\x91\x00\x92\x93\x00\x94\x95\x00")
BOTH_LANES(row7<>, "\x96\x97\x98\x99\x9a\x00\x9b\x9c\x9d\x9e\x9f\x00\x00\x00\x00\x00")
EVERY_BYTE(x30<>, 0x30)
EVERY_BYTE(x60<>, 0x60)
EVERY_BYTE(x70<>, 0x70)
EVERY_BYTE(valueBits<>, 0x1f)

// LOOK_UP sets out to the row's entry for each byte of in, or to zero for a
// byte of another row, which the saturating add gives a sign bit.
#define LOOK_UP(in, start, row, out) \
	VPXOR    start(SB), in, out;  \
	VPADDUSB x70<>(SB), out, out; \
	VMOVDQU  row(SB), Y5;         \
	VPSHUFB  out, Y5, out

// Six zeros before digits 0-9 make four groups of eight digits, or five bytes.
LANES(padLeft<>, "\x80\x80\x80\x80\x80\x80\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09", "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f")
REPEAT(digitWeights<>, 0x0120012001200120)
REPEAT(pairWeights<>, 0x0001040000010400)
LANES(bigEndian<>, "\x00\x0c\x0b\x0a\x09\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80", "\x80\x80\x80\x80\x80\x80\x04\x03\x02\x01\x00\x0c\x0b\x0a\x09\x08")

// func parseBase32(dst *[16]byte, s string, foldBit byte) error
TEXT ·parseBase32(SB), NOSPLIT, $0-48
	CMPB ·useAVX2(SB), $0
	JEQ  generic
	CMPQ s_len+16(FP), $26
	JNE  generic
	MOVQ s_base+8(FP), SI
	CMPB (SI), $0x37
	JHI  generic

	VMOVDQU      (SI), X0
	VINSERTI128  $1, 10(SI), Y0, Y0
	LEAQ         foldBit+24(FP), AX
	VPBROADCASTB (AX), Y1
	VPOR         Y0, Y1, Y1
	LOOK_UP(Y0, x30<>, row3<>, Y2)
	LOOK_UP(Y1, x60<>, row6<>, Y3)
	LOOK_UP(Y1, x70<>, row7<>, Y4)
	VPOR         Y3, Y2, Y0
	VPOR         Y4, Y0, Y0
	VPMOVMSKB    Y0, AX

	VPAND        valueBits<>(SB), Y0, Y0
	VPSHUFB      padLeft<>(SB), Y0, Y0
	VPMADDUBSW   digitWeights<>(SB), Y0, Y0
	VPMADDWD     pairWeights<>(SB), Y0, Y0
	VPSRLQ       $32, Y0, Y1
	VPSLLQ       $20, Y0, Y0
	VPOR         Y1, Y0, Y0
	VPSHUFB      bigEndian<>(SB), Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPOR         X1, X0, X0
	VZEROUPPER

	INCL    AX
	JNE     generic
	MOVQ    dst+0(FP), DI
	VMOVDQU X0, (DI)
	MOVQ    $0, ret_itable+32(FP)
	MOVQ    $0, ret_data+40(FP)
	RET

generic:
	JMP ·parseBase32Generic(SB)
