//go:build integration && unix

package frameworks

import (
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	burntsushi "github.com/BurntSushi/toml"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/fxamacker/cbor/v2"
	"github.com/vmihailenco/msgpack/v5"
	bsonv1 "go.mongodb.org/mongo-driver/bson"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.yaml.in/yaml/v3"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/extra/nanoid"
	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/interop/frameworks/idtypes"
)

// storedSamples returns the IDs whose stored forms are in testdata/6e0cf57.jsonl.
func storedSamples() (samples []sample) {
	for _, s := range subjects {
		samples = append(samples, sample{s.name, s.a, reflect.ValueOf(s.blank()).Elem().Interface()})
	}
	native := idkit.NativeBSON[objectid.ID]{ID: all().ObjectID}
	return slices.Concat(samples,
		bareAndWrapped("objectid", native.String(), objectid.ID{})[1:3],
		bareAndWrapped("nanoid", all().NanoID.String(), nanoid.ID{})[1:3],
		bareAndWrapped("typeid", teams[0], typeid.ID{})[1:3],
		bareAndWrapped("typed_uuid", all().TypedUUID.String(), idtypes.UserID{})[1:],
		bareAndWrapped("any_number", numbers[0], idkit.ID{})[1:3],
		bareAndWrapped("any_ksuid", "0ujtsYcgvSTl8PAuAdqWYSMnLOv", idkit.ID{})[:2],
		bareAndWrapped("any_typeid", teams[0], idkit.ID{})[:2],
		[]sample{{"NativeBSON objectid", native, idkit.NativeBSON[objectid.ID]{}}},
	)
}

// storedEncoders each write a struct with one field, ID.
var storedEncoders = map[string]encoder{
	"sql":      {"", sqlMarshal, sqlUnmarshal},
	"redis":    {"", redisMarshal, redisUnmarshal},
	"bson":     {"", bson.Marshal, bson.Unmarshal},
	"bsonV1":   {"", bsonv1.Marshal, bsonv1.Unmarshal},
	"gob":      {"", gobMarshal, gobUnmarshal},
	"msgpack":  {"", msgpack.Marshal, msgpack.Unmarshal},
	"cbor":     {"", cbor.Marshal, cbor.Unmarshal},
	"dynamodb": {"", dynamoMarshal, dynamoUnmarshal},
	"json":     {"", json.Marshal, json.Unmarshal},
	"xml":      {"", xmlMarshal, xml.Unmarshal},
	"yaml":     {"", yaml.Marshal, yaml.Unmarshal},
	"toml":     {"", burntsushi.Marshal, burntsushi.Unmarshal},
}

func idPointer(record any) any {
	return reflect.ValueOf(record).Elem().FieldByName("ID").Addr().Interface()
}

// sqlMarshal returns the Go type of the ID's Value, a space and the value.
func sqlMarshal(record any) ([]byte, error) {
	value, err := idOf(record).(driver.Valuer).Value()
	if raw, ok := value.([]byte); ok {
		return append([]byte("bytes "), raw...), err
	}
	return fmt.Appendf(nil, "%T %[1]v", value), err
}

func sqlUnmarshal(data []byte, record any) error {
	scan := idPointer(record).(sql.Scanner).Scan
	switch kind, text, _ := strings.Cut(string(data), " "); kind {
	case "bytes":
		return scan([]byte(text))
	case "int64":
		n, _ := strconv.ParseInt(text, 10, 64)
		return scan(n)
	default:
		return scan(text)
	}
}

// redisMarshal returns what go-redis sends for the ID.
func redisMarshal(record any) ([]byte, error) {
	if marshaler, ok := idOf(record).(encoding.BinaryMarshaler); ok {
		return marshaler.MarshalBinary()
	}
	return nil, fmt.Errorf("go-redis refuses a %T", idOf(record))
}

func redisUnmarshal(data []byte, record any) error {
	return idPointer(record).(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
}

// dynamoMarshal returns an item as DynamoDB's API carries it.
func dynamoMarshal(record any) ([]byte, error) {
	item, err := attributevalue.MarshalMap(record)
	if err != nil {
		return nil, err
	}
	return attributevalue.MarshalMapJSON(item)
}

func dynamoUnmarshal(data []byte, record any) error {
	item, err := attributevalue.UnmarshalMapJSON(data)
	if err != nil {
		return err
	}
	return attributevalue.UnmarshalMap(item, record)
}
