package storeurl

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWrongKubernetesAndRedisURLs(t *testing.T) {
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	t.Setenv("KUBERNETES_MASTER", "")
	for url, want := range map[string]string{
		"kubernetes://shop":              "set KUBECONFIG",
		"kubernetes:shop":                "kubernetes://NAMESPACE",
		"kubernetes://me:s3cret@shop":    "kubernetes://NAMESPACE",
		"kubernetes://127.0.0.1:1/shop":  "kubernetes://NAMESPACE",
		"kubernetes://shop?token=s3cret": "it takes kubeconfig",
		"kubernetes://shop?kubeconfig=":  "names no file",
		"kubernetes://shop?kubeconfig=" + filepath.Join(t.TempDir(), "none"): "kubeconfig:",
		"redis://":                                     "malformed",
		"redis://me:s3/cret@127.0.0.1:1":               "percent-encode",
		"redis://127.0.0.1:1?password=s3cret":          "unknown option",
		"redis://127.0.0.1:1/s3cret":                   "the number of a database",
		"redis://127.0.0.1:1,127.0.0.1:2":              "add ?sentinel=NAME",
		"redis://127.0.0.1:1?sentinel=":                "add ?sentinel=NAME",
		"redis://127.0.0.1:1?sentinel-password=s3cret": "add ?sentinel=NAME",
		"redis://127.0.0.1:1/1?cluster=true":           "neither a database",
		"redis://127.0.0.1:1?cluster=no":               "takes ?cluster=true",
	} {
		_, err := ConnectShared(url)
		require.ErrorContains(t, err, want, url)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}
