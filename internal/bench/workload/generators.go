package workload

import (
	"io"
	"slices"
	"sync/atomic"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/machine"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/ulid"
	"github.com/idkit/idkit/uuidv7"
)

var floorCount atomic.Int64

// floorLoop does the least that makes an ordered ID: it tells the time and takes a number.
func floorLoop(n int) error {
	return Repeat(n, func(int) error { return Use(machine.Cycles()+floorCount.Add(1), nil) })
}

// A maker opens a format's generator.
type maker[G io.Closer] func(*monotonic.Options) (G, error)

// A nextMaker returns our entry for a format's Next under some options.
type nextMaker func(*monotonic.Options) Contender

// nextOf runs a loop on a new generator. Each format spells its loop out, so that
// Next is called as directly as a peer's function is, and not through a dictionary.
func nextOf[G io.Closer](open maker[G], loopOn func(G) Loop) nextMaker {
	return func(opts *monotonic.Options) Contender {
		return Contender{Library: Ours, Start: func() (Loop, func(), error) {
			g, err := open(opts)
			if err != nil {
				return nil, nil, err
			}
			// Only a generator with a lease can fail to close.
			return loopOn(g), func() { _ = g.Close() }, nil
		}}
	}
}

type filler[T any] interface {
	io.Closer
	Fill(dst []T) (int, error)
}

// fillOf returns our entry for a format's Fill.
func fillOf[T any, G filler[T]](open maker[G]) Contender {
	ids := make([]T, batch)
	return nextOf(open, func(g G) Loop {
		return inBatches(func(start, end int) error { return Use(g.Fill(ids[:end-start])) })
	})(nil)
}

func anyLoop(g idkit.Generator[idkit.ID]) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

// addGeneration adds the contests in which our Next or Fill meets the peers'
// one way to make an ID. shared are the peers that goroutines may share.
func (e *entries) addGeneration(next, fill Contender, peers, shared []Contender) {
	e.add(Next, next, peers...)
	e.add(OverFloor, next, Stateless(Floor, floorLoop))
	open := func(*monotonic.Options) (idkit.Generator[idkit.ID], error) { return idkit.New(e.format + e.settings) }
	e.add(NextAny, nextOf(open, anyLoop)(nil), Contender{Library: Typed, Start: next.Start})
	e.add(NextParallel, next, shared...)
	for _, op := range Spaced() {
		e.add(op, next, shared...)
	}
	e.add(Fill, fill, peers...)
}

// with returns c, tuned by a process-wide setting.
func (c Contender) with(set, reset func()) Contender {
	return Contender{Library: c.Library, Tuned: true, Start: func() (Loop, func(), error) {
		loop, stop, err := c.Start()
		if err != nil {
			return nil, nil, err
		}
		set()
		return loop, func() { reset(); stop() }, nil
	}}
}

// A Service is a main format's Next as a service would set it up, with the
// usual layout where there is a choice.
type Service struct {
	Format string
	Ours   func(*monotonic.Options) Contender
	Peers  []Contender
}

// Services returns the main formats, for measurements of latency.
func Services() []Service {
	return []Service{
		{"uuidv7", nextOf(uuidv7.NewGenerator, uuidv7Loop), untuned(uuidv7Peers())},
		{"ulid", nextOf(ulid.NewGenerator, ulidLoop), []Contender{oklogMonotonic(true)}},
		{"ksuid", nextOf(ksuid.NewGenerator, ksuidLoop), untuned(ksuidPeers())},
		{"tsid", nextOf(tsidMaker(usualNodeBits), tsidLoop), nil},
		TwitterService(),
	}
}

func untuned(peers []Contender) []Contender {
	return slices.DeleteFunc(peers, func(c Contender) bool { return c.Tuned })
}

// TwitterService returns Snowflake in Twitter's layout, which has a ceiling.
func TwitterService() Service {
	return Service{"snowflake", nextOf(snowflakeMaker(usualNodeBits), snowflakeLoop), []Contender{bwmarrinNext(usualNodeBits)}}
}

// Contenders returns ours with the default options, then the peers.
func (s Service) Contenders() []Contender { return append([]Contender{s.Ours(nil)}, s.Peers...) }
