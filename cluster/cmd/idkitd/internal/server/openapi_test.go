package server

import (
	"encoding/json"
	"flag"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
)

// The validator is a heavy library, so it lives in interop/openapi, which runs these
// tests with this flag.
var exchanges = flag.String("exchanges", "", "append every answer that the tests get to this file, as JSON")

func (f *fixture) recordExchange(r *http.Request, w *httptest.ResponseRecorder) {
	if *exchanges == "" {
		return
	}
	file, err := os.OpenFile(*exchanges, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(f.t, err)
	defer file.Close()
	const longest = 100_000
	require.NoError(f.t, json.NewEncoder(file).Encode(struct {
		Test, Method, Pattern string
		Status                int
		Header                http.Header
		Body                  []byte
		Cut                   bool
	}{f.t.Name(), r.Method, r.Pattern, w.Code, w.Header(), w.Body.Bytes()[:min(w.Body.Len(), longest)], w.Body.Len() > longest}))
}

type operation struct {
	Security    *[]struct{}
	RequestBody struct {
		Content map[string]struct {
			Example map[string]any
			Schema  struct {
				Properties map[string]struct{ Maximum int }
			}
		}
	} `yaml:"requestBody"`
}

// readOpenAPI returns the operations by path and method.
func readOpenAPI(t *testing.T) map[string]map[string]operation {
	text, err := os.ReadFile("../../../../deploy/openapi.yaml")
	require.NoError(t, err)
	var doc struct {
		Paths map[string]map[string]yaml.Node
	}
	require.NoError(t, yaml.Unmarshal(text, &doc))
	paths := map[string]map[string]operation{}
	for pattern, keys := range doc.Paths {
		delete(keys, "parameters")
		paths[pattern] = map[string]operation{}
		for method, node := range keys {
			var o operation
			require.NoError(t, node.Decode(&o))
			paths[pattern][strings.ToUpper(method)] = o
		}
	}
	return paths
}

func TestOpenAPIHasEveryRouteAndNoOther(t *testing.T) {
	paths, f := readOpenAPI(t), start(t, "")
	served, described := map[string][]string{}, map[string][]string{}
	for _, r := range f.routes() {
		served[r.pattern] = slices.DeleteFunc(slices.Clone(r.methods), func(m string) bool { return m == http.MethodHead })
		for _, operation := range paths[r.pattern] {
			assert.Equal(t, r.access == anyone, operation.Security != nil, "whether %s needs no token", r.pattern)
		}
	}
	for pattern, operations := range paths {
		described[pattern] = slices.Sorted(maps.Keys(operations))
	}
	assert.Equal(t, described, served)
}

func TestOpenAPIDescribesTheBodies(t *testing.T) {
	paths, f := readOpenAPI(t), start(t, "")
	var members []string
	for field := range reflect.TypeFor[requestBody]().Fields() {
		members = append(members, field.Tag.Get("json"))
	}
	for _, path := range []string{generatePath, reservePath} {
		content := paths[path][http.MethodPost].RequestBody.Content["application/json"]
		properties := content.Schema.Properties
		assert.ElementsMatch(t, members, slices.Collect(maps.Keys(properties)))
		example, err := json.Marshal(content.Example)
		require.NoError(t, err)
		assert.Equal(t, http.StatusOK, f.post(path, string(example)).Code)
		if path == generatePath {
			assert.Equal(t, config.MaxCount, properties["count"].Maximum)
		}
	}
}

func TestOpenAPIIsServedWithoutAToken(t *testing.T) {
	file, err := os.ReadFile("../../../../deploy/openapi.yaml")
	require.NoError(t, err)
	w := start(t, "token-file: tokens").get("/openapi.yaml")
	assert.Equal(t, "application/yaml", w.Header().Get("Content-Type"))
	assert.Equal(t, string(file), w.Body.String())
}
