//go:build integration && unix

package frameworks

import (
	"bytes"
	"encoding"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	burntsushi "github.com/BurntSushi/toml"
	goccy "github.com/goccy/go-yaml"
	pelletier "github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bsonv1 "go.mongodb.org/mongo-driver/bson"
	"go.yaml.in/yaml/v3"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/extra/nanoid"
	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/extra/pushid"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/extra/uuidv4"
	"github.com/idkit/idkit/extra/xid"
	"github.com/idkit/idkit/interop/frameworks/idtypes"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
	"github.com/idkit/idkit/ulid"
	"github.com/idkit/idkit/uuidv7"
)

// A sample is an ID, and a value of its type to decode into.
type sample struct {
	name        string
	want, blank any
}

func bareAndWrapped[T idkit.Storable](name, text string, blank T) []sample {
	id := blank
	if err := any(&id).(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
		panic(err)
	}
	return []sample{
		{name, id, blank},
		{"Text " + name, idkit.Text[T]{ID: id}, idkit.Text[T]{ID: blank}},
		{"Binary " + name, idkit.Binary[T]{ID: id}, idkit.Binary[T]{ID: blank}},
		{"UUID " + name, idkit.UUID[T]{ID: id}, idkit.UUID[T]{ID: blank}},
	}
}

func releasedSamples() []sample {
	return slices.Concat(
		bareAndWrapped("uuidv7", "017f22e2-79b0-7c73-9800-dc0c0c07398f", uuidv7.ID{}),
		bareAndWrapped("uuidv4", "00000000-0000-4000-8000-000000000001", uuidv4.ID{}),
		bareAndWrapped("uuid", "c232ab00-9414-11ec-b3c8-9f6bdeced846", uuid.ID{}),
		bareAndWrapped("ulid", "01FWHE4YDG00000000000000E5", ulid.ID{}),
		bareAndWrapped("ksuid", "000000000000000000000000123", ksuid.ID{}),
		bareAndWrapped("xid", "00000000000000000010", xid.ID{}),
		bareAndWrapped("objectid", "650000000000000000001e10", objectid.ID{}),
		bareAndWrapped("pushid", "-Clenuk-QCMYZglsnWXF", pushid.ID{}),
		bareAndWrapped("snowflake", "1541815603606036481", snowflake.ID(0)),
		bareAndWrapped("tsid", "1000079900181", tsid.ID(0)),
		bareAndWrapped("nanoid", "-1StGXR8_Z5jdHi6B-myT", nanoid.ID{}),
		bareAndWrapped("typeid", "team_01fwhe4ydgfk1shh6w1g60eecf", typeid.ID{}),
		bareAndWrapped("typeid_typed", "team_01fwhe4ydgfk1shh6w1g60eecf", idtypes.TeamID{}),
		bareAndWrapped("any_ulid", "01FWHE4YDG00000000000000E5", idkit.ID{}),
		bareAndWrapped("any_number", "1541815603606036481", idkit.ID{}),
		bareAndWrapped("any_tsid", "0AWE5HZP3SKTK", idkit.ID{}),
		bareAndWrapped("pinned_xid", "00000000000000000010", idkit.Pinned{Spec: idkit.MustParseSpec("xid")}),
		bareAndWrapped("pinned_tsid", "0AWE5HZP3SKTK", idkit.Pinned{Spec: idkit.MustParseSpec("tsid")}),
	)
}

type encoder struct {
	tag       reflect.StructTag
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

var encoders = map[string]encoder{
	"xml":        {"", xmlMarshal, xml.Unmarshal},
	"xmlAttr":    {`xml:",attr"`, xmlMarshal, xml.Unmarshal},
	"yaml":       {"", yaml.Marshal, yaml.Unmarshal},
	"yamlInline": {`yaml:",inline"`, yaml.Marshal, yaml.Unmarshal},
	"goccy":      {"", goccy.Marshal, goccy.Unmarshal},
	"burntsushi": {"", burntsushi.Marshal, burntsushi.Unmarshal},
	"pelletier":  {"", pelletier.Marshal, pelletier.Unmarshal},
	"json":       {"", json.Marshal, json.Unmarshal},
	"jsonKey":    {"", json.Marshal, json.Unmarshal},
	"bsonV1":     {"", bsonv1.Marshal, bsonv1.Unmarshal},
	"gob":        {"", gobMarshal, gobUnmarshal},
}

func xmlMarshal(value any) ([]byte, error) {
	var out bytes.Buffer
	err := xml.NewEncoder(&out).EncodeElement(value, xml.StartElement{Name: xml.Name{Local: "r"}})
	return out.Bytes(), err
}

// holding returns a pointer to a struct whose field ID holds id.
func (e encoder) holding(id any) any {
	pointer := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "ID", Type: reflect.TypeOf(id), Tag: e.tag}}))
	pointer.Elem().Field(0).Set(reflect.ValueOf(id))
	return pointer.Interface()
}

