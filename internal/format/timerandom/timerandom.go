// Package timerandom has what the package-level New and NewAt need in the formats
// that random bits keep unique.
package timerandom

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/idkit/idkit/internal/format/timescale"
	"github.com/idkit/idkit/monotonic"
)

// Shared returns the sequencer behind a package-level New. Its Next never fails.
func Shared(f monotonic.Format) *monotonic.Sequencer {
	f.Infallible = true
	s, err := monotonic.NewSequencer(f, nil)
	if err != nil {
		panic(err) // f is a constant of its package
	}
	return s
}

// Fill writes s's next IDs to dst, under any method. A format uses it for the settings for
// which it has no faster loop of its own.
func Fill[T comparable](s *monotonic.Sequencer, dst []T, pack func(monotonic.Stamp) T) (n int, err error) {
	var stamps [128]monotonic.Stamp
	for n < len(dst) && err == nil {
		var got int
		got, err = s.Fill(stamps[:min(len(stamps), len(dst)-n)])
		for i, stamp := range stamps[:got] {
			dst[n+i] = pack(stamp)
		}
		n += got
	}
	return n, err
}

// At returns a stamp with t's tick and a random value of 64 to 128 bits.
func At(name string, scale timescale.Scale, bits int, t time.Time) (monotonic.Stamp, error) {
	tick, err := scale.At(t)
	if err != nil {
		return monotonic.Stamp{}, fmt.Errorf("%s: %w", name, err)
	}
	var random [16]byte
	_, _ = rand.Read(random[:]) // never fails
	hi, lo := binary.BigEndian.Uint64(random[:]), binary.BigEndian.Uint64(random[8:])
	return monotonic.Stamp{Tick: tick, Hi: hi >> (128 - bits), Lo: lo}, nil
}
