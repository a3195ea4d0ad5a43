package uuidv7_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/uuidv7"
)

var format = idtest.Format[uuidv7.ID]{
	New:      func(opts *monotonic.Options) (idtest.Generator[uuidv7.ID], error) { return uuidv7.NewGenerator(opts) },
	Time:     uuidv7.ID.Time,
	Epoch:    time.Unix(0, 0).UTC(),
	End:      time.Date(10889, 8, 2, 5, 31, 50, 655e6, time.UTC),
	Tick:     time.Millisecond,
	Variants: []monotonic.Options{{CounterBits: 12}, {CounterBits: 42}, {Method: monotonic.Random}, {Method: monotonic.Precision}},
}

func TestPromise(t *testing.T) { idtest.Promise(t, format) }

func TestPackageLevel(t *testing.T) {
	idtest.PackageLevel(t, format, idtest.Functions[uuidv7.ID]{New: uuidv7.New, NewAt: uuidv7.NewAt, MinAt: uuidv7.MinAt, MaxAt: uuidv7.MaxAt})
}

func TestBitsOfEachMethod(t *testing.T) {
	at := time.UnixMilli(0x017f22e279b0).Add(456700 * time.Nanosecond) // RFC 9562's fraction, 0x74e
	for _, test := range []struct {
		opts          uuidv7.Options
		first, second string
	}{
		{uuidv7.Options{}, "77ff-bfff-ffffffffffff", "7800-8000-ffffffffffff"},
		{uuidv7.Options{CounterBits: 12}, "77ff-bfff-ffffffffffff", "7800-bfff-ffffffffffff"},
		{uuidv7.Options{Method: monotonic.Random}, "7800-8000-0000fffffffe", "7800-8000-0001fffffffe"},
		{uuidv7.Options{Method: monotonic.Precision}, "774e-9fff-ffffffffffff", "774e-a000-ffffffffffff"},
		{uuidv7.Options{Method: monotonic.None}, "7fff-bfff-ffffffffffff", "7fff-bfff-ffffffffffff"},
	} {
		test.opts.Clock, test.opts.Entropy = monotonic.NewManualClock(at), idtest.Constant(0xff)
		g, err := uuidv7.NewGenerator(&test.opts)
		require.NoError(t, err)
		for _, want := range []string{test.first, test.second} {
			id, err := g.Next()
			require.NoError(t, err)
			assert.Equal(t, "017f22e2-79b0-"+want, id.String(), "%+v", test.opts)
		}
	}
}

// A stopped clock is the worst case: no real one is slower.
func TestBurstOfFiveMillionDoesNotRunAhead(t *testing.T) {
	batch := make([]uuidv7.ID, 5000)
	for _, method := range []monotonic.Method{monotonic.Counter, monotonic.Random, monotonic.Precision} {
		clock := monotonic.NewManualClock(idtest.Start())
		g, err := uuidv7.NewGenerator(&uuidv7.Options{Method: method, Clock: clock})
		require.NoError(t, err)
		for range 1000 {
			_, err := g.Fill(batch)
			require.NoError(t, err)
		}
		assert.Equal(t, idtest.Start(), batch[len(batch)-1].Time(), method)
		assert.Zero(t, clock.Slept())
	}
}
