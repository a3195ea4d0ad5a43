package encoding

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/vectors"
)

const untouched = 0xa5

func filled(n int) []byte { return bytes.Repeat([]byte{untouched}, n) }

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// eachCodec runs test on every codec, with and without the kernels.
func eachCodec(t *testing.T, test func(*testing.T, codec)) {
	for _, c := range codecs {
		t.Run(c.name, func(t *testing.T) { eachPath(func() { test(t, c) }) })
	}
}

// checkParse requires the verdict and the value of the slow decoder.
func (c codec) checkParse(t *testing.T, s string) {
	got := filled(c.size)
	err := c.parse(got, s)
	want, ok := c.slowParse(s)
	wantErr := error(nil)
	if !ok {
		want, wantErr = filled(c.size), ErrInvalid
	}
	if !errors.Is(err, wantErr) || !bytes.Equal(want, got) {
		require.Failf(t, "parsers disagree", "%s %q: got %x and %v, want %x and %v", c.name, s, got, err, want, wantErr)
	}
}

// checkAppend requires the text of the slow encoder, and no write around it.
func (c codec) checkAppend(t *testing.T, value []byte) {
	text := c.slowFormat(value)
	buffer := filled(3 + len(text) + 40)
	want := slices.Concat(filled(3), []byte(text), filled(40))
	got := c.append(buffer[:3], value)
	if len(got) != 3+len(text) || !bytes.Equal(want, buffer) {
		require.Failf(t, "encoders disagree", "%s %x: got %q in %q, want %q", c.name, value, got, buffer, text)
	}
}

func TestRoundTrip(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec) {
		for _, value := range samples(c.size) {
			c.checkAppend(t, value)
			got := filled(c.size)
			require.NoError(t, c.parse(got, c.slowFormat(value)))
			require.Equal(t, value, got)
		}
	})
}

func TestAppendGrows(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec) {
		for _, text := range c.spellings() {
			value, _ := c.slowParse(text)
			want := "id=" + c.slowFormat(value)
			for room := range len(want) {
				dst := append(make([]byte, 0, 3+room), "id="...)
				require.Equal(t, want, string(c.append(dst, value)))
			}
		}
	})
}

// spellings returns valid texts for the tests to damage.
func (c codec) spellings() []string {
	text := c.slowFormat(randomValues(c.size, 1)[0])
	texts := []string{text, c.slowFormat(make([]byte, c.size)), c.slowFormat(bytes.Repeat([]byte{0xff}, c.size))}
	switch c.name {
	case "uuid":
		texts = append(texts, "{"+text+"}", "uRn:UUid:"+text, strings.ReplaceAll(text, "-", ""))
	case "decimal":
		for n := 1; n <= 20; n++ {
			texts = append(texts, "09182736459081726354"[:n])
		}
	}
	return texts
}

func TestEveryByteAtEveryPosition(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec) {
		for _, text := range c.spellings() {
			for i := range len(text) {
				damaged := []byte(text)
				for b := range 256 {
					damaged[i] = byte(b)
					c.checkParse(t, string(damaged))
				}
			}
		}
	})
}

func TestEveryLength(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec) {
		for _, text := range c.spellings() {
			long := strings.Repeat("0", 70) + text + strings.Repeat("0", 70)
			for n := range 70 {
				c.checkParse(t, long[70:70+n])
				c.checkParse(t, long[70+len(text)-n:70+len(text)])
			}
		}
	})
}

func TestVectors(t *testing.T) {
	files := map[string]codec{
		"uuidv7": uuidCodec, "uuidv4": uuidCodec, "ulid": base32Codec, "ksuid": base62Codec,
		"tsid": base32Uint64Codec, "snowflake-twitter": decimalCodec, "snowflake-discord": decimalCodec,
	}
	for file, c := range files {
		rows := vectors.Load[vectors.Row](file)
		require.NotEmpty(t, rows, file)
		eachPath(func() {
			for _, row := range rows {
				got := filled(c.size)
				require.NoError(t, c.parse(got, row.Text))
				require.Equal(t, row.Bytes(), got)
				require.Equal(t, row.Text, string(c.append(nil, got)))
			}
		})
	}
}

