package typed_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
	"github.com/idkit/idkit/typed"
	"github.com/idkit/idkit/uuidv7"
)

type (
	lineItem struct{}
	quoted   struct{}
	unnamed  struct{}
)

func (lineItem) Prefix() string { return "line_item" }
func (quoted) Prefix() string   { return `a"b` }
func (unnamed) Prefix() string  { return "" }

const (
	userText  = "user_01fwhe4ydgfk1shh6w1g60eecf"
	userUUID  = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
	orderText = "order_07w8ywhp00kzy"
)

var (
	user  = typed.MustParseUUID[User](userText)
	order = typed.MustParseInt64[Order](orderText)
	noon  = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
)

func TestUUIDIsATypeID(t *testing.T) {
	assert.Equal(t, userUUID, user.UUID().String())
	rapid.Check(t, func(t *rapid.T) {
		raw := [16]byte(rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "bytes"))
		want, err := typeid.FromUUID("line_item", raw)
		require.NoError(t, err)
		checkText(t, typed.UUID[lineItem](raw), want.String(), typed.ParseUUID[lineItem])
	})
}

func TestInt64IsALowerCaseTSID(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := tsid.ID(rapid.Uint64().Draw(t, "a")), tsid.ID(rapid.Uint64().Draw(t, "b"))
		id, other := typed.Int64From[lineItem](a), typed.Int64From[lineItem](b)
		checkText(t, id, "line_item_"+strings.ToLower(a.String()), typed.ParseInt64[lineItem])
		assert.Equal(t, int64(a), id.Int64())
		assert.Equal(t, a.Bytes(), id.Bytes())
		assert.Equal(t, a.Compare(b), id.Compare(other))
		assert.Equal(t, a.Compare(b), strings.Compare(id.String(), other.String()))
	})
}

type textual interface {
	String() string
	AppendText([]byte) ([]byte, error)
}

func checkText[T textual](t *rapid.T, id T, want string, parse func(string) (T, error)) {
	assert.Equal(t, want, id.String())
	text, err := id.AppendText([]byte("X"))
	require.NoError(t, err)
	assert.Equal(t, "X"+want, string(text))
	back, err := parse(want)
	require.NoError(t, err)
	assert.Equal(t, id, back)
}

func TestKindsCannotBeAssigned(t *testing.T) {
	assert.False(t, reflect.TypeFor[UserID]().AssignableTo(reflect.TypeFor[typed.UUID[Order]]()))
	assert.False(t, reflect.TypeFor[OrderID]().AssignableTo(reflect.TypeFor[typed.Int64[User]]()))
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for text, reason := range map[string]string{
		"":                                 `there is no prefix, want "user_"`,
		userUUID:                           `there is no prefix`,
		"team_01fwhe4ydgfk1shh6w1g60eecf":  `the prefix is "team", want "user"`,
		"users_01fwhe4ydgfk1shh6w1g60eecf": `the prefix is "users"`,
		"user-01fwhe4ydgfk1shh6w1g60eecf":  `there is no prefix`,
		"user_07w8ywhp00kzy":               `length is 13, want 26`,
		"user_01FWHE4YDGFK1SHH6W1G60EECF":  `byte 7 ("F")`,
		"user_81fwhe4ydgfk1shh6w1g60eecf":  `byte 5 is above 7`,
	} {
		id, err := typed.ParseUUID[User](text)
		require.ErrorIs(t, err, encoding.ErrInvalid, text)
		assert.ErrorContains(t, err, reason)
		assert.Zero(t, id)
	}
	for text, reason := range map[string]string{
		"280365415417466878":   `there is no prefix, want "order_"`,
		"offer_07w8ywhp00kzy":  `the prefix is "offer"`,
		"order_07w8ywhp00kzy0": `length is 14, want 13`,
		"order_07w8ywhp00kzY":  `byte 18 ("Y")`,
		"order_o7w8ywhp00kzy":  `byte 6 ("o")`,
		"order_g7w8ywhp00kzy":  `byte 6 is above f`,
	} {
		id, err := typed.ParseInt64[Order](text)
		require.ErrorIs(t, err, encoding.ErrInvalid, text)
		assert.ErrorContains(t, err, reason)
		assert.Zero(t, id)
	}
}

func TestAnInvalidPrefixIsAnError(t *testing.T) {
	for _, id := range []json.Marshaler{typed.UUID[quoted]{}, typed.Int64[quoted]{}, typed.UUID[unnamed]{}, typed.Int64[unnamed]{}} {
		_, err := id.MarshalJSON()
		assert.ErrorContains(t, err, "prefix")
	}
	_, err := typed.ParseInt64[quoted](orderText)
	require.ErrorContains(t, err, "as a prefix must be")
	_, err = typed.ParseUUID[unnamed](userText)
	require.ErrorContains(t, err, "cannot be empty")
}

