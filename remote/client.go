package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
)

const (
	maxLineLength  = 4096 // above that of any ID, masked or not
	maxProblemSize = 4096
)

// A client asks one replica for one batch.
type client[T any] struct {
	http  http.Client
	opts  Options
	parse func(string) (T, error)
	body  []byte
}

// A refusal is a failure that asking the same replica again does not mend.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func newClient[T any](parse func(string) (T, error), opts Options) *client[T] {
	c := &client[T]{opts: opts, parse: parse}
	c.http.Transport = opts.Transport
	// idkitd never redirects, and the token should go nowhere else.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.body, _ = json.Marshal(struct { // marshalling a number and a string cannot fail
		Count     int    `json:"count"`
		Generator string `json:"generator,omitempty"`
	}{opts.BatchSize, opts.Generator})
	return c
}

func (c *client[T]) generate(ctx context.Context, endpoint string) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, c.opts.ReplicaTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(c.body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "text/plain")
	request.Header["Idempotency-Key"] = nil // not sent; lets net/http retry on a connection that had closed
	if c.opts.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.opts.Token)
	}
	response, err := c.http.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return nil, urlErr.Err // the caller names the replica
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, problem(response)
	}
	if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind != "text/plain" {
		return nil, refusal{fmt.Errorf("the answer is %.40q, not text/plain", kind)}
	}
	var text strings.Builder
	limit := int64(c.opts.BatchSize) * maxLineLength
	text.Grow(int(min(max(response.ContentLength, 0), limit)))
	if _, err := io.Copy(&text, io.LimitReader(response.Body, limit)); err != nil {
		return nil, err
	}
	return c.parseLines(text.String())
}

// parseLines takes all of an answer or nothing, since a number that was cut short
// would pass for another.
func (c *client[T]) parseLines(text string) ([]T, error) {
	if lines := strings.Count(text, "\n"); lines != c.opts.BatchSize || !strings.HasSuffix(text, "\n") {
		return nil, fmt.Errorf("the answer is not %d whole lines", c.opts.BatchSize)
	}
	ids := make([]T, 0, c.opts.BatchSize)
	for line := range strings.Lines(text) {
		id, err := c.parse(line[:len(line)-1])
		if err != nil {
			return nil, refusal{err}
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// problem explains an answer other than 200.
func problem(response *http.Response) error {
	var document struct{ Detail string }
	status := response.StatusCode
	err := fmt.Errorf("status %d", status)
	if json.NewDecoder(io.LimitReader(response.Body, maxProblemSize)).Decode(&document) == nil && document.Detail != "" {
		err = fmt.Errorf("%w: %.300q", err, document.Detail)
	}
	if status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return err
	}
	return refusal{err}
}
