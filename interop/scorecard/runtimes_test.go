//go:build integration

package scorecard

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A runtime is how to run a language as scripts/install-libraries has set it up.
type runtime struct {
	title   string
	program string
	pins    string // the file that pins its libraries
	env     []string
}

func cacheFolder() string {
	switch dir, _ := os.UserCacheDir(); {
	case os.Getenv("IDKIT_CACHE") != "":
		return os.Getenv("IDKIT_CACHE")
	case os.Geteuid() == 0:
		return "/var/cache/idkit"
	default:
		return filepath.Join(dir, "idkit")
	}
}

func postgresClient() string {
	for _, path := range []string{cacheFolder() + "/postgresql-18/bin/psql", "/usr/lib/postgresql/18/bin/psql"} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return "psql"
}

func nodeModules() string {
	path, _ := filepath.Abs("libraries/node/node_modules") // without it, Node.js says what is missing
	return path
}

var runtimes = map[string]runtime{
	"go":     {title: "Go", program: "go", pins: "../go.mod"},
	"node":   {title: "JS", program: "node", pins: "libraries/node/package.json", env: []string{"NODE_PATH=" + nodeModules()}},
	"python": {title: "Python", program: cacheFolder() + "/scorecard-python/bin/python", pins: "libraries/conda-python.txt"},
	"ruby":   {title: "Ruby", program: cacheFolder() + "/scorecard-ruby/bin/ruby", pins: "libraries/conda-ruby.txt"},
	"php":    {title: "PHP", program: "php", pins: "libraries/debian.txt"},
	"java": {title: "Java", program: "java", pins: "libraries/debian.txt", env: []string{
		"CLASSPATH=/usr/share/java/java-uuid-generator.jar:/usr/share/java/bson.jar",
	}},
	"psql": {title: "SQL", program: postgresClient()},
}

// knownAs has the usual names of the libraries whose packages have others.
var knownAs = map[string]string{
	"go": "package uuid", "node": "Node.js", "python": "CPython", "ruby": "SecureRandom", "java": "OpenJDK", "psql": "PostgreSQL",
	"php-ramsey-uuid": "ramsey/uuid", "php-symfony-uid": "symfony/uid",
	"libjug-java": "java-uuid-generator", "libmongodb-java": "mongo-java-driver", "mongo-driver/v2": "mongo-driver",
}

func languageOf(id string) string {
	language, _, _ := strings.Cut(id, "-")
	return language
}

// needLibraries skips the test, or in CI fails it, unless scripts/install-libraries has run.
func needLibraries(t *testing.T) {
	_, err := os.Stat(filepath.Join(nodeModules(), "installed.json"))
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("run scripts/install-libraries first")
	}
	require.NoError(t, err, "run scripts/install-libraries first")
}

// version returns the library's fixed version, or that of the runtime it is built into.
func (e entry) version(t *testing.T) string {
	const number = `(\d+(?:\.\d+)+)`
	r := runtimes[languageOf(e.id)]
	pattern := number
	var text []byte
	var err error
	switch e.library {
	case "idkit":
		return ""
	case "go":
		text = []byte(strings.Join(e.env, " ")) // which names the toolchain
	case languageOf(e.id):
		text, err = exec.CommandContext(t.Context(), r.program, "--version").Output()
	default:
		pattern = `(?m)(?:^|[\t"/])` + regexp.QuoteMeta(e.library) + `(?:=|": "|(?:/v\d)? v)` + number
		text, err = os.ReadFile(r.pins)
	}
	require.NoError(t, err)
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	require.NotNil(t, match, "no version of %s", e.library)
	return string(match[1])
}
