package server

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/testcert"
	"github.com/idkit/idkit/remote"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// listen runs f on a port of loopback. stop starts the drain, and wait waits for its end.
func (f *fixture) listen() (addr string, stop, wait func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(f.t, err)
	ctx, stop := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(f.t, f.runOn(ctx, listener)) })
	f.t.Cleanup(running.Wait)
	return listener.Addr().String(), stop, running.Wait
}

// halfSend sends a request up to its body, which is to be 2 bytes.
func halfSend(t *testing.T, addr, extraHeaders string) (net.Conn, *bufio.Reader) {
	conn, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: 2\r\n%s", generatePath, addr, extraHeaders)
	require.NoError(t, err)
	return conn, bufio.NewReader(conn)
}

func readStatus(t *testing.T, in *bufio.Reader) int {
	response, err := http.ReadResponse(in, nil)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestMaxConnectionsClosesTheIdlest(t *testing.T) {
	addr, _, _ := prepare(t, "max-connections: 1", nil).listen()
	_, first := halfSend(t, addr, "\r\n{}")
	response, err := http.ReadResponse(first, nil)
	require.NoError(t, err)
	_, err = io.Copy(io.Discard, response.Body)
	require.NoError(t, errors.Join(err, response.Body.Close()))
	_, second := halfSend(t, addr, "\r\n{}")
	assert.Equal(t, http.StatusOK, readStatus(t, second))
	_, err = first.ReadByte()
	assert.ErrorIs(t, err, io.EOF)
}

func TestDrainsBeforeItReleases(t *testing.T) {
	f := prepare(t, "client-timeout: 1m", nil)
	addr, stop, wait := f.listen()
	isHeld := func() bool {
		nodes, err := worker.List(t.Context(), worker.NewFolderStore(f.config.Data+"/nodes"), &worker.Options{Namespace: f.catalog.Get("snowflake").Pool.Namespace})
		require.NoError(t, err)
		return nodes[0].Held
	}
	conn, in := halfSend(t, addr, "Expect: 100-continue\r\n\r\n")
	require.Equal(t, http.StatusContinue, readStatus(t, in))

	stop()
	require.Eventually(t, func() bool {
		another, err := net.Dial("tcp", addr)
		return err != nil || another.Close() != nil
	}, time.Minute, time.Millisecond, "it stops listening")
	w := f.get("/readyz")
	requireProblem(t, w, http.StatusServiceUnavailable, "shutting down")
	assert.Equal(t, "close", w.Header().Get("Connection"))
	assert.True(t, isHeld())

	_, err := io.WriteString(conn, "{}")
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, readStatus(t, in))
	wait()
	assert.False(t, isHeld())
	requireProblem(t, f.post(generatePath, `{"generator":"tsid"}`), http.StatusServiceUnavailable, "shutting down")
}

func TestSlowClientsAreCutOff(t *testing.T) {
	addr, _, _ := prepare(t, "client-timeout: 500ms", nil).listen()
	_, slowBody := halfSend(t, addr, "\r\n{")
	_, slowHeader := halfSend(t, addr, "")
	_, hugeHeader := halfSend(t, addr, "Padding: "+strings.Repeat("x", 2*maxHeaderBytes)+"\r\n\r\n")
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, readStatus(t, hugeHeader))
	assert.Equal(t, http.StatusRequestTimeout, readStatus(t, slowBody))
	_, err := slowHeader.ReadByte()
	assert.ErrorIs(t, err, io.EOF)
}

func TestRemoteOverTLS(t *testing.T) {
	cert := testcert.New(t)
	f := prepare(t, "token-file: tokens", nil, "--tls-cert", cert.CertFile, "--tls-key", cert.KeyFile)
	addr, _, _ := f.listen()
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: cert.Pool}}
	defer transport.CloseIdleConnections()
	next := func(scheme, token string) error {
		g, err := remote.NewGenerator([]string{scheme + addr}, snowflake.Parse, &remote.Options{Token: token, Transport: transport, Timeout: time.Minute})
		require.NoError(t, err)
		defer g.Close()
		_, err = g.Fill(make([]snowflake.ID, 2500))
		return err
	}
	require.NoError(t, next("https://", token))
	assert.ErrorContains(t, next("https://", "wrong"), "status 401")
	assert.ErrorIs(t, next("http://", token), remote.ErrRefused)

	_, err := tls.Dial("tcp", addr, &tls.Config{RootCAs: cert.Pool, NextProtos: []string{"mischief"}})
	require.Error(t, err)
	require.Eventually(t, func() bool { return strings.Count(f.logs.String(), "a connection failed") >= 2 }, time.Minute, time.Millisecond)
	assert.NotContains(t, f.logs.String(), "mischief")
}

func TestReload(t *testing.T) {
	first, second := testcert.New(t), testcert.New(t)
	f := prepare(t, "token-file: tokens", nil, "--tls-cert", first.CertFile, "--tls-key", first.KeyFile)
	addr, _, _ := f.listen()
	status := func(cert testcert.Cert, token string) int {
		request, err := http.NewRequest(http.MethodPost, "https://"+addr+generatePath, nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := (&http.Transport{TLSClientConfig: &tls.Config{RootCAs: cert.Pool}, DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			return 0
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	const newToken = "third-token-0123456789"
	require.NoError(t, os.WriteFile(f.config.TokenFile, []byte(newToken), 0o600))
	require.NoError(t, os.Rename(second.CertFile, first.CertFile))
	f.Reload()
	assert.Contains(t, f.logs.String(), "cannot reload", "the key is still the old one")
	assert.Equal(t, http.StatusOK, status(first, token))

	require.NoError(t, os.Rename(second.KeyFile, first.KeyFile))
	f.Reload()
	assert.Equal(t, []int{200, 401, 0}, []int{status(second, newToken), status(second, token), status(first, newToken)})
}

func TestClientsThatDoNotReadGiveWay(t *testing.T) {
	f := prepare(t, "client-timeout: 1h\nrequest-timeout: 1m\ngenerators: {long: 'nanoid:length=200'}", nil)
	addr, _, _ := f.listen()
	const body = `{"generator":"long","count":100000}` // takes the whole budget, and is more than a socket buffers
	ask := func() io.Reader {
		response, err := http.Post("http://"+addr+generatePath, "", strings.NewReader(body))
		require.NoError(t, err)
		t.Cleanup(func() { response.Body.Close() })
		require.Equal(t, http.StatusOK, response.StatusCode)
		return response.Body
	}
	stalled, alone := ask(), ask()
	_, err := io.Copy(io.Discard, stalled)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)

	time.Sleep(stallLimit * 3 / 2)
	_, err = io.Copy(io.Discard, alone)
	assert.NoError(t, err, "a client may pause while nobody waits")
}

func TestEveryAnswerStatesItsLength(t *testing.T) {
	addr, _, _ := prepare(t, "", nil).listen()
	for _, count := range []int{1, 44, 45, 46, 100, 5000} {
		response, err := http.Post("http://"+addr+generatePath, "", strings.NewReader(fmt.Sprintf(`{"count":%d}`, count)))
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		assert.EqualValues(t, len(body), response.ContentLength, count)
	}
}
