//go:build integration && unix

package leasetest

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/snowflake"
)

func TestStateFileSurvivesKills(t *testing.T) {
	t.Parallel()
	f, store := newFleet(t), inFiles(t, "file").url()
	random := rand.New(rand.NewPCG(5, 5))
	var highest snowflake.ID
	var delays []time.Duration
	for len(delays) < 300 {
		r := role{Store: store}
		if random.IntN(2) == 0 {
			r.Offset = -time.Duration(random.IntN(6)) * time.Second
		}
		started := time.Now()
		p := f.start(r)
		if random.IntN(8) == 0 { // an extra kill, at any point of the start
			time.Sleep(time.Duration(random.IntN(280)) * time.Millisecond)
		} else {
			p.serves(1 + random.IntN(10))
			if random.IntN(8) == 0 { // long enough for extensions
				p.serves(200)
			}
			delays = append(delays, p.firstAt.Sub(started))
		}
		p.kill()
		require.NotRegexp(t, `^\D`, p.lastLine)
		if len(p.ids) > 0 {
			require.Greater(t, p.ids[0], highest)
			highest = p.ids[len(p.ids)-1]
		}
	}
	slices.Sort(delays)
	t.Logf("from exec to the first ID: median %v, longest %v", delays[len(delays)/2], delays[len(delays)-1])
}
