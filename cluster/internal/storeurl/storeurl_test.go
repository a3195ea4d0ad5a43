package storeurl

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMySQLForms(t *testing.T) {
	for _, text := range []string{
		"//me:p%40s%2Fs@db:3307/ids?timeout=1s", "me:p@s/s@tcp(db:3307)/ids?timeout=1s", "//me:p@s/s@tcp(db:3307)/ids?timeout=1s",
	} {
		config, err := mysqlConfig(text)
		require.NoError(t, err)
		assert.Equal(t, "me:p@s/s@tcp(db:3307)/ids?timeout=1s", config.FormatDSN())
	}
	config, err := mysqlConfig("//me@db/ids")
	require.NoError(t, err)
	assert.Equal(t, "db:3306", config.Addr)
}

func TestCoordinatorPaths(t *testing.T) {
	for text, want := range map[string][2]string{
		"//a:1,[::1]:2":             {"/idkit/nodes", "/idkit/counters"},
		"//a:1,[::1]:2/":            {"/idkit/nodes", "/idkit/counters"},
		"//me:pw@a:1,[::1]:2/shop/": {"/shop/nodes", "/shop/counters"},
		"//a:1,[::1]:2?nodes=/own":  {"/own", "/idkit/counters"},
	} {
		a, err := parseCoordinator(text)
		require.NoError(t, err)
		assert.Equal(t, []string{"a:1", "[::1]:2"}, a.hosts)
		assert.Equal(t, want, [2]string{a.nodePath(), a.counterPath()})
	}
}

func TestErrorsQuoteNoPassword(t *testing.T) {
	for _, url := range []string{
		"s3cret", "nosuch://me:s3cret@127.0.0.1", "sqlite:s3cret", "folder:s3cret", "postgres:me:s3cret@127.0.0.1",
		"postgres://me:s3cret%@127.0.0.1/ids", "postgres://me:12/s3cret@127.0.0.1/ids", "postgres://me:12#s3cret@127.0.0.1/ids",
		"postgres://me:s3cret/ids", "postgres://127.0.0.1/ids?password=s3cret&sslmode=wrong",
		"mysql://me:12?s3cret@127.0.0.1/ids", "mysql:me:s3cret/ids", "mysql:me:s3cret(127.0.0.1)/ids",
		"etcd://me:s3cret", "etcd://me:s3cret@", "etcd://127.0.0.1:1?s3cret", "zookeeper://me:1/s3cret@127.0.0.1:1",
	} {
		_, err := ConnectShared(url)
		require.Error(t, err, url)
		assert.NotContains(t, err.Error(), "s3cret")
		assert.NotErrorIs(t, err, ErrLogin, "it must be refused before any connection")
	}
}

func TestEveryKindIsWhatItsRowSays(t *testing.T) {
	for _, kind := range Kinds() {
		found, ok := KindOf(kind.Form)
		require.True(t, ok, kind.Form)
		assert.Equal(t, kind.Name, found.Name)
		assert.Contains(t, Help(Kinds()), kind.Form)
		if kind.Shared {
			continue // idkitd's tests run these on real servers
		}
		url := kind.Scheme + ":" + filepath.Join(t.TempDir(), "store")
		_, err := ConnectShared(url)
		require.ErrorIs(t, err, errUnknown)
		client, err := Connect(url)
		require.NoError(t, err)
		_, err = client.Counters()
		assert.Equal(t, !kind.Counters, errors.Is(err, ErrNoCounters), kind.Name)
		assert.NoError(t, client.Close())
	}
	for _, url := range []string{"", ":x", "folder:", "postgres"} {
		_, ok := KindOf(url)
		assert.False(t, ok, url)
	}
}
