package judge

import (
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/judge/verdicts"
)

// origin describes the run that is starting.
func (s *suite) origin() *verdicts.Origin {
	_, own := linked("github.com/idkit/idkit")
	o := &verdicts.Origin{Idkit: own, Date: time.Now().UTC().Truncate(time.Second), Claims: []string{}, Command: CommandLine(os.Args...)}
	if s.Claims != 0 {
		o.Claims = strings.Split(s.Claims.String(), ", ")
	}
	if s.rerun != nil && s.rerun.isTest {
		o.Command = CommandLine("go", "test", "-run", s.rerun.pattern())
	}
	if s.driver != nil {
		o.Versions = s.driver.Versions
		return o
	}
	name, _, _ := strings.Cut(s.Name, " ")
	if module, version := linked(name); module != "" {
		o.Versions = []string{module + " " + version}
	}
	o.Versions = append(o.Versions, runtime.Version())
	return o
}

// linked finds the module of this program whose path ends in name, such as "google/uuid".
func linked(name string) (module, version string) {
	if info, ok := debug.ReadBuildInfo(); ok && name != "" {
		path := regexp.MustCompile(`(^|/)` + regexp.QuoteMeta(name) + `(/v\d+)?$`)
		for _, m := range slices.Concat([]*debug.Module{&info.Main}, info.Deps) {
			if path.MatchString(m.Path) && m.Version != "" {
				return m.Path, m.Version
			}
		}
	}
	return "", "(devel)"
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// CommandLine quotes args for a POSIX shell.
func CommandLine(args ...string) string {
	words := slices.Clone(args)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
