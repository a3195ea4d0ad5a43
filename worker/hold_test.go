package worker_test

import (
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// A distantHolder is a generator on node 0 whose way to a replicated store can be cut.
type distantHolder struct {
	*snowflake.Generator
	store *replicated
	link  *link
}

func startDistantHolder(t *testing.T, opts worker.Options) distantHolder {
	t.Helper()
	store := newReplicated(worker.Lineage{ID: "a"})
	way := &link{Store: store}
	return distantHolder{start(t, quietLease(way, opts), nil), store, way}
}

// reconnect returns how long the holder takes to serve again.
func (h distantHolder) reconnect(t *testing.T) time.Duration {
	t.Helper()
	h.link.down.Store(false)
	began := time.Now()
	for _, err := h.Next(); err != nil; _, err = h.Next() {
		require.Less(t, time.Since(began), time.Minute, err)
		time.Sleep(100 * time.Millisecond)
	}
	return time.Since(began)
}

// holdLeft cuts the holder off, and returns how long its node then stays taken.
func (h distantHolder) holdLeft(t *testing.T) time.Duration {
	t.Helper()
	h.link.down.Store(true)
	began := time.Now()
	for list(t, h.store)[0].Held {
		time.Sleep(time.Second)
	}
	return time.Since(began)
}

func TestEstablishedHolderResumesAtOnceAfterASlowFailover(t *testing.T) {
	for uptime := time.Minute; uptime < 90*time.Second; uptime += 3300 * time.Millisecond {
		for _, outage := range []time.Duration{35 * time.Second, 2 * time.Minute} {
			synctest.Test(t, func(t *testing.T) {
				h := startDistantHolder(t, worker.Options{})
				time.Sleep(uptime - 4*time.Second)
				replica := h.store.replica() // which may lack the last renewal
				time.Sleep(4 * time.Second)
				h.link.down.Store(true)
				time.Sleep(outage)
				h.store.promote(replica, worker.Lineage{ID: "b"})

				assert.Less(t, h.reconnect(t), 2*time.Second, "up for %v, out for %v", uptime, outage)
				assert.Equal(t, 0, h.Status().Node)
				assert.Greater(t, waitToStart(t, h.store), defaultWait-2*time.Second, "a newcomer still waits")
			})
		}
	}
}

func TestHolderResumesIfOnlyItsLastAcknowledgementWasLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := startDistantHolder(t, worker.Options{})
		time.Sleep(2 * time.Minute)
		synctest.Wait()
		h.store.beforeWrite(func() { h.link.losesAcks.Store(true); h.link.down.Store(true) })
		time.Sleep(2 * time.Minute)
		h.link.losesAcks.Store(false)
		h.store.promote(h.store.replica(), worker.Lineage{ID: "b"})
		assert.Less(t, h.reconnect(t), 2*time.Second)
	})
}

func TestHoldIsLongOnlyWhereNodesArePlentiful(t *testing.T) {
	for name, c := range map[string]struct {
		opts   worker.Options
		uptime time.Duration
		others int
		long   bool
	}{
		"established":              {uptime: time.Minute, long: true},
		"half of the range taken":  {opts: worker.Options{NodeCount: 4}, uptime: time.Minute, others: 1, long: true},
		"over half taken":          {opts: worker.Options{NodeCount: 4}, uptime: time.Minute, others: 2},
		"a single node":            {opts: worker.Options{NodeCount: 1}, uptime: time.Hour},
		"an explicit TTL":          {opts: worker.Options{TTL: 30 * time.Second}, uptime: time.Hour},
		"young":                    {uptime: 40 * time.Second},
		"young with a long window": {opts: worker.Options{Window: 10 * time.Minute}, uptime: 40 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			h := startDistantHolder(t, c.opts)
			time.Sleep(c.uptime)
			for range c.others {
				start(t, quietLease(h.store, c.opts), nil)
			}
			time.Sleep(11 * time.Second)
			want := map[bool]float64{false: 25, true: 175}[c.long]
			assert.InDelta(t, want, h.holdLeft(t).Seconds(), 6, name)
		})
	}
	synctest.Test(t, func(t *testing.T) {
		unreplicated, store := newStore(), newReplicated(worker.Lineage{ID: "a"})
		start(t, worker.NewLease(unreplicated, nil), nil)
		start(t, worker.NewFixed(store, 0, nil), nil)
		time.Sleep(time.Hour)
		assert.LessOrEqual(t, time.Until(list(t, unreplicated)[0].Expires), 30*time.Second, "a store that never fails over")
		assert.LessOrEqual(t, time.Until(list(t, store)[0].Expires), 30*time.Second, "a fixed node")
	})
}