// testdata/released_encoders.jsonl has what 46b14f8 wrote for each sample, with
// each encoder that could read it back. Users have stored such data, so it never changes.
func TestEncodersKeepTheirReleasedForms(t *testing.T) {
	text, err := os.ReadFile("testdata/released_encoders.jsonl")
	require.NoError(t, err)
	wrote := map[string]map[string]string{}
	for line := range strings.Lines(string(text)) {
		var r struct {
			Subject string
			Wrote   map[string]string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		wrote[r.Subject] = r.Wrote
	}
	for _, s := range releasedSamples() {
		require.NotEmpty(t, wrote[s.name], s.name)
		for name, data := range wrote[s.name] {
			t.Run(s.name+"/"+name, func(t *testing.T) { testReleasedForm(t, s, name, []byte(data)) })
		}
	}
}

func testReleasedForm(t *testing.T, s sample, name string, released []byte) {
	e := encoders[name]
	value, want, got := e.holding(s.want), e.holding(s.want), e.holding(s.blank)
	if name == "bsonV1" || name == "gob" {
		var err error
		released, err = hex.AppendDecode(nil, released)
		require.NoError(t, err)
	}
	if name == "jsonKey" {
		set := reflect.New(reflect.MapOf(reflect.TypeOf(s.want), reflect.TypeFor[bool]()))
		set.Elem().Set(reflect.MakeMap(set.Type().Elem()))
		set.Elem().SetMapIndex(reflect.ValueOf(s.want), reflect.ValueOf(true))
		value, want, got = set.Interface(), set.Interface(), reflect.New(set.Type().Elem()).Interface()
	}
	if name == "gob" && s.name == "any_tsid" { // its 8 bytes hold no layout
		number, err := idkit.Spec{}.FromBytes(s.want.(idkit.ID).Bytes())
		require.NoError(t, err)
		want = e.holding(number)
	}
	require.NoError(t, e.unmarshal(released, got))
	assert.Equal(t, want, got)

	written, err := e.marshal(value)
	require.NoError(t, err)
	switch isWrapper := strings.Contains(s.name, " "); {
	case name == "gob", isWrapper && !strings.HasPrefix(name, "json") && name != "bsonV1":
		// gob numbers its types anew in each program, and a wrapper is now written as its ID.
		got = e.holding(s.blank)
		require.NoError(t, e.unmarshal(written, got))
		assert.Equal(t, want, got)
	default:
		assert.Equal(t, string(released), string(written))
	}
}

func TestWrappersReadTextAndRefuseBadIDs(t *testing.T) {
	want := subjectNamed("as_binary").a
	for name, forms := range map[string][]string{
		"xml":        {"<r><ID>?</ID></r>", "<r><ID>\n <ID>?</ID>\n</ID></r>"},
		"yaml":       {"id: ?", "id: {id: ?}"},
		"goccy":      {"id: ?", "id: {id: ?}"},
		"burntsushi": {"ID = '?'", "ID = {id = '?'}"},
	} {
		for _, form := range forms {
			read := func(text string, into any) error {
				return encoders[name].unmarshal([]byte(strings.Replace(form, "?", text, 1)), into)
			}
			var got struct{ ID idtypes.Binary }
			require.Error(t, read("wrong", &got), "%s: %s", name, form)
			require.NoError(t, read(want.String(), &got), "%s: %s", name, form)
			assert.Equal(t, want, got.ID, "%s: %s", name, form)
		}
	}
}

// 46b14f8 wrote these for a struct that embeds a wrapper.
func TestEmbeddedWrapperIsRefused(t *testing.T) {
	for name, released := range map[string]string{
		"xml":        "<r><ID><ID>0000000000033</ID><N>3</N></ID></r>",
		"yaml":       "id: {text: {id: '0000000000033'}, n: 3}",
		"goccy":      "id: {text: {id: '0000000000033'}, n: 3}",
		"burntsushi": "[ID]\nID = '0000000000033'\nN = 3",
	} {
		type embedding struct {
			idtypes.Text
			N int
		}
		assert.ErrorContains(t, encoders[name].unmarshal([]byte(released), new(struct{ ID embedding })), "embeds", name)
	}
}
