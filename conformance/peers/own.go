package peers

import (
	"fmt"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/monotonic"
)

// variants add each method, a counter that a burst can fill, and an alphabet of one's own.
var variants = []string{
	"uuidv7:method=2", "uuidv7:method=3", "uuidv7:counterbits=12,overflow=wait", "ulid:method=2",
	"nanoid:alphabet=0123456789abcdefghijklmnopqrstuvwxyz,length=25",
}

// own returns a subject for each format that can make an ID today, and for its variants.
func own() (subjects []conformance.Subject) {
	for _, spec := range idkit.Formats() {
		info, text := spec.Info(), spec.Name()
		switch {
		case info.ReadOnly || info.Tick > 0 && info.End.Before(time.Now()):
			continue
		case info.Nodes > 0:
			text += fmt.Sprint(":node=", min(1, info.Nodes-1))
		case notation.Of(info) == notation.Prefixed:
			text += ":prefix=user"
		}
		subjects = append(subjects, ownSubject(idkit.MustParseSpec(text)))
		for _, variant := range variants {
			if strings.HasPrefix(variant, spec.Name()+":") {
				subjects = append(subjects, ownSubject(idkit.MustParseSpec(variant)))
			}
		}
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
		withNode := spec.String()
		if node, named := spec.Node(); named {
			withNode = strings.Replace(withNode, fmt.Sprint("node=", node), fmt.Sprint("node=", env.Node()), 1)
		}
		g, err := idkit.New(withNode, idkit.WithOptions(opts))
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
