package typeid

import (
	"strings"

	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
)

//go:generate go run github.com/idkit/idkit/internal/format/marshal/gen -bson text -output typed_gen.go -type Typed[K] -decoder decodeTyped[K]() -size id.textSize() -stored "For a uuid column, use idkit.UUID."

func decodeTyped[K Kind]() *marshal.Type[Typed[K]] {
	return &marshal.Type[Typed[K]]{
		Name: name, Parse: ParseTyped[K], ParseColumn: parseColumn[K], FromBytes: typedFromBytes[K], RawSize: uuidSize, Prefixed: true,
		IsColumnText: Typed[K].isColumnText,
	}
}

// parseColumn also reads a uuid column, which a driver gives as hyphenated text.
func parseColumn[K Kind](s string) (Typed[K], error) {
	if len(s) != 36 || strings.Contains(s, "_") {
		return ParseTyped[K](s)
	}
	parsed, err := uuid.Parse(s)
	return Typed[K](parsed), invalid.Rename(name, err)
}

func typedFromBytes[K Kind](b []byte) (Typed[K], error) {
	parsed, err := uuid.FromBytes(b)
	return Typed[K](parsed), invalid.Rename(name, err)
}

// String returns the text of [ID.String].
func (id Typed[K]) String() string {
	return marshal.String(appendText(make([]byte, 0, id.textSize()), prefixOf[K](), (*[uuidSize]byte)(&id)))
}

// AppendText appends the text of [Typed.String] to b. It fails only if K's prefix
// is invalid.
func (id Typed[K]) AppendText(b []byte) ([]byte, error) {
	prefix := prefixOf[K]()
	if err := checkPrefix(prefix); err != nil {
		return b, err
	}
	return appendText(b, prefix, (*[uuidSize]byte)(&id)), nil
}

func (Typed[K]) textSize() int { return len(prefixOf[K]()) + 1 + suffixSize }

// AppendBinary appends the UUID's 16 bytes to b. It never fails.
func (id Typed[K]) AppendBinary(b []byte) ([]byte, error) { return id.UUID().AppendBinary(b) }
