package nodespace

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

const (
	// SharedGenerator is the generator of idkitd that corresponds to the namespace "default"
	// of a Go program. Each is what its users get if they name nothing, so their IDs
	// are likely to meet in one table.
	SharedGenerator = "snowflake"

	generatorPrefix = "_generator-"
	longestName     = 64
)

// OfGenerator returns the namespace in which idkitd records the layout of the generator with
// that name. The namespace has no nodes. Its name is stored, so the result must never change.
func OfGenerator(name string) string {
	if len(generatorPrefix+name) < longestName {
		return generatorPrefix + name
	}
	return fmt.Sprintf("%s%.36s-%.8x", generatorPrefix, name, sha256.Sum256([]byte(name)))
}

// IsOfGenerator reports whether a namespace is one that [OfGenerator] gives.
func IsOfGenerator(namespace string) bool { return strings.HasPrefix(namespace, generatorPrefix) }

// AreDifferentSnowflakes reports whether both layouts are Snowflakes', and differ in what
// an ID shows. Either may be empty.
func AreDifferentSnowflakes(a, b string) bool {
	return strings.Contains(a, "layout=") && strings.Contains(b, "layout=") && Of(a) != Of(b)
}
