//go:build !purego

#include "textflag.h"
#include "vector_amd64.h"

// By the high nibble of a byte: the first digit of that ASCII row, how many
// digits follow it, and its value. A row without digits starts outside itself.
BOTH_LANES(rowStart<>, "\x30\x30\x30\x30\x41\x50\x61\x70\x30\x30\x30\x30\x30\x30\x30\x30")
BOTH_LANES(rowSpan<>, "\x00\x00\x00\x09\x0e\x0a\x0e\x0a\x00\x00\x00\x00\x00\x00\x00\x00")
BOTH_LANES(rowValue<>, "\x00\x00\x00\x00\x0a\x19\x24\x33\x00\x00\x00\x00\x00\x00\x00\x00")
EVERY_BYTE(nibble<>, 0x0f)

// The low lane is loaded with characters 0-15 and the high lane with 11-26.
// Five zeros before digits 0-10 make four limbs of eight digits.
LANES(padLeft<>, "\x80\x80\x80\x80\x80\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a", "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f")
REPEAT(digitWeights<>, 0x013e013e013e013e)
REPEAT(pairWeights<>, 0x00010f0400010f04)
REPEAT(quadWeight<>, (62*62*62*62))
BOTH_LANES(reverse<>, "\x0f\x0e\x0d\x0c\x0b\x0a\x09\x08\x07\x06\x05\x04\x03\x02\x01\x00")

// MUL_ADD sets DX:word to word*CX + carry.
#define MUL_ADD(word, carry) \
	MOVQ word, AX;  \
	MULQ CX;        \
	ADDQ carry, AX; \
	ADCQ $0, DX;    \
	MOVQ AX, word

// func parseBase62(dst *[20]byte, s string) error
TEXT ·parseBase62(SB), NOSPLIT, $0-40
	CMPB ·useAVX2(SB), $0
	JEQ  generic
	CMPQ s_len+16(FP), $27
	JNE  generic
	MOVQ s_base+8(FP), SI

	VMOVDQU     (SI), X0
	VINSERTI128 $1, 11(SI), Y0, Y0
	VPSRLW      $4, Y0, Y1
	VPAND       nibble<>(SB), Y1, Y1
	VMOVDQU     rowStart<>(SB), Y2
	VMOVDQU     rowSpan<>(SB), Y3
	VMOVDQU     rowValue<>(SB), Y4
	VPSHUFB     Y1, Y2, Y2
	VPSHUFB     Y1, Y3, Y3
	VPSHUFB     Y1, Y4, Y4
	VPSUBB      Y2, Y0, Y0
	VPSUBUSB    Y3, Y0, Y3 // not zero where a byte is no digit
	VPADDB      Y4, Y0, Y0

	VPSHUFB      padLeft<>(SB), Y0, Y0
	VPMADDUBSW   digitWeights<>(SB), Y0, Y0
	VPMADDWD     pairWeights<>(SB), Y0, Y0
	VPSRLQ       $32, Y0, Y1
	VPMULUDQ     quadWeight<>(SB), Y0, Y0
	VPADDQ       Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPTEST       Y3, Y3
	VZEROUPPER
	JNE          generic

	// Horner's rule, into DX:R9:R8. Eleven digits need two words, 19 as well.
	MOVQ    $(62*62*62*62*62*62*62*62), CX
	VMOVQ   X0, R8
	VPEXTRQ $1, X0, BX
	MUL_ADD(R8, BX)
	MOVQ    DX, R9
	IMULQ   CX, R9
	VMOVQ   X1, BX
	MUL_ADD(R8, BX)
	ADDQ    DX, R9
	VPEXTRQ $1, X1, BX
	MUL_ADD(R8, BX)
	MOVQ    DX, BX
	MUL_ADD(R9, BX)

	MOVQ DX, AX
	SHRQ $32, AX
	JNE  generic

	MOVQ    dst+0(FP), DI
	BSWAPL  DX
	MOVL    DX, (DI)
	VMOVQ   R8, X0
	VPINSRQ $1, R9, X0, X0
	VPSHUFB reverse<>(SB), X0, X0
	VMOVDQU X0, 4(DI)
	MOVQ    $0, ret_itable+24(FP)
	MOVQ    $0, ret_data+32(FP)
	RET

generic:
	JMP ·parseBase62Generic(SB)
