package oracle

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/vectors"
)

func mustLookup(t *testing.T, spec string) *Format {
	f, err := Lookup(spec)
	require.NoError(t, err)
	return f
}

func TestVectors(t *testing.T) {
	for _, spec := range idkit.Formats() {
		f := mustLookup(t, spec.Name())
		if f.Prefixed { // each row has a prefix of its own, and may hold any UUID
			continue
		}
		file := f.Vectors
		id := make([]byte, f.Size)
		for _, row := range vectors.Load[vectors.Row](file) {
			require.NoError(t, f.Read(id, row.Text))
			assert.Equal(t, row.Bytes(), f.Binary(id))
			assert.Equal(t, row.Text, f.Text(id))
			if row.UnixMs != nil && spec.Name() != "uuid" { // which holds a time only in some versions
				assert.Equal(t, row.Time(), f.Time(id), row.Text)
			}
		}
		for _, row := range vectors.Invalid(file) {
			assert.Error(t, f.Read(id, row.Text), "%s: %s", spec, row.Why)
		}
		for _, row := range vectors.Optional(file) {
			if got, err := spec.Parse(row.Text); err == nil {
				assert.Equal(t, row.Bytes(), got.Bytes(), "%s: %s", spec, row.Why)
			}
		}
	}
}

func TestFastCodecsAgreeWithThePlainOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, spec := range idkit.Formats() {
		d, _ := vectors.Describe(spec.Name())
		if d.Notation != "" && d.Notation != "prefixed" {
			continue
		}
		f := mustLookup(t, spec.Name())
		plain := plainNumber(d, f.Bits)
		for range 200 {
			want, got := f.Random(rng), make([]byte, f.Size)
			require.Equal(t, plain.text(want), f.Text(want), spec)
			require.NoError(t, plain.parse(got, f.Text(want)))
			require.Equal(t, want, got)
		}
	}
}

// A format's row and its vector file are written apart, so each checks the other.
func TestEveryFormatAgreesWithItsParser(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	specs := idkit.Formats()
	for _, spec := range []string{"typeid:prefix=line_item", "nanoid:alphabet=abé中=:,length=9", "tsid:nodebits=3"} {
		specs = append(specs, idkit.MustParseSpec(spec))
	}
	for _, spec := range specs {
		f := mustLookup(t, spec.String())
		if info := spec.Info(); !f.IsText {
			require.Equal(t, info.Bits, f.Bits, spec)
			require.Equal(t, info.Tick > 0, f.Timed(), spec)
		}
		for range 100 {
			want := f.Random(rng)
			id, err := spec.Parse(f.Text(want))
			require.NoError(t, err)
			require.Equal(t, f.Binary(want), id.Bytes())
			again := make([]byte, f.Size)
			require.NoError(t, f.Read(again, id.String()))
			require.Equal(t, want, again)
			if at, ok := id.Time(); ok && f.Timed() {
				require.Equal(t, at, f.Time(want))
			}
		}
	}
}

func TestDetect(t *testing.T) {
	for want, texts := range map[string]string{
		"uuidv7": "junk 017f22e2-79b0-7cc3-98c4-dc0c0c07398f",
		"uuidv4": "919108f7-52d1-4320-9bac-f847db4148a8",
		"ulid":   "0ujtsYcgvSTl8PAuAdqWYSMnLOv 01FWHE4YDGFK1SHH6W1G60EECF 01FWHE4YDGFK1SHH6W1G60EECG",
		"typeid": "order_01fwhe4ydgfk1shh6w1g60eecf",
		"number": "1 2 1000000000000",
	} {
		fields := strings.Fields(texts)
		f := Detect(fields)
		assert.Equal(t, want, f.Name)
		assert.NoError(t, f.Read(make([]byte, f.Size), fields[len(fields)-1]))
	}
	assert.Nil(t, Detect([]string{"junk"}))
}
