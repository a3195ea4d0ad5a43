package server

import (
	"bytes"
	"net/http"
	"strconv"
	"sync"
)

var (
	plainText = []string{"text/plain; charset=utf-8"}
	yamlType  = []string{"application/yaml"}
	jsonType  = []string{"application/json"}

	smallBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

func getBuffer() *bytes.Buffer { return smallBuffers.Get().(*bytes.Buffer) }

func putBuffer(b *bytes.Buffer) {
	if b.Reset(); b.Cap() <= 2*smallAnswer {
		smallBuffers.Put(b)
	}
}

// respond states the length, so that a client can tell an answer that was cut short.
func respond(w http.ResponseWriter, contentType []string, body []byte) *problem {
	w.Header()["Content-Type"] = contentType
	if len(body) > 1024 { // net/http states that of a shorter one itself, and at less cost.
		w.Header()["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	_, _ = w.Write(body) // fails only if the client has left
	return nil
}
