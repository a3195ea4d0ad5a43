package typeid_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/internal/vectors"
)

type (
	Order    struct{}
	Account  struct{}
	Mistyped struct{}
)

func (Order) Prefix() string    { return "order" }
func (Account) Prefix() string  { return "accounted" }
func (Mistyped) Prefix() string { return `Us"er` }

func TestTypedMethods(t *testing.T) {
	raw := uuid.MustParse(uuidText)
	id := typeid.TypedFromUUID[Order](raw)
	checkMethods(t, id, "order_"+suffix, raw[:])
	checkMethods(t, typeid.Typed[Order]{}, "order_"+strings.Repeat("0", 26), make([]byte, 16))
	assert.Equal(t, typeid.MustParse("order_"+suffix), id.Untyped())
	assert.Equal(t, "order", id.Prefix())
	assert.Equal(t, raw, id.UUID())

	for _, row := range vectors.Invalid("typeid") {
		checkRefuses(t, id, row.Text)
	}
	for _, text := range []string{"user_" + suffix, "orders_" + suffix, "my_order_" + suffix, suffix} {
		checkRefuses(t, id, text)
	}
}

func TestTypedNeedsAWrapperForAUUIDColumn(t *testing.T) {
	// This kind's text is as long as a UUID's.
	want := typeid.MustParseTyped[Account]("accounted_" + suffix)
	var id typeid.Typed[Account]
	require.ErrorIs(t, id.UnmarshalText([]byte(uuidText)), encoding.ErrInvalid)
	require.ErrorContains(t, id.Scan(uuidText), "idkit.UUID")
	require.NoError(t, id.Scan([]byte(want.String())))
	require.ErrorContains(t, id.Scan(want.Bytes()), "idkit.Binary")
	require.ErrorContains(t, id.Scan("different_"+suffix), `the prefix is "different", want "accounted"`)
	assert.Equal(t, want, id)
}

func TestAKindWithAnInvalidPrefixMakesNoID(t *testing.T) {
	assert.Panics(t, func() { typeid.NewTyped[Mistyped]() })
	_, generatorErr := typeid.NewTypedGenerator[Mistyped](nil)
	_, jsonErr := json.Marshal(typeid.Typed[Mistyped]{})
	_, valueErr := typeid.Typed[Mistyped]{1}.Value()
	for _, err := range []error{generatorErr, jsonErr, valueErr} {
		require.ErrorIs(t, err, encoding.ErrInvalid)
	}
}

func TestAWrongKindDoesNotCompile(t *testing.T) {
	const path = "testdata/wrongkind/wrongkind.go"
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	var want []string
	for i, line := range strings.Split(string(source), "\n") {
		if strings.Contains(line, "// refused") {
			want = append(want, fmt.Sprintf("wrongkind.go:%d:", i+1))
		}
	}
	output, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-e", path).CombinedOutput()
	require.Error(t, err)
	require.NotEmpty(t, want)
	assert.Equal(t, want, regexp.MustCompile(`wrongkind\.go:\d+:`).FindAllString(string(output), -1), "%s", output)
}
