// Macros that define 32-byte constants. In a shuffle, \x80 yields a zero.

// LANES takes each 16-byte lane as a string, in memory order.
#define LANES(name, low, high) \
	DATA  name+0(SB)/16, $low;   \
	DATA  name+16(SB)/16, $high; \
	GLOBL name(SB), RODATA|NOPTR, $32

#define BOTH_LANES(name, lane) LANES(name, lane, lane)

// REPEAT takes a 64-bit number.
#define REPEAT(name, word) \
	DATA  name+0(SB)/8, $word;  \
	DATA  name+8(SB)/8, $word;  \
	DATA  name+16(SB)/8, $word; \
	DATA  name+24(SB)/8, $word; \
	GLOBL name(SB), RODATA|NOPTR, $32

#define EVERY_BYTE(name, b) REPEAT(name, ((b)*0x0101010101010101))
