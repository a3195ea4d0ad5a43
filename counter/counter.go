package counter

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/idkit/idkit/internal/retry"
	"github.com/idkit/idkit/monotonic"
)

// These errors come wrapped with the details; test for them with [errors.Is]. A
// closed generator returns [monotonic.ErrClosed].
var (
	// ErrUnknownTag means that the store has no counter of that name, or that the
	// name is not one that a counter can have.
	ErrUnknownTag = errors.New("unknown tag")

	// ErrExhausted means that the IDs asked for would pass the highest allowed.
	ErrExhausted = errors.New("counter is used up")

	// ErrUnavailable means that the store gave no usable answer in time. The
	// generator recovers by itself when the store does.
	ErrUnavailable = errors.New("store is unavailable")

	// ErrLostWrites means that the store may have lost writes, and that the counter
	// may not jump past them. It comes with ErrUnavailable. The generator recovers
	// once an operator has called [Raise] or [RaiseTickets].
	ErrLostWrites = monotonic.ErrLostWrites
)

const (
	defaultTimeout = 3 * time.Second
	maxTagLength   = 128 // the width of Leaf's biz_tag
)

var (
	afterRace    = retry.Policy{First: time.Millisecond, Longest: 16 * time.Millisecond}
	afterFailure = retry.Policy{First: time.Millisecond, Longest: 500 * time.Millisecond}
)

// checkTag refuses what some store would refuse, shorten or take for another tag.
func checkTag(tag string) error {
	if tag == "" || !utf8.ValidString(tag) || utf8.RuneCountInString(tag) > maxTagLength ||
		strings.ContainsFunc(tag, unicode.IsControl) || strings.TrimSpace(tag) != tag {
		return fmt.Errorf("%w: a tag has 1 to %d characters of UTF-8, no control character and no space at either end",
			ErrUnknownTag, maxTagLength)
	}
	return nil
}

// failure adds the package's name and the tag to an error that a caller will see.
func failure(tag string, err error) error {
	return fmt.Errorf("counter: tag %.*q: %w", maxTagLength, tag, err)
}

func closed(tag string) error { return failure(tag, monotonic.ErrClosed) }

// unavailable gives the reason why a call stopped waiting and, if there is one,
// the store's last error.
func unavailable(reason, last error) error {
	if last == nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, reason)
	}
	return fmt.Errorf("%w: %w: %w", ErrUnavailable, reason, last)
}

func timedOut(limit time.Duration) error { return fmt.Errorf("gave up after %v", limit) }

func lostWrites(reason string) error {
	return fmt.Errorf("%w: %s; raise the counter above every ID in use, as with idkit-nodes raise", ErrLostWrites, reason)
}

// errStale means that the store has changed since it was read.
var errStale = errors.New("other clients kept moving the counter")

// untilFresh calls try again, after a short pause, for as long as it returns errStale.
func untilFresh(ctx context.Context, try func() error) error {
	return afterRace.Do(ctx, func(err error) bool { return errors.Is(err, errStale) }, try)
}

// staleUnless turns a lost race into errStale.
func staleUnless(won bool, err error) error {
	if err == nil && !won {
		return errStale
	}
	return err
}

// stale returns a write's error, or else errStale. It is for a write after which the caller
// must read again, whether or not the write won its race.
func stale(_ bool, err error) error { return staleUnless(false, err) }

// A turn is a lock that a caller can stop waiting for. Its capacity is 1.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) release() { <-t }

// persist calls try until it succeeds, fails for good or limit has passed. It retries
// every error that it does not know, since each driver reports an outage in its own way.
func persist(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	bounded, cancel := context.WithTimeoutCause(ctx, limit, timedOut(limit))
	defer cancel()
	err := afterFailure.Do(bounded, func(err error) bool { return !isFinal(err) }, func() error { return try(bounded) })
	if err == nil || isFinal(err) {
		return err
	}
	return unavailable(context.Cause(bounded), err)
}

// A refusal is an error that a retry cannot mend, such as a wrong setting.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func isFinal(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return refused || errors.Is(err, ErrUnknownTag) || errors.Is(err, ErrExhausted)
}
