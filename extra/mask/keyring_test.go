package mask_test

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/mask"
)

const (
	testKey  = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
	otherKey = "c3d1a7e95b2f48608d7e6f5a4b3c2d1e0f9e8d7c6b5a49382716f5e4d3c2b1a0"
	alphabet = "0123456789abcdefghjkmnpqrstvwxyz"
)

// frozen tokens are under testKey. They come from a separate implementation of the
// documented construction on Node.js's crypto module. Users store tokens for ever,
// so no row may change.
var frozen = []struct{ scope, id, token string }{
	{"", "0000000000000000", "m161e52p1j2cg4f054xn5dwrh865zw2b2bq09jbfr"},
	{"", "0000000000000001", "m1aycfg70g2hse0j3cpwf9ydyxnzzt79gmede6ey0"},
	{"user", "0000000000000001", "m1zb56s5am0m64k6z7sr7eh3srkjq7zfyp64yy950"},
	{"order", "0271065ac1020007", "m1fra5g1np2njaqphh3c34trm5mz1kqrswvna6p28"},
	{"user", "017f22e279b07cc398c4dc0c0c07398f", "m1q343qq9ebh9ytx9sa04rebceqmzsm4ay0qpg4gwpang1wmgffjdg"},
	{"", "ffffffffffffffffffffffffffffffff", "m17eav7kt6qv2jy6py549tf77f1rf3emnq5rhc4tphzm878et24n3g"},
	{"é", "621537ee0102030405a1b2c3", "m16dqd6dggyd05qkm2sg20czyakwjh6fc22aaeeqfsft4h8"},
	{"event", "0669f7efb5a1cd34b5f99d1154fb6853345c9735", "m196fy2b34ne853fkt3m6s2q55xyhf13q2jeh5t2207zse1xzcgrn5atc2d4"},
	{"", "00", "m14b36sp8ya5q5rm6380czq8cky6n0"},
}

func unhex(t testing.TB, text string) []byte {
	b, err := hex.DecodeString(text)
	require.NoError(t, err)
	return b
}

func keyring(t testing.TB, keys ...string) *mask.Keyring {
	var raw [][]byte
	for _, key := range keys {
		raw = append(raw, unhex(t, key))
	}
	k, err := mask.NewKeyring(raw...)
	require.NoError(t, err)
	for _, key := range raw {
		clear(key) // the keyring must not depend on them
	}
	return k
}

func masked(t testing.TB, k *mask.Keyring, scope string, id []byte) string {
	token, err := k.Mask(scope, id)
	require.NoError(t, err)
	return token
}

func TestFrozenTokens(t *testing.T) {
	k := keyring(t, testKey)
	for _, row := range frozen {
		assert.Equal(t, row.token, masked(t, k, row.scope, unhex(t, row.id)))
		id, err := k.Unmask(row.scope, row.token)
		require.NoError(t, err)
		assert.Equal(t, row.id, hex.EncodeToString(id))
	}
}

func TestEverySizeComesBack(t *testing.T) {
	k, random := keyring(t, testKey), rand.NewChaCha8([32]byte{})
	for size := 1; size <= 1024; size++ {
		id := make([]byte, size)
		_, _ = random.Read(id)
		back, err := k.Unmask("user", masked(t, k, "user", id))
		require.NoError(t, err)
		require.Equal(t, id, back)
	}
	for _, size := range []int{0, 1025} {
		_, err := k.Mask("user", make([]byte, size))
		require.ErrorContains(t, err, "want 1 to 1024")
	}
}

