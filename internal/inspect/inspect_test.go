package inspect

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/vectors"
)

func TestFieldsAgreeWithTheVectors(t *testing.T) {
	for file, test := range map[string]struct{ spec, fields string }{
		"uuidv7": {"uuid", "rand_a rand_b"}, "ulid": {"ulid", "random"}, "ksuid": {"ksuid", "payload"},
		"tsid": {"tsid", "node sequence"}, "snowflake-twitter": {"twitter", "node datacenter worker sequence"},
		"snowflake-discord": {"discord", "node worker process sequence"}, "snowflake-instagram": {"instagram", "node sequence"},
		"snowflake-sonyflake": {"sonyflake", "node sequence"}, "snowflake-sonyflake-v2": {"sonyflake2", "node sequence"},
		"objectid": {"objectid", "random sequence"}, "xid": {"xid", "machine pid sequence"},
		"pushid": {"pushid", "random"}, "typeid": {"typeid", "prefix uuid"},
	} {
		for _, row := range vectors.Load[map[string]json.RawMessage](file) {
			var text string
			require.NoError(t, json.Unmarshal(row["text"], &text))
			data, err := json.Marshal(Inspect(text, idkit.MustParseSpec(test.spec)).Readings[0])
			require.NoError(t, err)
			var got, fields map[string]json.RawMessage
			require.NoError(t, json.Unmarshal(data, &got))
			require.NoError(t, json.Unmarshal(got["fields"], &fields))
			for _, name := range []string{"text", "hex", "unix_ms"} {
				assert.Equal(t, string(row[name]), string(got[name]), "%s of %s", name, text)
			}
			for name := range strings.FieldsSeq(test.fields) {
				assert.Equal(t, string(row[name]), string(fields[name]), "%s of %s", name, text)
			}
		}
	}
}

func TestOtherUUIDs(t *testing.T) {
	for text, want := range map[string]string{
		"C232AB00-9414-11EC-B3C8-9F6BDECED846": `{"version":1,"variant":2,"clock_seq":13256,"mac":"9f6bdeced846"}`,
		"1EC9414C-232A-6B00-B3C8-9F6BDECED846": `{"version":6,"variant":2,"clock_seq":13256,"mac":"9f6bdeced846"}`,
		"ffffffff-ffff-ffff-ffff-ffffffffffff": `{"high":"ffffffffffffffff","variant":3,"low":"3fffffffffffffff"}`,
	} {
		fields, err := json.Marshal(Inspect(text, idkit.Spec{}).Readings[0].Fields)
		require.NoError(t, err)
		assert.Equal(t, want, string(fields))
	}
}

func TestSuggestions(t *testing.T) {
	for text, want := range map[string]string{
		"O1FWHE4YDGFKlSHH6W1G60EECF":                    "01FWHE4YDGFK1SHH6W1G60EECF",
		"urn:uuid:o17f22e2-79b0-7cc3-98c4-dc0c0c07398f": "urn:uuid:017f22e2-79b0-7cc3-98c4-dc0c0c07398f",
		"login_o1h455vb4pex5vsknk084sn02q":              "login_01h455vb4pex5vsknk084sn02q",
		"l75928847299117O63":                            "175928847299117063",
		"9m4e2mrOui3e8a215n4g":                          "9m4e2mr0ui3e8a215n4g",
		"07W8YWHPoOKZY":                                 "07W8YWHP00KZY",
		"0ujtsYcgvSTl8PAuAdqWYSMnLOv":                   "",
		"9m4e2mr0ui3e8a215n4g":                          "",
		"hello world":                                   "",
		"Ill":                                           "",
	} {
		assert.Equal(t, want, Inspect(text, idkit.Spec{}).Suggestion, text)
	}
}

func TestAColumnsNameIsNoID(t *testing.T) {
	for _, name := range []string{
		"id", "transactionID", "external_customer_id", "customer_order_number", "CUSTOMER_ORDER_NUMBER",
		"shippingAddressLine2X", "CustomerReferenceIdentifier", "customer_reference_id",
	} {
		assert.False(t, IsID(name, idkit.Spec{}), name)
	}
	for _, id := range []string{"42", "V1StGXR8_Z5jdHi6B-myT", "-MwY3ZqVabc_def-ghij", "ffffffff-ffff-ffff-ffff-ffffffffffff", "7ZZZZZZZZZZZZZZZZZZZZZZZZZ"} {
		assert.True(t, IsID(id, idkit.Spec{}), id)
	}
}

var lines = map[string]string{
	"GET /a/01FWHE4YDGFK1SHH6W1G60EECF/b?id=175928847299117063&x=1":   "01FWHE4YDGFK1SHH6W1G60EECF 175928847299117063",
	"next=%2Forders%2F0ujtsYcgvSTl8PAuAdqWYSMnLOv":                    "0ujtsYcgvSTl8PAuAdqWYSMnLOv",
	"\x1b[32m07W8YWHP00KZY\x1b[0m and\\n9m4e2mr0ui3e8a215n4g.":        "07W8YWHP00KZY 9m4e2mr0ui3e8a215n4g",
	"req-919108f7-52d1-4320-9bac-f847db4148a8_retry":                  "919108f7-52d1-4320-9bac-f847db4148a8",
	"(order-user_01h455vb4pex5vsknk084sn02q), /-MwY3ZqVabc_def-ghij/": "user_01h455vb4pex5vsknk084sn02q -MwY3ZqVabc_def-ghij",
	"ObjectId('507f1f77bcf86cd799439011')":                            "507f1f77bcf86cd799439011",

	"Authorization internationalisation a_21_character_name_x --------------------": "",
	"took 0.175928847299117063 s at 1645557742000, status 200":                      "",
	"md5 d41d8cd98f00b204e9800998ecf8427e x01FWHE4YDGFK1SHH6W1G60EECF":              "",
}

func TestScan(t *testing.T) {
	for line, want := range lines {
		var found []string
		for _, result := range Scan(line, idkit.Spec{}) {
			found = append(found, result.Input)
		}
		assert.Equal(t, want, strings.Join(found, " "), line)
	}
	found := Scan("/s/V1StGXR8_Z5jdHi6B-myT 200", idkit.MustParseSpec("nanoid"))
	require.Len(t, found, 1)
	assert.Equal(t, "V1StGXR8_Z5jdHi6B-myT", found[0].Input)
}

func FuzzInspect(f *testing.F) {
	f.Add("order_1vbhtx4sm0400")
	for line, ids := range lines {
		f.Add(line)
		f.Add(strings.Split(ids, " ")[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		result := Inspect(text, idkit.Spec{})
		require.NotEqual(t, result.Error == "", result.Readings == nil)
		if result.Suggestion != "" {
			require.Empty(t, Inspect(result.Suggestion, idkit.Spec{}).Error)
		}
		_, err := json.Marshal(result)
		require.NoError(t, err)
		for _, found := range Scan(text, idkit.Spec{}) {
			require.Contains(t, text, found.Input)
		}
	})
}
