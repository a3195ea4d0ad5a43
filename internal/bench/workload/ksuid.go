package workload

import (
	"math/rand/v2"
	"runtime"

	segmentksuid "github.com/segmentio/ksuid"

	"github.com/idkit/idkit/ksuid"
)

const segmentio = "segmentio-ksuid"

// These two loops do without Use. Each further copy of 20 bytes stalls the processor,
// and would add a fixed cost to every library's time.

func ksuidLoop(g *ksuid.Generator) Loop {
	return func(n int) (err error) {
		var id ksuid.ID
		for ; n > 0 && err == nil; n-- {
			id, err = g.Next()
			runtime.KeepAlive(&id)
		}
		return err
	}
}

func segmentioLoop(n int) (err error) {
	var id segmentksuid.KSUID
	for ; n > 0 && err == nil; n-- {
		id, err = segmentksuid.NewRandom()
		runtime.KeepAlive(&id)
	}
	return err
}

func ksuidPeers() []Contender {
	fast, usual := func() { segmentksuid.SetRand(segmentksuid.FastRander) }, func() { segmentksuid.SetRand(nil) }
	return []Contender{Stateless(segmentio+"-fast", segmentioLoop).with(fast, usual), Stateless(segmentio, segmentioLoop)}
}

func ksuidContests() []Contest {
	e := entries{format: "ksuid"}
	ids, texts := sample(func(r *rand.ChaCha8) ksuid.ID { return ksuid.ID(randomBytes(r, 20)) })
	theirs, _ := sample(func(r *rand.ChaCha8) segmentksuid.KSUID { return segmentksuid.KSUID(randomBytes(r, 20)) })
	room := textRoom()

	makers := ksuidPeers()
	next, fill := nextOf(ksuid.NewGenerator, ksuidLoop), fillOf[ksuid.ID](ksuid.NewGenerator)
	e.addGeneration(next(nil), fill, makers, makers)
	e.add(New, Stateless(Ours, func(n int) error {
		return Repeat(n, func(int) error { return Use(ksuid.New(), nil) })
	}), makers...)

	peers := textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(theirs[i].Append(room), nil) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(theirs[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(segmentksuid.Parse(texts[i])) }) },
	}.of(segmentio)
	e.addText(peers, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(ksuid.Parse(texts[i])) }) },
	})
	e.addJSON(texts, jsonOf[ksuid.ID](Ours), jsonOf[segmentksuid.KSUID](segmentio))
	return e.contests
}
