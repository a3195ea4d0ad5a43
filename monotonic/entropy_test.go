package monotonic

import (
	"bytes"
	"crypto/aes"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// demands are the bytes or calls in a period that reach each source and each path.
// Six calls leave some of the quiet path's bytes unused.
var demands = []int{1, 3, 6, 100, 400, 5000}

func TestRandomBytesAreEvenAndNeverRepeat(t *testing.T) {
	for _, words := range demands {
		var e entropy
		seen, ones := map[uint64]bool{}, 0
		buffer := make([]byte, 64)
		for i := range 20_000 {
			e.enter(uint64(i / words))
			require.NoError(t, e.read(buffer[:8+i%16]))
			word := binary.BigEndian.Uint64(buffer[i%16:])
			seen[word], ones = true, ones+bits.OnesCount64(word)
		}
		assert.Equal(t, 20_000, len(seen), words)
		assert.InEpsilon(t, 20_000*32, ones, 0.01, words)
	}
}

func TestExpandBlocksIsAESOfACounterXoredWithIt(t *testing.T) {
	var e entropy
	got := make([]byte, 3*aes.BlockSize)
	e.expandBlocks(got[:aes.BlockSize])
	e.expandBlocks(got[aes.BlockSize:])
	x, want := e.secret, make([]byte, aes.BlockSize)
	for block := range slices.Chunk(got, aes.BlockSize) {
		processCipher().Encrypt(want, x[:])
		subtle.XORBytes(want, want, x[:])
		assert.Equal(t, want, block)
		binary.LittleEndian.PutUint64(x[:], binary.LittleEndian.Uint64(x[:])+1)
	}
}

// The cipher of expandBlocks outlives a test's seed, so it must stay out of use.
func TestASeededCryptoRandDecidesEveryByte(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	got, want := make([]byte, 64), make([]byte, 64)
	require.NoError(t, new(entropy).read(got))
	cryptotest.SetGlobalRandom(t, 1)
	for part := range slices.Chunk(want, 8) {
		require.NoError(t, new(entropy).read(part))
	}
	assert.Equal(t, want, got)
}

// clone returns what a snapshot of the machine would hold of s.
func clone(t *testing.T, s *Sequencer, f Format, opts *Options) *Sequencer {
	c, err := NewSequencer(f, opts)
	require.NoError(t, err)
	c.turn.Store(s.turn.Load())
	c.clocks, c.calls, c.quiet, c.counter, c.state = s.clocks, s.calls, s.quiet, s.counter, s.state
	c.entropy, c.watchCheck = s.entropy, s.watchCheck // they share any AES-CTR stream, which must not be used again
	from, to := s.run, c.run
	if to.watch = from.watch; from.values != nil {
		to.values, to.noise = new(*from.values), bytes.Clone(from.noise)
	}
	for to, from := range map[*atomic.Int64]*atomic.Int64{&to.from: &from.from, &to.span: &from.span, &to.tick: &from.tick, &to.start: &from.start} {
		to.Store(from.Load())
	}
	for to, from := range map[*atomic.Uint64]*atomic.Uint64{&to.size: &from.size, &to.cursor: &from.cursor, &to.firstHi: &from.firstHi, &to.firstLo: &from.firstLo} {
		to.Store(from.Load())
	}
	if s.open.Load() != nil {
		c.open.Store(to)
	}
	return c
}

// at calls f when the system's clock shows the given time after the start of 2000.
func at(t *testing.T, since time.Duration, f func(t *testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(since)
		f(t)
	})
}

func take(t *testing.T, s *Sequencer, n int, batch bool) []Stamp {
	stamps := make([]Stamp, n)
	var err error
	if batch {
		_, err = s.Fill(stamps)
	}
	for i := 0; !batch && i < n && err == nil; i++ {
		stamps[i], err = s.Next()
	}
	require.NoError(t, err)
	return stamps
}

