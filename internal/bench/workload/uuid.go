package workload

import (
	"math/rand/v2"

	googleuuid "github.com/google/uuid"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/uuidv7"
)

const google = "google-uuid"

func uuidv7Loop(g *uuidv7.Generator) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

func googleV7Loop(n int) error {
	return Repeat(n, func(int) error { return Use(googleuuid.NewV7()) })
}

// googlePeers enters a loop of google/uuid with its pool of random bytes and without.
func googlePeers(loop Loop) []Contender {
	return []Contender{Stateless(google+"-pool", loop).with(googleuuid.EnableRandPool, googleuuid.DisableRandPool), Stateless(google, loop)}
}

func uuidv7Peers() []Contender { return append(googlePeers(googleV7Loop), standardV7()...) }

func uuidv7Contests() []Contest {
	e := entries{format: "uuidv7"}
	ids, texts := sample(func(r *rand.ChaCha8) uuidv7.ID { return randomUUID(r, 7) })
	peers, room := uuidTextPeers(texts), textRoom()

	makers := uuidv7Peers()
	next, fill := nextOf(uuidv7.NewGenerator, uuidv7Loop), fillOf[uuidv7.ID](uuidv7.NewGenerator)
	e.addGeneration(next(nil), fill, makers, makers)
	e.add(NextMethod2, next(&monotonic.Options{Method: monotonic.Random}), makers...)
	e.add(NextMethod3, next(&monotonic.Options{Method: monotonic.Precision}), makers...)
	shared := Stateless(Ours, func(n int) error {
		return Repeat(n, func(int) error { return Use(uuidv7.New(), nil) })
	})
	e.add(New, shared, makers...)
	e.add(NewParallel, shared, makers...)

	e.addText(peers, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(uuidv7.Parse(texts[i])) }) },
	})
	e.add(AppendBulk, Stateless(Ours, inBatches(func(start, end int) error {
		return Use(encoding.AppendUUIDs(room, ids[start:end], "\n"), nil)
	})), peers[AppendBulk]...)
	e.addJSON(texts, jsonOf[uuidv7.ID](Ours), uuidJSONPeers()...)
	return e.contests
}

func uuidJSONPeers() []jsonType {
	return append([]jsonType{jsonOf[googleuuid.UUID](google)}, standardJSON()...)
}

// uuidTextPeers returns the peers' entries for the text of UUIDs of any version.
func uuidTextPeers(texts *[Inputs]string) peersByOp {
	ids, room := parseAll(texts, googleuuid.MustParse), textRoom()
	peers := textLoops{
		// It has no AppendText, but MarshalText inlines and so does not allocate.
		append: func(n int) error {
			return Repeat(n, func(i int) error {
				text, err := ids[i].MarshalText()
				return Use(append(room, text...), err)
			})
		},
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(googleuuid.Parse(texts[i])) }) },
	}.of(google)
	peers[AppendBulk] = []Contender{Stateless(google, inBatches(func(start, end int) error {
		lines := room
		for _, id := range ids[start:end] {
			text, _ := id.MarshalText()
			lines = append(append(lines, text...), '\n')
		}
		return Use(lines, nil)
	}))}
	for op, contenders := range standardText(texts) {
		peers[op] = append(peers[op], contenders...)
	}
	return peers
}
