package frameworks

import (
	"database/sql/driver"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/uuidv7"
)

// These are a program's own ID types, with only the methods that a wrapper requires.
type (
	ownSigned   int64
	ownUnsigned uint32
	ownString   string
)

func (id ownSigned) AppendText(b []byte) ([]byte, error) {
	return strconv.AppendInt(b, int64(id), 10), nil
}
func (id ownSigned) AppendBinary(b []byte) ([]byte, error) { return id.AppendText(b) }
func (id ownSigned) Value() (driver.Value, error)          { return int64(id), nil }

func (id ownUnsigned) AppendText(b []byte) ([]byte, error)   { return ownSigned(id).AppendText(b) }
func (id ownUnsigned) AppendBinary(b []byte) ([]byte, error) { return id.AppendText(b) }
func (id ownUnsigned) Value() (driver.Value, error)          { return int64(id), nil }

func (id ownString) AppendText(b []byte) ([]byte, error)   { return append(b, id...), nil }
func (id ownString) AppendBinary(b []byte) ([]byte, error) { return id.AppendText(b) }
func (id ownString) Value() (driver.Value, error)          { return string(id), nil }

type keyed[T comparable] struct{ Key T }

// In 46b14f8 a wrapper had no BSON methods, so the driver wrote it as a plain struct.
func checkReleasedBSON[T interface {
	idkit.Storable
	comparable
}](t *testing.T, id T) {
	released, err := bson.Marshal(keyed[struct{ ID T }]{struct{ ID T }{id}})
	require.NoError(t, err)
	written, err := bson.Marshal(keyed[idkit.Text[T]]{idkit.Text[T]{ID: id}})
	require.NoError(t, err)
	assert.Equal(t, released, written)

	var read keyed[idkit.Text[T]]
	require.NoError(t, bson.Unmarshal(released, &read))
	assert.Equal(t, id, read.Key.ID)
}

func TestAWrappedOwnIDKeepsItsReleasedBSON(t *testing.T) {
	checkReleasedBSON(t, ownSigned(-1<<60-1))
	checkReleasedBSON(t, ownUnsigned(1<<32-1))
	checkReleasedBSON(t, ownString("order-7"))

	tooWide, err := bson.Marshal(bson.M{"key": bson.M{"id": int64(1 << 32)}})
	require.NoError(t, err)
	assert.ErrorContains(t, bson.Unmarshal(tooWide, new(keyed[idkit.Text[ownUnsigned]])), "does not fit")
}

type ownPair struct{ Shop, Number int64 }

func (id ownPair) AppendText(b []byte) ([]byte, error) {
	return fmt.Appendf(b, "%d-%d", id.Shop, id.Number), nil
}
func (id ownPair) AppendBinary(b []byte) ([]byte, error) { return id.AppendText(b) }
func (id ownPair) Value() (driver.Value, error)          { return id.AppendText(nil) }

func TestAWrappedOwnStructIsRefusedRatherThanWrittenInAnotherForm(t *testing.T) {
	_, err := bson.Marshal(keyed[idkit.Text[ownPair]]{})
	assert.ErrorContains(t, err, "use struct{ ID frameworks.ownPair }")
}

// In 46b14f8 an ID had no BSON methods for an embedding struct to take on.
func checkReleasedEmbedding[Embeds, T comparable](t *testing.T, _ Embeds, id T, stored any) {
	released, err := bson.Marshal(bson.D{{Key: "key", Value: bson.D{{Key: "id", Value: stored}}}})
	require.NoError(t, err)
	var read keyed[Embeds]
	require.ErrorContains(t, bson.Unmarshal(released, &read), "struct{ ID T }", "a query by it sends the bare value")

	named, err := bson.Marshal(keyed[struct{ ID T }]{struct{ ID T }{id}})
	require.NoError(t, err)
	assert.Equal(t, released, named, "naming the field gives the stored form, so queries match")

	var back keyed[struct{ ID T }]
	require.NoError(t, bson.Unmarshal(released, &back))
	assert.Equal(t, id, back.Key.ID)
}

func TestAStructThatEmbedsAnIDNeedsAFieldNameForItsReleasedBSON(t *testing.T) {
	uuid, flake := uuidv7.MustParse("017f22e2-79b0-7c73-98c4-dc0c0c07398f"), snowflake.ID(1541815603606036480)
	checkReleasedEmbedding(t, struct{ uuidv7.ID }{uuid}, uuid, uuid[:])
	checkReleasedEmbedding(t, struct{ snowflake.ID }{flake}, flake, int64(flake))
}