func TestLongHoldIsNotTakenOverFromTheSameHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := worker.Options{Host: "web"}
		h := startDistantHolder(t, opts)
		time.Sleep(time.Minute)
		h.link.down.Store(true)
		time.Sleep(time.Minute)
		assert.Equal(t, 1, start(t, quietLease(h.store, opts), nil).Status().Node)
		assert.Equal(t, "web", list(t, h.store)[0].Host)

		// A program that knows of no long holds compares the host name as it is stored.
		stored, err := h.store.Read(t.Context(), worker.Query{Namespace: layoutNamespace, Key: "0"})
		require.NoError(t, err)
		var record struct{ Holder struct{ Host string } }
		require.NoError(t, json.Unmarshal([]byte(stored.Entries[0].Data), &record))
		assert.ErrorContains(t, refusal(worker.NewLease(h.store, &worker.Options{Host: record.Holder.Host}), nil), "the host is",
			"no process can have that name")
	})
}

// In each case a rival gets node 0, and the failover loses its claim.
func TestHolderWaitsIfARivalMayHaveHadItsNode(t *testing.T) {
	takeNode := func(t *testing.T, h distantHolder) {
		_, err := crashAfter(0, h.store, worker.NewFixed(h.store, 0, &worker.Options{Observer: func(monotonic.Event) {}}), clockOffBy(0))
		require.NoError(t, err)
	}
	for name, lose := range map[string]func(*testing.T, distantHolder){
		"its long hold lapsed": func(t *testing.T, h distantHolder) {
			time.Sleep(2 * time.Minute)
			h.link.down.Store(true)
			replica := h.store.replica()
			time.Sleep(3 * time.Minute)
			takeNode(t, h)
			h.store.promote(replica, worker.Lineage{ID: "b"})
		},
		"a server between two failovers lacked its long hold": func(t *testing.T, h distantHolder) {
			time.Sleep(50 * time.Second)
			replica := h.store.replica()
			time.Sleep(20 * time.Second)
			h.link.down.Store(true)
			h.store.promote(replica, worker.Lineage{ID: "b"})
			replica = h.store.replica()
			takeNode(t, h)
			h.store.promote(replica, worker.Lineage{ID: "c"})
		},
		"it had cut its hold short": func(t *testing.T, h distantHolder) {
			time.Sleep(time.Minute)
			replica := h.store.replica()
			for node := 1; node <= 2; node++ {
				start(t, worker.NewFixed(h.store, node, &worker.Options{Observer: func(monotonic.Event) {}}), nil)
			}
			time.Sleep(15 * time.Second)
			h.link.down.Store(true)
			time.Sleep(31 * time.Second)
			takeNode(t, h)
			h.store.promote(replica, worker.Lineage{ID: "b"})
		},
		"its first long hold reached the store after the failover": func(t *testing.T, h distantHolder) {
			time.Sleep(54 * time.Second)
			synctest.Wait()
			h.link.down.Store(true)
			time.Sleep(time.Minute)
			done := make(chan struct{})
			h.store.beforeWrite(func() {
				defer close(done)
				replica := h.store.replica()
				takeNode(t, h)
				h.store.promote(replica, worker.Lineage{ID: "b"})
			})
			h.link.down.Store(false)
			<-done
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := startDistantHolder(t, worker.Options{NodeCount: 4})
				lose(t, h)
				assert.Greater(t, h.reconnect(t), defaultWait-11*time.Second)
			})
		})
	}
}