func TestRequestsMustShowThePrefix(t *testing.T) {
	u, o := user, order
	for _, data := range []string{`"` + userUUID + `"`, `{"$uuid":"` + userUUID + `"}`, `"` + orderText + `"`, `""`} {
		require.ErrorIs(t, json.Unmarshal([]byte(data), &u), encoding.ErrInvalid, data)
	}
	for _, data := range []string{`17`, `"17"`, `{"$numberLong":"17"}`, `{"$binary":{"base64":"AAAAAAAAAAE=","subType":"00"}}`} {
		require.ErrorIs(t, json.Unmarshal([]byte(data), &o), encoding.ErrInvalid, data)
	}
	for _, err := range []error{o.UnmarshalParam("17"), o.UnmarshalParam(""), o.UnmarshalGQL(int64(17)), u.UnmarshalParam(userUUID)} {
		require.ErrorIs(t, err, encoding.ErrInvalid)
	}
	assert.Equal(t, user, u)
	assert.Equal(t, order, o)
}

func TestColumnsHoldNoPrefix(t *testing.T) {
	value, err := user.Value()
	require.NoError(t, err)
	assert.Equal(t, userUUID, value)
	for _, src := range []any{userUUID, []byte(userUUID), [16]byte(user)} {
		var got UserID
		require.NoError(t, got.Scan(src))
		assert.Equal(t, user, got)
	}

	want := typed.Int64From[Order](int64(12345678)) // as long as the binary form
	value, err = want.Value()
	require.NoError(t, err)
	assert.Equal(t, int64(12345678), value)
	for _, src := range []any{value, "12345678", []byte("12345678")} {
		var got OrderID
		require.NoError(t, got.Scan(src))
		assert.Equal(t, want, got)
	}
	for _, src := range []any{"user_07w8ywhp00kzy", "1.5", 1.5, "", userUUID} {
		require.ErrorIs(t, new(OrderID).Scan(src), encoding.ErrInvalid, src)
	}
	require.ErrorContains(t, new(OrderID).Scan(want.String()), "idkit.Text")
	require.ErrorContains(t, new(UserID).Scan(userText), "idkit.Text")
	require.ErrorContains(t, new(UserID).Scan(user.Bytes()), "idkit.Binary")
	require.ErrorIs(t, new(OrderID).Scan("0000000000010"), encoding.ErrInvalid, "32 in base32, not 10")
	require.ErrorIs(t, new(UserID).Scan("team_01fwhe4ydgfk1shh6w1g60eecf"), encoding.ErrInvalid)
}

func TestRedisTextOfTheBytesLengthIsRefused(t *testing.T) {
	require.ErrorIs(t, new(OrderID).ScanRedis("order_42"), encoding.ErrInvalid)
	require.ErrorIs(t, new(OrderID).ScanRedis("user_1ab"), encoding.ErrInvalid)
	require.ErrorIs(t, new(UserID).ScanRedis("customer_1234567"), encoding.ErrInvalid)
	for _, raw := range []string{"Order_42", "order-42", "\x01rder_42", "abcdefgh", "orderid_"} {
		var got OrderID
		require.NoError(t, got.ScanRedis(raw))
		assert.Equal(t, raw, string(got.Bytes()))
	}
}

func TestTheZeroIDIsNeverWrittenToSQL(t *testing.T) {
	_, err := UserID{}.Value()
	require.ErrorIs(t, err, encoding.ErrInvalid)
	_, err = OrderID{}.Value()
	require.ErrorContains(t, err, "the order ID is not set")

	null, err := sql.Null[OrderID]{}.Value()
	require.NoError(t, err)
	assert.Nil(t, null)
	id := order
	require.NoError(t, id.Scan(nil))
	assert.True(t, id.IsZero())
}

func TestTimesAndBounds(t *testing.T) {
	u, err := typed.NewUUIDAt[User](noon)
	require.NoError(t, err)
	at, ok := u.Time()
	assert.True(t, ok)
	assert.Equal(t, noon, at)
	assert.Equal(t, []int{1, -1}, []int{u.Compare(typed.MinUUIDAt[User](noon)), u.Compare(typed.MaxUUIDAt[User](noon))})
	assert.Equal(t, 1, u.Compare(typed.MaxUUIDAt[User](noon.Add(-time.Millisecond))))
	_, ok = UserID(uuid.NewV5(uuid.NamespaceDNS(), "a")).Time()
	assert.False(t, ok)

	layout := snowflake.Discord()
	bare, err := layout.Compose(noon, 3, 4)
	require.NoError(t, err)
	o := typed.Int64From[Order](bare)
	assert.Equal(t, noon, typed.Int64Time(layout, o))
	assert.Equal(t, int64(layout.MinAt(noon)), typed.MinInt64At[Order](layout, noon).Int64())
	assert.Equal(t, int64(layout.MaxAt(noon)), typed.MaxInt64At[Order](layout, noon).Int64())

	_, err = typed.MinInt64At[Order](tsid.DefaultLayout(), time.Time{}).Value()
	require.NoError(t, err, "a range may start before the epoch")
	_, err = typed.MinUUIDAt[User](time.Time{}).Value()
	require.NoError(t, err)
}

