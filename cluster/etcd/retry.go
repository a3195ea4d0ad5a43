package etcd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/idkit/idkit/internal/retry"
)

const (
	// maxAttempts makes it unlikely that all go to one bad member while other calls
	// share the client. With no leader anywhere, they fail in half a second.
	maxAttempts = 12
	// firstPatience is how long a member has to answer. It doubles with each timeout,
	// so that a cluster that is merely slow still gets to finish.
	firstPatience = 750 * time.Millisecond
)

// errMaybeWritten is the result of a repeated transaction whose condition failed.
var errMaybeWritten = errors.New("a member did not answer a write, which may have been made")

// A retrier is a client whose calls go on to another member if one is cut off from
// the leader or does not answer. The client by itself sends each call to the next
// member in turn, and repeats neither a write nor a call that hangs.
type retrier struct{ *clientv3.Client }

func newRetrier(client *clientv3.Client) (retrier, error) {
	if client == nil || client.Ctx() == nil {
		return retrier{}, errors.New("etcd: the client must come from etcd.Connect or clientv3.New")
	}
	return retrier{client}, nil
}

func (r retrier) Get(ctx context.Context, key string, opts ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	return onAnyMember(ctx, r, func(ctx context.Context) (*clientv3.GetResponse, error) { return r.Client.Get(ctx, key, opts...) })
}

// Grant may leave a spare lease behind, which expires empty.
func (r retrier) Grant(ctx context.Context, ttl int64) (*clientv3.LeaseGrantResponse, error) {
	return onAnyMember(ctx, r, func(ctx context.Context) (*clientv3.LeaseGrantResponse, error) { return r.Client.Grant(ctx, ttl) })
}

// writeIf applies ops if the conditions hold, and reports whether it did. The ops must
// make one of them false, so that at most one attempt takes effect.
func (r retrier) writeIf(ctx context.Context, conditions []clientv3.Cmp, ops ...clientv3.Op) (bool, error) {
	unanswered := false
	return onAnyMember(ctx, r, func(ctx context.Context) (bool, error) {
		result, err := r.Txn(ctx).If(conditions...).Then(ops...).Commit()
		switch {
		case err != nil:
			unanswered = unanswered || !errors.Is(err, rpctypes.ErrNoLeader)
			return false, err
		case !result.Succeeded && unanswered:
			return false, errMaybeWritten
		}
		return result.Succeeded, nil
	})
}

func onAnyMember[T any](ctx context.Context, r retrier, call func(context.Context) (T, error)) (result T, err error) {
	patience, hasChoice := firstPatience, len(r.Endpoints()) > 1
	policy := retry.Policy{First: 5 * time.Millisecond, Longest: 80 * time.Millisecond, Attempts: maxAttempts}
	err = policy.Do(ctx, isMemberFault, func() (err error) {
		limited, cancel := ctx, func() {}
		if hasChoice {
			limited, cancel = context.WithTimeout(ctx, patience)
		}
		defer cancel()
		if result, err = call(limited); limited.Err() != nil {
			patience *= 2
		}
		return err
	})
	return result, r.explain(err)
}

// explain adds a cause that the error of a plain client hides: with an expired token
// it tries to log in until the deadline.
func (r retrier) explain(err error) error {
	if _, renews := r.Auth.(anonymousLogin); r.Username == "" || renews || !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fmt.Errorf("%w; if the server is older than 3.4.28, the login may have expired, and only a client from etcd.Connect renews it", err)
}

// isMemberFault reports whether another member could answer where this one failed.
func isMemberFault(err error) bool {
	code := status.Code(err)
	if known, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		code = known.Code()
	}
	return code == codes.Unavailable || code == codes.DeadlineExceeded || errors.Is(err, context.DeadlineExceeded)
}
