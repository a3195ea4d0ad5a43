package marshal

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"strconv"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
)

// extendedJSON decodes the objects in which MongoDB's tools, such as mongoexport,
// write an ObjectId, a UUID, binary data or a 64-bit integer.
func (t *Type[T]) extendedJSON(dst *T, data []byte) error {
	var object struct {
		OID    *string `json:"$oid"`
		UUID   *string `json:"$uuid"`
		Long   *string `json:"$numberLong"`
		Binary *struct {
			Base64  []byte
			SubType string
		} `json:"$binary"`
	}
	var keys map[string]json.RawMessage
	copied := bytes.Clone(data) // so that data can stay on its caller's stack
	if json.Unmarshal(copied, &keys) == nil && len(keys) == 1 && json.Unmarshal(copied, &object) == nil {
		switch {
		case object.OID != nil:
			if raw, err := hex.DecodeString(*object.OID); err == nil && len(raw) == objectIDSize {
				return t.objectID(dst, raw)
			}
		case object.UUID != nil:
			var raw [uuidSize]byte
			if encoding.ParseUUID(&raw, *object.UUID) == nil && !t.Prefixed {
				return t.uuid(dst, raw)
			}
		case object.Long != nil:
			if n, err := encoding.ParseDecimal(*object.Long); err == nil && !t.Prefixed {
				return t.number(dst, n)
			}
		case object.Binary != nil:
			if subtype, err := strconv.ParseUint(object.Binary.SubType, 16, 8); err == nil && !t.Prefixed {
				return t.bsonBinary(dst, byte(subtype), object.Binary.Base64)
			}
		}
	}
	return invalid.Text(t.Name, view(data), "want a JSON string")
}
