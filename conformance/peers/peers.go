// Package peers has ready subjects for the conformance suite: the usual Go
// libraries, and idkit's own formats. Importing it links those libraries.
//
// Each subject uses what a library's README shows first, and claims only what
// the library documents.
package peers

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/idkit/idkit/conformance"
)

var libraries = []struct {
	name     string
	subjects func() []conformance.Subject
}{
	{"google/uuid", googleUUID},
	{"oklog/ulid", oklogULID},
	{"segmentio/ksuid", segmentioKSUID},
	{"bwmarrin/snowflake", bwmarrinSnowflake},
	{"idkit", own},
}

// Libraries returns the names that [Subjects] knows.
func Libraries() []string {
	names := make([]string, len(libraries))
	for i, library := range libraries {
		names[i] = library.name
	}
	return names
}

// Subjects returns a library's subjects, one for each format that it has.
func Subjects(library string) ([]conformance.Subject, error) {
	for _, known := range libraries {
		if strings.EqualFold(known.name, library) {
			return known.subjects(), nil
		}
	}
	return nil, fmt.Errorf("unknown library %q; the libraries are %s", library, strings.Join(Libraries(), ", "))
}

// named returns a library's name and, if the program knows it, its version.
func named(library string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if strings.HasPrefix(module.Path+"/", "github.com/"+library+"/") {
				return library + " " + module.Version
			}
		}
	}
	return library
}