func TestCopiesOfASnapshotPartWaysWithinATick(t *testing.T) {
	const ms, snapshotAt = time.Millisecond, time.Minute
	all := []Method{Random, Precision, None}
	uuid := Format{Epoch: time.Unix(0, 0), Tick: ms, TickBits: 48, Bits: 74, CounterBits: 26, Methods: all}
	ulid := Format{Epoch: time.Unix(0, 0), Tick: ms, TickBits: 48, Bits: 80, Start: StartRandom, Overflow: OverflowFail}
	ksuid := Format{Epoch: time.Unix(0, 0), Tick: time.Second, TickBits: 32, Bits: 128, CounterBits: 32}
	pushID, shared, stepped := ulid, ulid, ulid
	stepped.Methods, stepped.Method = all[:1], Random
	pushID.Bits, pushID.Start, shared.Infallible = 72, StartGuarded, true
	for name, test := range map[string]struct {
		format Format
		opts   Options
	}{
		"uuid": {format: uuid}, "ksuid": {format: ksuid}, "ulid": {format: ulid}, "push ID": {format: pushID},
		"ulid with steps":    {format: stepped},
		"package-level ulid": {format: shared},
		"ulid that waits":    {ulid, Options{Rollback: RollbackWait, MaxWait: time.Minute}},
		"random":             {uuid, Options{Method: Random}},
		"precision":          {uuid, Options{Method: Precision}},
		"none":               {uuid, Options{Method: None}},
	} {
		// How far the clock is from the snapshot's time: at the last call before the
		// snapshot, and when the copies start.
		for _, clock := range [][2]time.Duration{{0, ms}, {0, -ms}, {0, -2 * time.Second}, {-2 * time.Second, ms - 2*time.Second}, {-ms, 0}} {
			for i := range 2 * len(demands) {
				used, batch := demands[i/2], i%2 == 1
				if test.opts.Rollback == RollbackWait && clock[0] < 0 {
					continue // it has waited, so the snapshot is of the present tick
				}
				s, err := NewSequencer(test.format, &test.opts)
				require.NoError(t, err)
				at(t, snapshotAt, func(t *testing.T) { take(t, s, 1, batch) })
				at(t, snapshotAt+clock[0], func(t *testing.T) { take(t, s, used, batch) })

				seen, stream := map[Stamp]bool{}, s.entropy.stream
				for _, each := range []*Sequencer{clone(t, s, test.format, &test.opts), s} {
					at(t, snapshotAt+clock[1], func(t *testing.T) {
						for _, stamp := range take(t, each, min(used, 100), batch) {
							seen[stamp] = true
						}
					})
					assert.True(t, stream == nil || each.entropy.stream != stream)
				}
				require.Equal(t, 2*min(used, 100), len(seen), fmt.Sprint(name, clock, used, batch))
			}
		}
	}
}

func TestSkipsKeepTheOrderAndLeaveRoom(t *testing.T) {
	for _, entropy := range []byte{0x80, 0xfe, 0xff} {
		clock := NewManualClock(time.Unix(1000, 0))
		f := Format{Epoch: time.Unix(0, 0), Tick: time.Millisecond, TickBits: 48, Bits: 80, Start: StartRandom, Overflow: OverflowFail}
		random := bytes.Repeat([]byte{entropy}, 1<<17)
		random[8] = 0 // even the highest start has room for the calls themselves
		s, err := NewSequencer(f, &Options{Clock: clock, Entropy: bytes.NewReader(random)})
		require.NoError(t, err)
		last := take(t, s, 1, false)[0]
		clock.Advance(-10 * time.Second)
		for range 10_000 {
			pair := take(t, s, 2, false)
			require.Equal(t, last.Tick, pair[1].Tick)
			require.True(t, pair[0].Hi > last.Hi || pair[0].Hi == last.Hi && pair[0].Lo > last.Lo)
			require.Less(t, pair[1].Hi, uint64(1<<16))
			require.Equal(t, pair[0].Lo+1, pair[1].Lo, "within one tick of the clock, each is the last plus one")
			last = pair[1]
			clock.Advance(time.Millisecond)
		}
	}
}
