package listcheck

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
)

func BenchmarkCheck(b *testing.B) {
	for _, spec := range []string{"uuidv7", "uuidv7:method=none", "ksuid", "snowflake:node=1"} {
		b.Run(spec, func(b *testing.B) {
			g, err := idkit.New(spec)
			require.NoError(b, err)
			ids := make([]idkit.ID, 2_000_000)
			_, err = g.Fill(ids)
			require.NoError(b, err)
			text := idkit.AppendStrings(nil, ids, "\n")
			for b.Loop() {
				_, err := Check([]Input{{Reader: bytes.NewReader(text)}}, nil)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*2_000_000), "ns/ID")
		})
	}
}
