package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"time"

	"github.com/idkit/idkit/internal/retry"
)

var backoff = retry.Policy{First: 25 * time.Millisecond, Longest: time.Second}

const (
	shortestRest = time.Second
	// A replica rests for this many times as long as it took to fail, so that one
	// that hangs takes up only a small part of the time.
	restFactor = 10
)

// A fleet chooses which replica to ask. One fetch at a time uses it.
type fleet[T any] struct {
	client   *client[T]
	replicas []*replica // the one whose turn it is comes first
	failures int        // rounds in a row in which no replica gave a batch
}

type replica struct {
	url        string
	restsUntil time.Time
}

func newFleet[T any](urls []string, parse func(string) (T, error), opts Options) (*fleet[T], error) {
	if len(urls) == 0 || parse == nil {
		return nil, errors.New("want at least one replica, and a parser")
	}
	f := &fleet[T]{client: newClient(parse, opts)}
	for i, text := range urls {
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
			// The error does not quote the URL, which may hold a password.
			return nil, fmt.Errorf("replica %d is not a URL such as http://HOST:PORT, with no user or query", i+1)
		}
		f.replicas = append(f.replicas, &replica{url: u.JoinPath("v1/ids:generate").String()})
	}
	// Otherwise every short-lived client would ask only the first replica.
	rand.Shuffle(len(f.replicas), func(i, j int) { f.replicas[i], f.replicas[j] = f.replicas[j], f.replicas[i] })
	return f, nil
}

// fetch asks each replica once, until one gives a batch. After a round in which
// none did, it pauses first.
func (f *fleet[T]) fetch(ctx context.Context) (batch[T], error) {
	if f.failures > 0 && !retry.Sleep(ctx, backoff.Pause(f.failures)) {
		return batch[T]{}, ctx.Err()
	}
	var failures []error
	refused := true
	for _, r := range f.inTurn() {
		asked := now()
		ids, err := f.client.generate(ctx, r.url)
		if err == nil {
			f.failures, r.restsUntil = 0, time.Time{}
			f.replicas = append(slices.DeleteFunc(f.replicas, func(other *replica) bool { return other == r }), r)
			return batch[T]{ids, asked}, nil
		}
		r.restsUntil = time.Now().Add(max(shortestRest, restFactor*min(time.Since(asked.monotonic), f.client.opts.ReplicaTimeout)))
		_, isRefusal := errors.AsType[refusal](err)
		refused = refused && isRefusal
		failures = append(failures, fmt.Errorf("%s: %w", r.url, err))
	}
	f.failures++
	if refused {
		return batch[T]{}, fmt.Errorf("%w: %w", ErrRefused, errors.Join(failures...))
	}
	return batch[T]{}, errors.Join(failures...)
}

// inTurn returns the replicas in the order to ask them. Those that are resting after a failure
// come last, ordered by when their rest ends, so one that hung is usually the very last.
func (f *fleet[T]) inTurn() []*replica {
	at, order := time.Now(), slices.Clone(f.replicas)
	slices.SortStableFunc(order, func(a, b *replica) int {
		if at.After(a.restsUntil) && at.After(b.restsUntil) {
			return 0
		}
		return a.restsUntil.Compare(b.restsUntil)
	})
	return order
}
