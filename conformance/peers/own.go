package peers

import (
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/monotonic"
)

// ownSpecs has each format that makes IDs, each method, and a counter that a burst can fill.
var ownSpecs = []string{
	"uuidv7", "uuidv7:method=2", "uuidv7:method=3", "uuidv7:counterbits=12,overflow=wait",
	"ulid", "ulid:method=2", "ksuid",
	"tsid:node=1", "snowflake:node=1", "discord:node=1", "instagram:node=1", "sonyflake:node=1", "sonyflake2:node=1",
	"mastodon:node=0", "uuidv4", "objectid", "xid", "pushid", "nanoid", "nanoid:alphabet=0123456789abcdefghijklmnopqrstuvwxyz,length=25", "typeid:prefix=user",
}

func own() []conformance.Subject {
	subjects := make([]conformance.Subject, len(ownSpecs))
	for i, spec := range ownSpecs {
		subjects[i] = ownSubject(idkit.MustParseSpec(spec))
	}
	return subjects
}

// ownSubject goes through idkit.Pinned, which encodes as the format's own type does.
func ownSubject(spec idkit.Spec) conformance.Subject {
	pin := func(id idkit.ID, err error) (idkit.Pinned, error) { return idkit.Pinned{Spec: spec, ID: id}, err }
	a := adapter[idkit.Pinned]{
		fromBytes: func(data []byte) (idkit.Pinned, error) { return pin(spec.FromBytes(data)) },
		toBytes:   func(p idkit.Pinned) []byte { return p.ID.Bytes() },
		blank:     idkit.Pinned{Spec: spec},
	}
	s := a.subject(conformance.Subject{
		Name: "idkit", Format: spec.String(),
		Claims: conformance.Ordered | conformance.OrderedAcrossGoroutines | conformance.OrderedThroughRollback | conformance.UniqueAcrossRestart,
	}, func(text string) (idkit.Pinned, error) { return pin(spec.Parse(text)) })

	info := spec.Info()
	s.NewGenerator = func(env conformance.Env) (conformance.Generator, error) {
		var opts *monotonic.Options
		if info.Tick > 0 {
			opts = &monotonic.Options{Clock: env.Clock, Entropy: env.Entropy}
		}
		g, err := spec.New(idkit.WithOptions(opts))
		if err != nil {
			return conformance.Generator{}, err
		}
		return conformance.Generator{Next: func() (string, error) { return text(g.Next()) }, Close: g.Close}, nil
	}
	s.Time = encoder(a, func(p idkit.Pinned) (time.Time, error) { t, _ := p.ID.Time(); return t, nil })
	if info.Nodes == 0 {
		s.NewAt = func(t time.Time) (string, error) { return text(spec.NewAt(t)) }
	}
	s.ToUUID, s.FromUUID = converter(spec, idkit.MustParseSpec("uuid")), converter(idkit.MustParseSpec("uuid"), spec)
	return s
}

func converter(from, to idkit.Spec) func(string) (string, error) {
	return func(source string) (string, error) {
		id, err := from.Parse(source)
		if err != nil {
			return "", err
		}
		return text(to.FromBytes(id.Bytes()))
	}
}
