package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/counter"
)

func noEnv(string) string { return "" }

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func loadYAML(t *testing.T, text string, args ...string) (*Config, error) {
	t.Helper()
	return Load(append([]string{"--config", writeFile(t, text)}, args...), noEnv)
}

func TestFlagOverVariableOverFile(t *testing.T) {
	env := map[string]string{
		"IDKIT_CONFIG":    writeFile(t, "max-count: 1\nmax-range: 1\nmax-in-flight: 1_000\nno-auth: Yes\ndata: here\ngenerators: {a: ulid, b: ulid, c: ulid}"),
		"IDKIT_MAX_COUNT": "2", "IDKIT_MAX_RANGE": "2\n", "IDKIT_GENERATOR": "a=ksuid B=ksuid", "IDKIT_LISTEN": "",
	}
	c, err := Load([]string{"--max-count=3", "--no-auth=false", "--generator", "a=tsid:nodebits=8,node=3"}, func(name string) string { return env[name] })
	require.NoError(t, err)
	assert.Equal(t, []int64{3, 2, 1000}, []int64{c.MaxCount, c.MaxRange, c.MaxInFlight})
	assert.False(t, c.NoAuth)
	assert.Equal(t, "127.0.0.1:8080", c.Listen)
	assert.Equal(t, filepath.Join(filepath.Dir(env["IDKIT_CONFIG"]), "here"), c.Data)
	for name, spec := range map[string]string{"a": "tsid:nodebits=8", "b": "ksuid", "c": "ulid"} {
		assert.Equal(t, spec, c.Generators[name].Spec.String())
	}
	assert.Equal(t, []any{true, 3}, []any{c.Generators["a"].Fixed, c.Generators["a"].Node})
}

func TestAFlagLeavesAGeneratorPrivate(t *testing.T) {
	c, err := loadYAML(t, "mask-key-file: k\ngenerators: {a: {spec: segment, private: true}}", "--generator", "a=ulid")
	require.NoError(t, err)
	assert.True(t, c.Generators["a"].Private)
}

// Load decides, and nothing is bound.
func TestListeningBeyondLoopback(t *testing.T) {
	for _, addr := range []string{"127.0.0.1:0", "127.8.9.1:80", "[::1]:80", "LOCALHOST:80", "[::ffff:127.0.0.1]:80"} {
		_, err := Load([]string{"--listen", addr}, noEnv)
		assert.NoError(t, err, addr)
	}
	for _, addr := range []string{":80", "0.0.0.0:80", "[::]:80", "192.0.2.1:80", "ids.example:80", "localhost.example:80", "127.1:80"} {
		for flags, missing := range map[string][]string{
			"": {"--only-replica", "--no-auth"}, "--token-file=t": {"--only-replica"}, "--no-auth": {"--only-replica"},
			"--only-replica": {"--no-auth"}, "--store=etcd://e": {"--no-auth"}, "--no-auth --data=d": {"--only-replica"},
			"--only-replica --no-auth": nil, "--store=etcd://e --token-file=t": {"--plain-http"},
			"--store=etcd://e --token-file=t --plain-http": nil, "--store=etcd://e --token-file=t --tls-cert=c --tls-key=k": nil,
		} {
			_, err := Load(append(strings.Fields(flags), "--listen", addr), noEnv)
			require.Equal(t, missing == nil, err == nil, "%s %s: %v", addr, flags, err)
			for _, flag := range missing {
				assert.ErrorContains(t, err, flag)
			}
		}
	}
}

