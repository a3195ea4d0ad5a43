//go:build integration

package scorecard

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	gofrs "github.com/gofrs/uuid/v5"
	gonanoid "github.com/matoous/go-nanoid/v2"
	"github.com/rs/xid"
	"github.com/sony/sonyflake"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.jetify.com/typeid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/conformance/peers"
	"github.com/idkit/idkit/internal/judge"
)

func goEntries(t *testing.T) []entry {
	entries := []entry{
		{id: "go-gofrs", library: "gofrs/uuid", sample: true, subject: gofrsUUID()},
		{id: "go-sonyflake", library: "sony/sonyflake", subject: sonyflakeSubject()},
		{id: "go-xid", library: "rs/xid", subject: conformance.Subject{
			Format: "xid",
			Next:   func() (string, error) { return xid.New().String(), nil },
			NewAt:  func(at time.Time) (string, error) { return xid.NewWithTime(at).String(), nil },
			Parse:  func(text string) ([]byte, error) { id, err := xid.FromString(text); return id[:], err },
		}},
		{id: "go-mongo", library: "mongo-driver/v2", subject: conformance.Subject{
			Format: "objectid",
			Next:   func() (string, error) { return bson.NewObjectID().Hex(), nil },
			NewAt:  func(at time.Time) (string, error) { return bson.NewObjectIDFromTimestamp(at).Hex(), nil },
			Parse:  func(text string) ([]byte, error) { id, err := bson.ObjectIDFromHex(text); return id[:], err },
		}},
		{id: "go-typeid", library: "go.jetify.com/typeid", subject: conformance.Subject{
			Format: "typeid",
			Next:   func() (string, error) { id, err := typeid.WithPrefix(""); return id.String(), err },
			Parse:  func(text string) ([]byte, error) { id, err := typeid.FromString(text); return id.UUIDBytes(), err },
		}},
		{id: "go-nanoid", library: "matoous/go-nanoid", subject: conformance.Subject{
			Format: "nanoid", Next: func() (string, error) { return gonanoid.New() },
		}},
	}
	for _, library := range peers.Libraries() {
		subjects, err := peers.Subjects(library)
		require.NoError(t, err)
		for _, subject := range subjects {
			e := entry{id: "go-" + strings.ReplaceAll(library, "/", "-"), library: library, subject: subject}
			if library == "idkit" {
				if e.id = ownIDs[subject.Format]; e.id == "" {
					continue
				}
			}
			entries = append(entries, e)
		}
	}
	return entries
}

// ownIDs are the entries of idkit's five main formats, by spec.
var ownIDs = map[string]string{
	"uuidv7": "go-idkit-uuidv7", "ulid": "go-idkit-ulid", "ksuid": "go-idkit-ksuid",
	"tsid:node=1": "go-idkit-tsid", "snowflake:node=1": "go-idkit-snowflake",
}

func gofrsUUID() conformance.Subject {
	text := func(id gofrs.UUID, err error) (string, error) { return id.String(), err }
	return conformance.Subject{
		Format: "uuidv7", Claims: ordered | conformance.OrderedAcrossGoroutines | throughRollback,
		Next: func() (string, error) { return text(gofrs.NewV7()) },
		NewGenerator: func(env conformance.Env) (conformance.Generator, error) {
			g := gofrs.NewGenWithOptions(gofrs.WithEpochFunc(env.Clock.Now), gofrs.WithRandomReader(env.Entropy))
			return conformance.Generator{Next: func() (string, error) { return text(g.NewV7()) }}, nil
		},
		NewAt: func(at time.Time) (string, error) { return text(gofrs.NewV7AtTime(at)) },
		Parse: func(text string) ([]byte, error) { id, err := gofrs.FromString(text); return id[:], err },
	}
}

func TestNewAtLeavesAPackageLevelGeneratorInThePresent(t *testing.T) {
	subject := gofrsUUID()
	subject.NewGenerator = nil
	for _, result := range judge.CheckInBubbles(t, judge.Subject(subject)).Checks {
		if strings.HasPrefix(result.Name, "clock/rollback") || strings.HasPrefix(result.Name, "overflow/") {
			assert.NotEqual(t, conformance.Skip, result.Verdict, "%s: %s", result.Name, result.Detail)
		}
	}
	id := gofrs.Must(gofrs.NewV7())
	assert.WithinDuration(t, time.Now(), time.UnixMilli(int64(binary.BigEndian.Uint64(id[:])>>16)), time.Minute)
}

func sonyflakeSubject() conformance.Subject {
	return conformance.Subject{Format: "sonyflake", NewGenerator: func(env conformance.Env) (conformance.Generator, error) {
		if env.Node() > math.MaxUint16 {
			return conformance.Generator{}, errors.New("a machine ID is a uint16")
		}
		g, err := sonyflake.New(sonyflake.Settings{MachineID: func() (uint16, error) { return uint16(env.Node()), nil }})
		return conformance.Generator{Next: func() (string, error) {
			id, err := g.NextID()
			return strconv.FormatUint(id, 10), err
		}}, err
	}}
}
