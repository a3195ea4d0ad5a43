package main

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/cluster/internal/storeurl"
)

const manual = "../../../docs/operations.md"

// A stopWriter stops the server once it has said that it listens.
type stopWriter struct {
	strings.Builder
	stop func()
}

func (w *stopWriter) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "listening") {
		w.stop()
	}
	return w.Builder.Write(line)
}

func runWith(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var out strings.Builder
	log := &stopWriter{stop: stop}
	code = run(ctx, append([]string{"--listen=127.0.0.1:0"}, args...), func(string) string { return "" }, &out, log)
	return code, out.String(), log.String()
}

func TestFlagsAreFrozenAndInTheManual(t *testing.T) {
	code, help, stderr := runWith(t, "--help")
	require.Equal(t, 0, code)
	assert.Empty(t, stderr)
	page, err := os.ReadFile(manual)
	require.NoError(t, err)
	var flags []string
	for _, match := range regexp.MustCompile(`(?m)^  --(\S+)`).FindAllStringSubmatch(help, -1) {
		flags = append(flags, match[1])
		assert.Regexp(t, "(?m)^\\| [^|]*`"+match[1]+"`", string(page))
	}
	assert.Equal(t, strings.Fields(`config listen data store only-replica token-file no-auth tls-cert tls-key plain-http generator
		default-generator range-generator mask-key-file lease-window counter-margin range-ttl max-body max-count max-range max-in-flight
		max-connections request-timeout client-timeout drain-delay log-level log-format`), flags)
}

func TestStoresAreInTheHelpAndTheManual(t *testing.T) {
	_, help, _ := runWith(t, "--help")
	page, err := os.ReadFile("../../../docs/stores.md")
	require.NoError(t, err)
	for _, kind := range storeurl.SharedKinds() {
		assert.Contains(t, help, kind.Form)
		assert.Regexp(t, "(?m)^\\| "+kind.Name+"[^|]*\\| `"+kind.Scheme+":", string(page))
	}
}

func TestVersion(t *testing.T) {
	code, stdout, _ := runWith(t, "--version")
	assert.Equal(t, 0, code)
	assert.Equal(t, "idkitd version (devel)\n", stdout)
}

func TestExitCodes(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))

	for _, c := range []struct {
		args   []string
		code   int
		stderr string
	}{
		{nil, 0, "msg=stopped"},
		{[]string{"--init"}, 0, "nothing to create"},
		{[]string{"--log-format=json"}, 0, `"msg":"leased a node","generator":"snowflake","node":`},
		{[]string{"--listen", taken.Addr().String()}, 1, "listen tcp"},
		{[]string{"--data", file}, 1, "generator snowflake: "},
		{[]string{"--port=1"}, 2, `flag provided but not defined: "--port"`},
		{[]string{"serve"}, 2, `unexpected argument "serve"`},
		{[]string{"--data"}, 2, "needs an argument"},
		{[]string{"--config", file + "\x1b[2J"}, 2, `\x1b[2J`},
		{[]string{"--token-file", file}, 2, "no token"},
		{[]string{"--mask-key-file", file}, 2, "no key"},
		{[]string{"--tls-cert", file, "--tls-key", file}, 2, "PEM"},
		{[]string{"--store", "sqlite:" + file}, 2, "unknown store"},
	} {
		code, stdout, stderr := runWith(t, c.args...)
		assert.Equal(t, c.code, code, c.args)
		assert.Contains(t, stderr, c.stderr)
		assert.Empty(t, stdout)
	}
}

// No cluster runs the StatefulSet, so this at least checks what it tells idkitd.
func TestStatefulSetHasValidSettings(t *testing.T) {
	text, err := os.ReadFile("../../deploy/statefulset.yaml")
	require.NoError(t, err)
	documents := strings.Split(string(text), "\n---\n")
	var set struct {
		Spec struct {
			Template struct {
				Spec struct {
					Grace      float64 `yaml:"terminationGracePeriodSeconds"`
					Containers []struct {
						Args []string
						Env  []struct{ Name string }
					}
				}
			}
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(documents[len(documents)-1]), &set))
	pod := set.Spec.Template.Spec
	env := map[string]string{pod.Containers[0].Env[0].Name: "etcd://etcd:2379"}
	cfg, err := config.Load(pod.Containers[0].Args, func(name string) string { return env[name] })
	require.NoError(t, err)
	assert.Greater(t, pod.Grace, (cfg.DrainDelay + cfg.RequestTimeout + 2*cfg.ClientTimeout).Seconds())
}
