package workload

import (
	"math/rand/v2"

	googleuuid "github.com/google/uuid"
	gonanoid "github.com/matoous/go-nanoid/v2"

	"github.com/idkit/idkit/extra/nanoid"
	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/extra/pushid"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/extra/uuidv4"
	"github.com/idkit/idkit/extra/xid"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/monotonic"
)

const matoous = "matoous-nanoid"

func uuidv4Loop(g *uuidv4.Generator) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

func uuidv4Contests() []Contest {
	e := entries{format: "uuidv4"}
	ids, texts := sample(func(r *rand.ChaCha8) uuidv4.ID { return randomUUID(r, 4) })
	peers, room := uuidTextPeers(texts), textRoom()

	makers := append(googlePeers(func(n int) error {
		return Repeat(n, func(int) error { return Use(googleuuid.NewRandom()) })
	}), standardV4()...)
	e.addGeneration(nextOf(uuidv4.NewGenerator, uuidv4Loop)(nil), fillOf[uuidv4.ID](uuidv4.NewGenerator), makers, makers)
	e.add(New, Stateless(Ours, func(n int) error {
		return Repeat(n, func(int) error { return Use(uuidv4.New(), nil) })
	}), makers...)
	e.addText(peers, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(uuidv4.Parse(texts[i])) }) },
	})
	e.addJSON(texts, jsonOf[uuidv4.ID](Ours), uuidJSONPeers()...)
	return e.contests
}

func objectidLoop(g *objectid.Generator) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

func objectidContests() []Contest {
	e := entries{format: "objectid"}
	ids, texts := sample(func(r *rand.ChaCha8) objectid.ID { return objectid.ID(randomBytes(r, 12)) })
	room := textRoom()

	e.addGeneration(nextOf(objectid.NewGenerator, objectidLoop)(nil), fillOf[objectid.ID](objectid.NewGenerator), nil, nil)
	e.addText(nil, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(objectid.Parse(texts[i])) }) },
	})
	e.addJSON(texts, jsonOf[objectid.ID](Ours))
	return e.contests
}

func xidLoop(g *xid.Generator) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

func xidContests() []Contest {
	e := entries{format: "xid"}
	ids, texts := sample(func(r *rand.ChaCha8) xid.ID { return xid.ID(randomBytes(r, 12)) })
	peers, jsonPeers := xidPeers(ids, texts)
	room := textRoom()

	e.addGeneration(nextOf(xid.NewGenerator, xidLoop)(nil), fillOf[xid.ID](xid.NewGenerator), peers[Next], peers[Next])
	e.addText(peers, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(xid.Parse(texts[i])) }) },
	})
	e.addJSON(texts, jsonOf[xid.ID](Ours), jsonPeers...)
	return e.contests
}

func pushidLoop(g *pushid.Generator) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

func pushidContests() []Contest {
	e := entries{format: "pushid"}
	ids, texts := sample(func(r *rand.ChaCha8) pushid.ID { return pushid.ID(randomBytes(r, 15)) })
	room := textRoom()

	e.addGeneration(nextOf(pushid.NewGenerator, pushidLoop)(nil), fillOf[pushid.ID](pushid.NewGenerator), nil, nil)
	e.addText(nil, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(pushid.Parse(texts[i])) }) },
	})
	e.addJSON(texts, jsonOf[pushid.ID](Ours))
	return e.contests
}

func nanoidLoop(g *nanoid.Generator) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

func nanoidContests() []Contest {
	e := entries{format: "nanoid"}
	ids, texts := sample(func(r *rand.ChaCha8) nanoid.ID {
		text := randomBytes(r, nanoid.Length)
		for i, b := range text {
			text[i] = nanoid.Alphabet[b%64]
		}
		return nanoid.MustParse(string(text))
	})
	room := textRoom()

	makers := []Contender{Stateless(matoous, func(n int) error {
		return Repeat(n, func(int) error { return Use(gonanoid.New()) })
	})}
	e.addGeneration(nextOf(nanoid.NewGenerator, nanoidLoop)(nil), fillOf[nanoid.ID](nanoid.NewGenerator), makers, makers)
	// The peer's ID is a string already.
	e.add(NewString, Stateless(Ours, func(n int) error {
		return Repeat(n, func(int) error { return Keep(nanoid.New().String()) })
	}), makers...)
	e.addText(nil, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(nanoid.Parse(texts[i])) }) },
	})
	e.addJSON(texts, jsonOf[nanoid.ID](Ours))
	return e.contests
}

func typeidLoop(g *typeid.Generator) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

func typeidContests() []Contest {
	const prefix = "user"
	e := entries{format: "typeid", settings: ":prefix=" + prefix}
	ids, texts := sample(func(r *rand.ChaCha8) typeid.ID { return marshal.Must(typeid.FromUUID(prefix, randomUUID(r, 7))) })
	room := textRoom()

	open := func(opts *monotonic.Options) (*typeid.Generator, error) { return typeid.NewGenerator(prefix, opts) }
	e.addGeneration(nextOf(open, typeidLoop)(nil), fillOf[typeid.ID](open), nil, nil)
	e.addText(nil, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(typeid.Parse(texts[i])) }) },
	})
	e.addJSON(texts, jsonOf[typeid.ID](Ours))
	return e.contests
}