func TestErrorsSayWhatWhereAndWhy(t *testing.T) {
	const uuid = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
	tests := []struct {
		codec      codec
		text, want string
	}{
		{uuidCodec, "", `uuid: parse "": length is 0, want 36 (or 32`},
		{uuidCodec, uuid[:35] + "g", `byte 35 ("g") is not a hex digit`},
		{uuidCodec, uuid[:13] + "0" + uuid[14:], `byte 13 ("0") is not "-"`},
		{uuidCodec, "}" + uuid + "{", `byte 0 ("}") is not "{"`},
		{uuidCodec, "{" + uuid[:35] + "\n}", `byte 36 ("\n") is not a hex digit`},
		{uuidCodec, "urn:uuix:" + uuid, `byte 7 ("x") is not "d"`},
		{base32Codec, "01FWHE4YDGFK1SHH6W1G60EEC", "length is 25, want 26"},
		{base32Codec, "01FWHE4YDGFK1SHH6W1G60EECU", `byte 25 ("U") is not a base32 digit`},
		{base32Codec, "81FWHE4YDGFK1SHH6W1G60EECF", "value is too large: byte 0 is above 7"},
		{base32LowerCodec, "01FWHE4YDGFK1SHH6W1G60EECF", `byte 2 ("F") is not a lower-case base32 digit`},
		{base32Uint64Codec, "G000000000000", "value is too large: byte 0 is above F"},
		{base32Uint64Codec, "0u00000000000", `byte 1 ("u") is not a base32 digit`},
		{base62Codec, "ERROR: connection timed out", `byte 5 (":") is not a base62 digit`},
		{base62Codec, "aWgEPTl1tmebfsQzFP4bxwgy80W", "value is too large: the maximum is aWgEPTl1tmebfsQzFP4bxwgy80V"},
		{decimalCodec, "-5", `decimal: parse "-5": byte 0 ("-") is not a decimal digit`},
		{decimalCodec, "18446744073709551616", "value is too large: the maximum is 18446744073709551615"},
		{decimalCodec, strings.Repeat("1", 1000), strings.Repeat("1", 64) + `"...: length is 1000, want 1 to 20`},
	}
	eachPath(func() {
		for _, test := range tests {
			input := []byte(test.text)
			err := test.codec.parse(filled(test.codec.size), view(input))
			clear(input) // callers use their buffers again
			assert.ErrorContains(t, err, test.want)
		}
	})
}

// The calls are direct, so that an argument that escapes shows as an allocation.
func TestNothingAllocatesOrEscapes(t *testing.T) {
	eachPath(func() {
		var err error
		allocations := testing.AllocsPerRun(10, func() {
			var buffer [128]byte
			id, long, ids := [16]byte{1}, [20]byte{1}, [3][16]byte{}
			_, decimalErr := ParseDecimal(view(AppendDecimal(buffer[:0], 1<<62)))
			_, shortErr := ParseDecimal(view(AppendDecimal(buffer[:0], 1234)))
			_, base32Err := ParseBase32Uint64(view(AppendBase32Uint64(buffer[:0], 1<<62)))
			err = errors.Join(decimalErr, shortErr, base32Err,
				ParseUUID(&id, view(AppendUUID(buffer[:0], &id))),
				ParseUUID(&id, view(AppendUUID(append(buffer[:0], "URN:uuid:"...), &id))),
				ParseBase32(&id, view(AppendBase32(buffer[:0], &id))),
				ParseBase32Lower(&id, view(AppendBase32Lower(buffer[:0], &id))),
				ParseBase62(&long, view(AppendBase62(buffer[:0], &long))))
			AppendUUIDs(buffer[:0], ids[:], `","`)
			AppendBase32s(buffer[:0], ids[:], "\n")
		})
		assert.NoError(t, err)
		assert.Zero(t, allocations)
	})
}

// Every half of the input is tried, with both extremes of the other half.
func TestSplitAndJoinDigits(t *testing.T) {
	for half := range uint64(1e4) {
		for _, v := range []uint64{half, half * 1e4, half*1e4 + 9999, 9999e4 + half} {
			var want uint64
			for i, rest := 7, v; i >= 0; i, rest = i-1, rest/10 {
				want |= rest % 10 << (8 * i)
			}
			if splitDigits(v) != want || joinDigits(want) != v {
				require.Failf(t, "wrong digits", "%d: split %016x, joined %d", v, splitDigits(v), joinDigits(want))
			}
		}
	}
}
