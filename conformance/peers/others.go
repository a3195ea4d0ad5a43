package peers

import (
	"bufio"
	"crypto/rand"
	"encoding/binary"
	"time"

	"github.com/bwmarrin/snowflake"
	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"
	"github.com/segmentio/ksuid"

	"github.com/idkit/idkit/conformance"
)

func googleUUID() []conformance.Subject {
	a := adapter[uuid.UUID]{fromBytes: uuid.FromBytes, toBytes: func(id uuid.UUID) []byte { return id[:] }}
	return []conformance.Subject{
		a.subject(conformance.Subject{
			Name: named("google/uuid"), Format: "uuidv7", Claims: conformance.Ordered,
			Next: func() (string, error) { id, err := uuid.NewV7(); return id.String(), err },
			// The rate is that of NewV7 after EnableRandPool, which would change the whole process.
			Burst: func(n int) {
				pool := bufio.NewReader(rand.Reader)
				for range n {
					_, _ = uuid.NewV7FromReader(pool) // crypto/rand never fails
				}
			},
			Time: encoder(a, func(id uuid.UUID) (time.Time, error) { return time.Unix(id.Time().UnixTime()), nil }),
		}, uuid.Parse),
	}
}

func oklogULID() []conformance.Subject {
	a := adapter[ulid.ULID]{
		fromBytes: func(data []byte) (id ulid.ULID, err error) { err = id.UnmarshalBinary(data); return id, err },
		toBytes:   ulid.ULID.Bytes,
	}
	return []conformance.Subject{a.subject(conformance.Subject{
		// Make is documented as monotonic within a millisecond and safe for concurrent use.
		Name: named("oklog/ulid"), Format: "ulid", Claims: conformance.Ordered | conformance.OrderedAcrossGoroutines,
		// The library documents Parse, UnmarshalText and Scan as not validating, and offers ParseStrict.
		LaxDecoders: true,
		Next:        func() (string, error) { return ulid.Make().String(), nil },
		// This is Make with its clock and its entropy's seed laid open.
		NewGenerator: func(env conformance.Env) (conformance.Generator, error) {
			if env.Entropy == nil {
				env.Entropy = rand.Reader
			}
			entropy := &ulid.LockedMonotonicReader{MonotonicReader: ulid.Monotonic(env.Entropy, 0)}
			return conformance.Generator{Next: func() (string, error) { return text(ulid.New(ulid.Timestamp(env.Clock.Now()), entropy)) }}, nil
		},
		Time: encoder(a, func(id ulid.ULID) (time.Time, error) { return id.Timestamp(), nil }),
	}, ulid.ParseStrict)}
}

func segmentioKSUID() []conformance.Subject {
	a := adapter[ksuid.KSUID]{fromBytes: ksuid.FromBytes, toBytes: ksuid.KSUID.Bytes}
	return []conformance.Subject{a.subject(conformance.Subject{
		Name: named("segmentio/ksuid"), Format: "ksuid",
		Next: func() (string, error) { return text(ksuid.NewRandom()) },
		NewGenerator: func(env conformance.Env) (conformance.Generator, error) {
			return conformance.Generator{Next: func() (string, error) { return text(ksuid.NewRandomWithTime(env.Clock.Now())) }}, nil
		},
		Time: encoder(a, func(id ksuid.KSUID) (time.Time, error) { return id.Time(), nil }),
	}, ksuid.Parse)}
}

func bwmarrinSnowflake() []conformance.Subject {
	a := adapter[snowflake.ID]{
		fromBytes: func(data []byte) (snowflake.ID, error) { return snowflake.ParseIntBytes([8]byte(data)), nil },
		toBytes:   func(id snowflake.ID) []byte { return binary.BigEndian.AppendUint64(nil, uint64(id)) },
	}
	return []conformance.Subject{a.subject(conformance.Subject{
		Name: named("bwmarrin/snowflake"), Format: "snowflake", MonotonicClock: true,
		NewGenerator: func(env conformance.Env) (conformance.Generator, error) {
			node, err := snowflake.NewNode(int64(env.Node()))
			return conformance.Generator{Next: func() (string, error) { return node.Generate().String(), nil }}, err
		},
		Time: encoder(a, func(id snowflake.ID) (time.Time, error) { return time.UnixMilli(id.Time()), nil }),
	}, snowflake.ParseString)}
}
