package mask_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/extra/mask"
	"github.com/idkit/idkit/uuidv7"
)

const variable = "TEST_MASK_KEYS"

func keyFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "keys")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestReadsKeysAsPeopleWriteThem(t *testing.T) {
	want := masked(t, keyring(t, otherKey), "", []byte{1})
	for _, text := range []string{
		otherKey + "," + testKey,
		otherKey + "\n" + testKey + "\n",
		"# keys\r" + otherKey + " # since March\r" + testKey,
		"\ufeff# keys\r\n\r\n  " + strings.ToUpper(otherKey) + " # since March\r\n\t" + testKey,
	} {
		t.Setenv(variable, text)
		fromEnv, err := mask.KeyringFromEnv(variable)
		require.NoError(t, err)
		fromFile, err := mask.KeyringFromFile(keyFile(t, text))
		require.NoError(t, err)
		for _, k := range []*mask.Keyring{fromEnv, fromFile} {
			assert.Equal(t, want, masked(t, k, "", []byte{1}))
			_, err := k.Unmask(frozen[0].scope, frozen[0].token)
			require.NoError(t, err)
		}
	}
}

func TestErrorsNameTheFaultAndNotTheKey(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "holds no key",
		"# " + otherKey:               "holds no key",
		otherKey[:62]:                 "key 1 is not 64 hex digits",
		otherKey + "00":               "key 1 is not 64 hex digits",
		otherKey + " x" + testKey[1:]: "key 2 is not 64 hex digits",
	} {
		t.Setenv(variable, text)
		_, err := mask.KeyringFromEnv(variable)
		require.EqualError(t, err, `mask: environment variable "TEST_MASK_KEYS": `+want)
	}
	_, err := mask.KeyringFromFile(keyFile(t, strings.Repeat(otherKey+"\n", 1100)))
	require.ErrorContains(t, err, "longer than 65536 bytes")
	_, err = mask.KeyringFromFile(keyFile(t, "\xff\xfe"+strings.Join(strings.Split(otherKey, ""), "\x00")))
	require.ErrorContains(t, err, "in UTF-8")

	// The key itself, passed where something else belongs.
	_, err = mask.KeyringFromEnv(otherKey)
	require.EqualError(t, err, `mask: environment variable "...": not set`)
	_, err = keyring(t, otherKey).Unmask("", otherKey)
	require.EqualError(t, err, `mask: parse "...": a token begins with "m1"`)
	_, err = mask.UUIDv47FromFile(otherKey[:32])
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.NotContains(t, fmt.Sprintf("%v %#v", err, err), otherKey[:8])
}

func TestUUIDv47TakesOneKey(t *testing.T) {
	const key = "efcdab89674523011032547698badcfe"
	u, err := mask.UUIDv47FromFile(keyFile(t, key+"\n"))
	require.NoError(t, err)
	facade, err := u.Mask(uuidv7.MustParse("018f2d9f-9a2a-7def-8c3f-7b1a2c4d5e6f"))
	require.NoError(t, err)
	assert.Equal(t, "2463c780-7fca-4def-8c3f-7b1a2c4d5e6f", facade.String())

	t.Setenv(variable, key+","+key)
	_, err = mask.UUIDv47FromEnv(variable)
	require.ErrorContains(t, err, "holds 2 keys, want one")
	t.Setenv(variable, testKey)
	_, err = mask.UUIDv47FromEnv(variable)
	require.ErrorContains(t, err, "key 1 is not 32 hex digits")
}

// Output that is the same for two keys shows nothing of either, or of a subkey.
func TestKeysNeverShow(t *testing.T) {
	var config struct {
		Keyring mask.Keyring
		UUIDv47 mask.UUIDv47
		// Through an unexported field, fmt ignores a value's methods.
		keyring *mask.Keyring
		uuidv47 *mask.UUIDv47
	}
	config.keyring, config.uuidv47 = &config.Keyring, &config.UUIDv47
	show := func(key string) string {
		u, err := mask.NewUUIDv47(unhex(t, key[:32]))
		require.NoError(t, err)
		config.Keyring, config.UUIDv47 = *keyring(t, key), *u

		var out bytes.Buffer
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
			fmt.Fprintf(&out, strings.Repeat(verb, 3), config, config.keyring, config.uuidv47)
		}
		require.NoError(t, json.NewEncoder(&out).Encode(config))
		record := slog.Record{}
		record.Add("config", config, "keyring", config.keyring, "uuidv47", config.uuidv47)
		require.NoError(t, slog.NewTextHandler(&out, nil).Handle(t.Context(), record))
		require.NoError(t, slog.NewJSONHandler(&out, nil).Handle(t.Context(), record))
		return out.String()
	}
	assert.Equal(t, show(testKey), show(otherKey))
}