// A countingGenerator counts from 1, and fails after its limit if it has one.
type countingGenerator struct{ last, limit int64 }

var errSpent = errors.New("spent")

func (g *countingGenerator) Next() (int64, error) {
	if g.limit > 0 && g.last == g.limit {
		return 0, errSpent
	}
	g.last++
	return g.last, nil
}

func (g *countingGenerator) Fill(dst []int64) (n int, err error) {
	for n = range dst {
		if dst[n], err = g.Next(); err != nil {
			return n, err
		}
	}
	return len(dst), nil
}

func (g *countingGenerator) Close() error { return nil }

func TestAnInt64ComesFromAnyGenerator(t *testing.T) {
	opts := &monotonic.Options{Clock: monotonic.NewManualClock(noon)}
	snowflakes, err := snowflake.NewGenerator(snowflake.Twitter(), 1, opts)
	require.NoError(t, err)
	id, err := typed.NewInt64[Order](snowflakes)
	require.NoError(t, err)
	assert.Equal(t, noon, typed.Int64Time(snowflake.Twitter(), id).Truncate(time.Second))

	bySpec, err := idkit.New("tsid:node=1", idkit.WithOptions(opts))
	require.NoError(t, err)
	id, err = typed.NewInt64[Order](bySpec)
	require.NoError(t, err)
	assert.Equal(t, noon, typed.Int64Time(tsid.DefaultLayout(), id).Truncate(time.Second))

	wide, err := idkit.New("ulid")
	require.NoError(t, err)
	_, err = typed.NewInt64[Order](wide)
	require.ErrorContains(t, err, "ulid IDs, which are not 64-bit")
	n, err := typed.NewInt64Generator[Order](wide).Fill(make([]OrderID, 2))
	require.Error(t, err)
	assert.Zero(t, n)

	counted := typed.NewInt64Generator[Order](&countingGenerator{limit: 2})
	ids := make([]OrderID, 3)
	n, err = counted.Fill(ids)
	require.ErrorIs(t, err, errSpent)
	assert.Equal(t, []OrderID{{7: 1}, {7: 2}}, ids[:n])
	_, err = counted.Next()
	require.ErrorIs(t, err, errSpent)
	_, hasStatus := idkit.StatusOf(counted)
	assert.False(t, hasStatus)
}

func TestGeneratorKeepsItsStatus(t *testing.T) {
	bare, err := idkit.New("snowflake:node=7")
	require.NoError(t, err)
	status, ok := idkit.StatusOf(typed.NewInt64Generator[Order](bare))
	require.True(t, ok)
	assert.Equal(t, 7, status.Node)
}

func TestUUIDGenerator(t *testing.T) {
	bare, err := uuidv7.NewGenerator(&uuidv7.Options{Clock: monotonic.NewManualClock(noon)})
	require.NoError(t, err)
	g := typed.NewUUIDGenerator[User](bare)
	id, err := g.Next()
	require.NoError(t, err)
	at, _ := id.Time()
	assert.Equal(t, noon, at)
	require.NoError(t, g.Close())
	_, err = g.Next()
	require.ErrorIs(t, err, monotonic.ErrClosed)
}

func TestNothingAllocates(t *testing.T) {
	buffer, u, o := make([]byte, 0, 64), new(UserID), new(OrderID)
	uText, oText, g := []byte(userText), []byte(orderText), &countingGenerator{}
	uJSON := []byte(`"` + userText + `"`)
	assert.Zero(t, testing.AllocsPerRun(20, func() {
		_, _ = user.AppendText(buffer)
		_, _ = order.AppendText(buffer)
		_ = u.UnmarshalText(uText)
		_ = o.UnmarshalText(oText)
		_ = u.UnmarshalJSON(uJSON)
		_ = u.Scan(userUUID)
		_ = o.Scan(int64(7))
		_, _ = typed.NewInt64[Order](g)
	}))
}

// FuzzParse checks that an ID has one spelling.
func FuzzParse(f *testing.F) {
	f.Add(userText)
	f.Add(orderText)
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := typed.ParseUUID[User](text); err == nil {
			assert.Equal(t, text, id.String())
		}
		if id, err := typed.ParseInt64[Order](text); err == nil {
			assert.Equal(t, text, id.String())
		}
	})
}
