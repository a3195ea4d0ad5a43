package workload

import (
	"io"
	"math/rand/v2"

	oklogulid "github.com/oklog/ulid/v2"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/ulid"
)

const oklog = "oklog-ulid"

func ulidLoop(g *ulid.Generator) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

// oklogMonotonic is oklog at its fastest: a step of 1, which draws random bits
// once a tick, and a lock only where goroutines share the reader.
func oklogMonotonic(locked bool) Contender {
	// One reader serves every turn, so that the refills of its buffer are timed.
	var reader oklogulid.MonotonicReader = oklogulid.Monotonic(rand.NewChaCha8([32]byte{}), 1)
	if locked {
		reader = &oklogulid.LockedMonotonicReader{MonotonicReader: reader}
	}
	c := Stateless("oklog-monotonic", func(n int) error { return oklogLoop(reader, n) })
	c.Tuned = true
	return c
}

func oklogLoop(reader oklogulid.MonotonicReader, n int) error {
	entropy := io.Reader(reader)
	return Repeat(n, func(int) error { return Use(oklogulid.New(oklogulid.Now(), entropy)) })
}

func ulidContests() []Contest {
	e := entries{format: "ulid"}
	ids, texts := sample(func(r *rand.ChaCha8) ulid.ID { return ulid.ID(randomBytes(r, 16)) })
	theirs, room := parseAll(texts, oklogulid.MustParse), textRoom()

	oklogMake := Stateless(oklog, func(n int) error {
		return Repeat(n, func(int) error { return Use(oklogulid.Make(), nil) })
	})
	safe := []Contender{oklogMake, oklogMonotonic(true)}
	next, fill := nextOf(ulid.NewGenerator, ulidLoop), fillOf[ulid.ID](ulid.NewGenerator)
	e.addGeneration(next(nil), fill, []Contender{oklogMake, oklogMonotonic(false)}, safe)
	e.add(New, Stateless(Ours, func(n int) error {
		return Repeat(n, func(int) error { return Use(ulid.New(), nil) })
	}), safe...)

	const size = oklogulid.EncodedSize
	peers := textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return theirs[i].MarshalTextTo(room[:size]) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(theirs[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(oklogulid.ParseStrict(texts[i])) }) },
	}.of(oklog)
	e.addText(peers, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(ulid.Parse(texts[i])) }) },
	})
	e.add(AppendBulk,
		Stateless(Ours, inBatches(func(start, end int) error {
			return Use(encoding.AppendBase32s(room, ids[start:end], "\n"), nil)
		})),
		Stateless(oklog, inBatches(func(start, end int) error {
			lines := room
			for _, id := range theirs[start:end] {
				_ = id.MarshalTextTo(lines[len(lines) : len(lines)+size])
				lines = append(lines[:len(lines)+size], '\n')
			}
			return Use(lines, nil)
		})))
	e.addJSON(texts, jsonOf[ulid.ID](Ours), jsonOf[oklogulid.ULID](oklog))
	return e.contests
}
