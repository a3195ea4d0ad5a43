//go:build !purego

package encoding

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// eachPath calls test with the kernels, if the processor has AVX2, and without.
func eachPath(test func()) {
	if useAVX2 {
		test()
		useAVX2 = false
		defer func() { useAVX2 = true }()
	}
	test()
}

// A kernel that refused a valid ID would go unseen, because the plain code
// would then read it. So take the plain code's tables away.
func TestKernelsReadValidTextThemselves(t *testing.T) {
	if !useAVX2 {
		t.Skip("the processor has no AVX2")
	}
	for _, values := range []*digitValues{&hexValues, &base32Values, &base32LowerValues, &base62Values} {
		saved := *values
		t.Cleanup(func() { *values = saved })
		*values = valuesOf()
	}
	for _, c := range []codec{uuidCodec, base32Codec, base32LowerCodec, base62Codec} {
		for _, value := range samples(c.size) {
			text := c.slowFormat(value)
			c.checkParse(t, text)
			if c.name == "uuid" || c.name == "base32" {
				c.checkParse(t, strings.ToUpper(text))
				c.checkParse(t, strings.ToLower(text))
			}
		}
	}
	require.Error(t, ParseUUID(new([16]byte), strings.Repeat("0", 32)), "the plain code should be disabled")
}