func TestRefusesEveryAlteration(t *testing.T) {
	k := keyring(t, testKey)
	refuses := func(scope, token string) {
		if id, err := k.Unmask(scope, token); id != nil || !errors.Is(err, encoding.ErrInvalid) {
			t.Fatalf("%q in scope %q gave %x, %v", token, scope, id, err)
		}
	}
	for _, row := range frozen {
		refuses(row.scope+"s", row.token)
		refuses(row.scope, strings.ToUpper(row.token))
		for i := range len(row.token) + 1 {
			for _, c := range alphabet + "AOilou=- \r\n\x00" {
				refuses(row.scope, row.token[:i]+string(c)+row.token[i:])
				if i < len(row.token) && rune(row.token[i]) != c {
					refuses(row.scope, row.token[:i]+string(c)+row.token[i+1:])
				}
			}
			if i < len(row.token) {
				refuses(row.scope, row.token[:i])
			}
		}
	}
}

func TestScopeAndIDDoNotRunTogether(t *testing.T) {
	k := keyring(t, testKey)
	assert.NotEqual(t, masked(t, k, "user", []byte("s1234567"))[:20], masked(t, k, "users", []byte("1234567"))[:20])
}

func TestConsecutiveIDsShareNoPlace(t *testing.T) {
	k := keyring(t, testKey)
	for _, size := range []int{8, 16} {
		id := make([]byte, size)
		seen := map[[2]int]int{}
		var token string
		for n := range uint16(3200) {
			binary.BigEndian.PutUint16(id[size-2:], n)
			token = masked(t, k, "", id)
			for place, c := range token {
				seen[[2]int{place, int(c)}]++
			}
		}
		// All but the version and the last digit, which has spare bits.
		for place := 2; place < len(token)-1; place++ {
			for _, c := range alphabet {
				require.InDelta(t, 100, seen[[2]int{place, int(c)}], 50, "%c in place %d", c, place)
			}
		}
	}
}

func TestRotation(t *testing.T) {
	id := []byte("an order")
	before, during, after := keyring(t, testKey), keyring(t, otherKey, testKey), keyring(t, otherKey)
	old, fresh := masked(t, before, "", id), masked(t, during, "", id)
	assert.NotEqual(t, old, fresh)
	assert.Equal(t, fresh, masked(t, after, "", id), "the first key masks")
	for _, token := range []string{old, fresh} {
		back, err := during.Unmask("", token)
		require.NoError(t, err)
		assert.Equal(t, id, back)
	}
	_, err := after.Unmask("", old)
	require.ErrorContains(t, err, "is of another key or scope")
}

func TestNoKeyIsAnErrorButNotABadToken(t *testing.T) {
	for _, k := range []*mask.Keyring{nil, {}} {
		_, err := k.Mask("", []byte{1})
		require.EqualError(t, err, "mask: no key")
		_, err = k.Unmask("", frozen[0].token)
		require.EqualError(t, err, "mask: no key")
	}
	_, err := mask.NewKeyring()
	require.EqualError(t, err, "mask: no key")
	_, err = mask.NewKeyring(unhex(t, testKey), []byte(testKey))
	require.EqualError(t, err, "mask: key 2 has 64 bytes, want 32")
}

// Nobody without the key can make a token, so the plain decoder is a list.
func FuzzUnmask(f *testing.F) {
	k := keyring(f, otherKey, testKey)
	known := map[[2]string]string{}
	for _, row := range frozen {
		f.Add(row.scope, row.token)
		known[[2]string{row.scope, row.token}] = row.id
	}
	f.Fuzz(func(t *testing.T, scope, token string) {
		id, err := k.Unmask(scope, token)
		require.Equal(t, known[[2]string{scope, token}], hex.EncodeToString(id))
		require.Equal(t, id == nil, errors.Is(err, encoding.ErrInvalid))
	})
}

func BenchmarkKeyring(b *testing.B) {
	k, row := keyring(b, testKey), frozen[4]
	id := unhex(b, row.id)
	b.Run("Mask", func(b *testing.B) {
		for b.Loop() {
			_, _ = k.Mask(row.scope, id)
		}
	})
	b.Run("Unmask", func(b *testing.B) {
		for b.Loop() {
			_, _ = k.Unmask(row.scope, row.token)
		}
	})
}
