package worker

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/idkit/idkit/monotonic"
)

const (
	defaultNamespace    = "default"
	defaultTTL          = 30 * time.Second
	defaultFileWindow   = 3 * time.Second
	defaultTimeout      = 5 * time.Second
	defaultFailoverWait = 2 * time.Minute
	shortestLead        = 250 * time.Millisecond
	longestDuration     = 365 * 24 * time.Hour
)

// Options configure a [Lease]. A zero field means the default, and so does a nil
// *Options. [List], [Repair] and [SetAside] take the same options.
type Options struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Namespace names a set of nodes with one layout: 1 to 64 bytes from a-z,
	// 0-9, '-' and '_'. IDs of different namespaces may be equal. The default is
	// "default", which takes the first layout that it is used with, and shares that
	// layout's nodes with idkitd and [NewLocal] where the store is the same.
	Namespace string

	// FirstNode and NodeCount keep the lease to a range. The default is all from
	// FirstNode up.
	FirstNode, NodeCount int

	// Region keeps the lease to the nodes whose fields have the given values, such
	// as {"datacenter": 3}, within that range. Regions that have a store each need it.
	Region map[string]int

	// TTL is how long a node stays taken after its holder was last heard from.
	// The least is 1 s. The default is 30 s, but on a store that can fail over it becomes
	// 3 minutes once the holder has been up for a minute, so that the holder resumes at once
	// after a slow failover. It does not for a fixed node, or if over half of the range is taken.
	TTL time.Duration

	// Window is how far ahead of the clock the mark is kept, once the holder has been up
	// for that long. The holder then keeps issuing through a store outage of at least
	// Window - min(TTL, Window)/3. After a crash the node is idle for up to
	// Window. The default is TTL, or 3 s in files; the least is 250 ms.
	Window time.Duration

	// Timeout bounds each call to the store, and the wait of Next for an
	// extension. The default is 5 s.
	Timeout time.Duration

	// Standby lets the generator move to a spare node when the clock goes back
	// past MaxDrift. IDs stay unique, but their order starts again.
	Standby bool

	// Host and Label go into the record for operators to read. The default
	// Host is the host name. Holders with the same Host must share a clock.
	Host, Label string

	// FailoverWait is how long the generator's constructor may wait for a store that
	// may have lost writes. If the store needs longer, the constructor fails at once
	// with [ErrLostWrites]. The default is 2 minutes; a negative value means no wait.
	FailoverWait time.Duration

	// Observer is told of [monotonic.EventLostWrites] and [monotonic.EventUnprotected].
	// It runs in the generator's constructor or on the lease's goroutine, so it must
	// not block or close the generator. The default is the generator's observer.
	// If there is none, the events are logged with log/slog.
	Observer func(monotonic.Event)
}

// resolved returns the options with their defaults filled in, except the defaults that depend
// on the store or the layout.
func (o *Options) resolved() (Options, error) {
	var r Options
	if o != nil {
		r = *o
	}
	r.Namespace = cmp.Or(r.Namespace, defaultNamespace)
	r.TTL = cmp.Or(r.TTL, defaultTTL)
	r.Timeout = cmp.Or(r.Timeout, defaultTimeout)
	r.FailoverWait = cmp.Or(r.FailoverWait, defaultFailoverWait)
	if r.Host == "" {
		r.Host, _ = os.Hostname() // if this fails, no other holder counts as being on this host, which is safe
	}
	return r, cmp.Or(
		checkName("namespace", r.Namespace),
		checkDuration("TTL", r.TTL, time.Second),
		checkDuration("window", cmp.Or(r.Window, r.TTL), shortestLead),
		checkDuration("timeout", r.Timeout, time.Millisecond),
		checkLabel("host", r.Host),
		checkLabel("label", r.Label),
	)
}

func checkNode(node int64, nodes int) error {
	if node < 0 || node >= int64(nodes) {
		return fmt.Errorf("node %d does not fit the layout, which has nodes 0 to %d", node, nodes-1)
	}
	return nil
}

func checkDuration(what string, d, least time.Duration) error {
	if d < least || d > longestDuration {
		return fmt.Errorf("the %s is %v, want from %v to a year", what, d, least)
	}
	return nil
}

// checkName allows only characters that no file system or collation treats as equal.
func checkName(what, name string) error {
	if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return fmt.Errorf("the %s is %.80q, want 1 to 64 of a-z, 0-9, - and _", what, name)
	}
	return nil
}

func checkLabel(what, label string) error {
	if len(label) > 255 || !utf8.ValidString(label) || strings.ContainsFunc(label, unicode.IsControl) {
		return fmt.Errorf("the %s is %.80q, want up to 255 bytes of text", what, label)
	}
	return nil
}