func TestFileErrors(t *testing.T) {
	young := time.Now().AddDate(0, 0, -24).UTC().Format(time.RFC3339)
	for text, want := range map[string]string{
		"\n# c\ntoken_file: x":                                `line 3: unknown key "token_file"; the keys are client-timeout, counter-margin, data,`,
		"generators:\n  a:\n    spec: ulid\n    privat: true": `line 4: generators: a: unknown key "privat"`,
		"generators:\n  a: ulid\n  A: ulid":                   "line 3: generators: a is set twice",
		"max-count: 1\nmax-count: 2":                          "line 2: max-count is set twice",
		"max-count: 100001":                                   "line 1: max-count: \"100001\" is not a whole number from 1 to 100000",
		"max-count: 1,000":                                    "not a whole number",
		"lease-window: 30":                                    "such as 30s",
		"listen: 8080":                                        "not HOST:PORT",
		"token-file:":                                         "line 1: token-file: the value is missing",
		"token-file: ''":                                      "the value is missing",
		"no-auth: maybe":                                      "not true or false",
		"store: [a, b]":                                       "want one value",
		"- a":                                                 "line 1: want lines of the form key: value",
		"data: a\n---\ndata: b":                               "line 3: a second document",
		"data: a\n\tstore: b":                                 "line 2: ",
		"config: other.yaml":                                  "unknown key",
		"data: a\nstore: b":                                   "not both",
		"{plain-http: true, tls-cert: c, tls-key: k}":         "not both",
		"generators: {a: 'ticket:prefix=Order'}":              "a-z",
		"generators: {a: {spec: 'segment:prefix=a', private: true}}": "prefix or private",
		"tls-key: a":                                      "together",
		"no-auth: true\ntoken-file: t":                    "not both",
		"default-generator: a":                            `"a" is not one of discord, `,
		"generators: {a/b: ulid}":                         "cannot name a generator",
		"generators: {none: ulid}":                        "cannot name a generator",
		"generators: {a: nosuch}":                         "and the counters segment and ticket",
		"generators: {a: uuid}":                           "only reads",
		"generators: {a: {private: true}}":                "the spec is missing",
		"generators:\n  a: ulid:counterbits=20":           "line 2: generators: a: ulid: ",
		"generators: {a: baidu}":                          "a: snowflake: ",
		"generators: {a: 'nanoid:length=2000'}":           "at most 1024",
		"generators: {a: 'ticket:step=2'}":                "the settings are first, max, margin, tag",
		"generators: {a: 'segment:first=1,first=2'}":      "set twice",
		"generators: {a: 'segment:first=9,max=8'}":        "above max",
		"generators: {a: 'segment:tag=ticket:b'}":         "the tag",
		"generators: {a: segment, b: 'segment:tag=A'}":    "a and b have the same tag",
		"generators: {a: {spec: ulid, private: true}}":    "set mask-key-file",
		"generators: {a: {spec: ulid, namespace: n}}":     "only for a format with nodes",
		"generators: {a: {spec: tsid, first-node: 1024}}": "do not fit",
		"generators: {a: 'snowflake:tick=1m'}":            "request-timeout",

		"generators: {a: {spec: twitter, namespace: x}, b: {spec: snowflake, namespace: y}}": "have one layout",
		"generators: {a: {spec: twitter, namespace: x}, b: {spec: discord, namespace: x}}":   "cannot share a namespace",

		"range-generator: sonyflake":                                   "range-generator: ",
		"range-generator: discord":                                     "could hold IDs that snowflake also issues",
		"default-generator: ticket":                                    "could hold IDs that ticket also issues",
		"generators: {snowflake: 'snowflake:epoch=" + young + "'}":     "choose an earlier epoch",
		"generators: {segment: 'segment:max=9000000000000000000'}":     "give the counter a lower max",
		"generators: {snowflake: 'snowflake:layout=time41+sequence9'}": "give the counter a lower max",
	} {
		_, err := loadYAML(t, text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestFilesThatAreFine(t *testing.T) {
	old := time.Now().AddDate(0, 0, -25).UTC().Format(time.RFC3339)
	for _, text := range []string{
		"{}", "# nothing", "---\ngenerators:\n---\n", "\ufeffdata: a\r\nmax-count: '5'\r\n", "generators: {a: &same ulid, b: *same}",
		"generators: {a: 'snowflake:overflow=borrow,node=5'}", "generators: {a: segment, b: 'ticket: Tag=a, first=5'}",
		"default-generator: Segment", "range-generator: twitter", "default-generator: ticket\nrange-generator: none",
		"generators: {snowflake: 'snowflake:epoch=" + old + "'}",
	} {
		_, err := loadYAML(t, text)
		assert.NoError(t, err, text)
	}
}

func TestFileWithNoSettings(t *testing.T) {
	for _, blank := range []string{"", "\n", " \r\n\t", "\ufeff", "\xff\xfe\r\x00\n\x00"} {
		_, err := loadYAML(t, blank)
		require.ErrorContains(t, err, "the file is empty", "%q", blank)
		c, err := loadYAML(t, blank, "--generator=snowflake=snowflake:epoch=2020-01-01")
		require.NoError(t, err, "nothing is missing if the generators come from flags")
		assert.Len(t, c.Warnings, 1)
	}
	for text, warnings := range map[string]int{"# nothing": 1, "---": 1, "{}": 0, "max-count: 5": 0} {
		c, err := loadYAML(t, text)
		require.NoError(t, err)
		assert.Len(t, c.Warnings, warnings, text)
	}
	_, err := Load([]string{"--config", os.DevNull}, noEnv)
	assert.NoError(t, err)
}

func TestCounterMargin(t *testing.T) {
	c, err := loadYAML(t, "counter-margin: 5_000\ngenerators: {a: 'ticket:margin=Refuse', b: 'segment:margin=off', c: 'segment:margin=auto'}")
	require.NoError(t, err)
	for name, want := range map[string]Margin{
		"segment": {Size: 5000}, "a": {Policy: counter.RefuseOnLoss}, "b": {Policy: counter.IgnoreLoss}, "c": {},
	} {
		assert.Equal(t, want, c.MarginOf(c.Generators[name].Counter), name)
	}
	for _, text := range []string{"counter-margin: 0", "counter-margin: -1", "generators: {a: 'segment:margin=jump'}"} {
		_, err := loadYAML(t, text)
		assert.ErrorContains(t, err, "not auto, refuse, off or a whole number", text)
	}
}

func TestStoreOfNodesOnly(t *testing.T) {
	for _, kind := range storeurl.Kinds() {
		store := "--store=" + kind.Form
		c, err := Load([]string{store}, noEnv)
		require.NoError(t, err)
		assert.Equal(t, kind.Counters, c.NoCounters() == nil)
		assert.Equal(t, kind.Counters, c.Generators["segment"] != nil)
		assert.Equal(t, kind.Counters, c.RangeGenerator != None)
		for _, flag := range []string{"--generator=a=ticket", "--range-generator=segment", "--default-generator=Segment"} {
			if _, err := Load([]string{store, flag}, noEnv); kind.Counters {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, kind.Name+", which holds nodes only")
			}
		}
	}
}

func TestErrorsNeverQuoteAMisplacedStore(t *testing.T) {
	const url = "postgres://me:s3cret@db/ids"
	for _, args := range [][]string{
		{url}, {"--stor=" + url}, {"--store:" + url}, {"---store=" + url}, {"--listen", url}, {"--no-auth=" + url}, {"--generator", url},
		{"--config", writeFile(t, "store:"+url)}, {"--config", writeFile(t, "store="+url+": x")}, {"--config", writeFile(t, `store: "`+url)},
		{"--config", writeFile(t, "generators:\n  a: ulid\n  store: "+url)}, {"--config", writeFile(t, "generators:\n  store: mysql:me:s3cret@tcp(db)/ids")},
	} {
		_, err := Load(args, noEnv)
		require.Error(t, err, args)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestSample(t *testing.T) {
	sample, err := os.ReadFile("../../../../deploy/idkitd.yaml")
	require.NoError(t, err)
	c, err := loadYAML(t, string(sample))
	require.NoError(t, err)
	info := c.Generators[c.DefaultGenerator].Spec.Info()
	assert.Equal(t, 69, info.End.Year()-info.Epoch.Year())
	assert.True(t, info.Epoch.After(idkit.MustParseSpec("twitter").Info().Epoch))

	uncommented := strings.NewReplacer("# store", "store", "# t", "t", "# mask", "mask", "# links", "links", "#   ", "  ").Replace(string(sample))
	c, err = loadYAML(t, uncommented)
	require.NoError(t, err)
	assert.True(t, c.Generators["links"].Private)
}

func TestTokenFile(t *testing.T) {
	const a, b = "0123456789abcdef", "Zm9vYmFy+/-_.~Zm9v=="
	utf16 := "\xff\xfe" + strings.Join(strings.Split(a+"\r\n"+b, ""), "\x00") + "\x00"
	for _, text := range []string{a + "\n" + b, "# ours\r" + a + "\r" + b, "\ufeff# ours\r\n\r\n " + a + "\t# old\r\n" + b + "\r\n", utf16} {
		secrets, err := (&Config{TokenFile: writeFile(t, text)}).ReadSecrets()
		require.NoError(t, err)
		assert.Equal(t, []bool{true, true, false, false}, []bool{secrets.Tokens.Has(a), secrets.Tokens.Has(b), secrets.Tokens.Has(""), secrets.Tokens.Has(a + "0")})
	}
	for text, want := range map[string]string{
		"": "no token", "# " + a: "no token", "\n012345": "line 2: a token needs", `"` + a + `"`: "line 1: want one token",
		a + "," + a: "one token a line", "TOKEN=" + a: "one token a line", a + "#more": "one token a line",
	} {
		_, err := (&Config{TokenFile: writeFile(t, text)}).ReadSecrets()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "012345")
	}
	for _, c := range []Config{{TokenFile: a}, {TLSCert: a, TLSKey: a}} {
		_, err := c.ReadSecrets()
		require.ErrorIs(t, err, os.ErrNotExist)
		assert.NotContains(t, err.Error(), a, "it may be the secret itself")
	}
}

func FuzzFile(f *testing.F) {
	sample, err := os.ReadFile("../../../../deploy/idkitd.yaml")
	require.NoError(f, err)
	f.Add(sample)
	f.Add([]byte("mask-key-file: k\ngenerators: &g {a: {spec: 'tsid:node=1', private: yes, namespace: n, first-node: 1}, b: *g}"))
	f.Add([]byte("listen: ':1'\nno-auth: on\nonly-replica: 1\nrange-generator: a\ngenerators: {a: 'snowflake:layout=time41+x10+sequence12,x=1'}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c := defaults()
		if c.readYAML(data, ".") != nil || c.finish(time.Now()) != nil {
			return
		}
		require.True(t, c.IsLoopback() || (c.Store != "" || c.OnlyReplica) && (c.TokenFile != "" || c.NoAuth))
		pools := map[string]Pool{}
		for name, g := range c.Generators {
			require.Regexp(t, namePattern, name)
			require.NoError(t, g.check())
			require.False(t, g.Private && (g.IsNumeric() || g.HasRanges()))
			if pool, ok := pools[g.Layout()]; ok {
				require.Equal(t, pool, g.Pool)
			}
			pools[g.Layout()] = g.Pool
		}
	})
}
