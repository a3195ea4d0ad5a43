package judge

import (
	"bytes"
	sqldriver "database/sql/driver"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/monotonic"
)

// A fault is one mistake that the toy libraries can be told to make.
type fault int

const (
	sound fault = iota
	wrongVersion
	wrongVariant
	secondsForMillis
	localTime
	littleEndianTime
	noCounter
	clockOutsideLock
	counterWraps
	counterSpillsIntoVersion
	borrows
	failsWhenFull
	spins
	followsRollback
	followsLongRollback
	sleepsOffRollback
	refusalResets
	neverRecovers
	fixedSeed
	stuckBit
	zeroTail
	timeWraps
	reusesFirstTick
	sameID
	gallops
	sleepsWhenFullAndBehind
	fractionOnly
	forkKeepsSeed
)

// A toy is a UUIDv7 generator with a 12-bit counter, or a Snowflake generator.
type toy struct {
	fault     fault
	snowflake bool
	clock     monotonic.Clock
	seed      rand.PCG
	rng       *rand.Rand

	mu      sync.Mutex
	last    int64
	counter uint64
	failed  bool
}

const twitterEpoch = 1288834974657

var errToy = errors.New("toy: refused")

func newToy(f fault, snowflake bool, clock monotonic.Clock) *toy {
	g := &toy{fault: f, snowflake: snowflake, clock: clock, last: -1, seed: *rand.NewPCG(rand.Uint64(), 0)}
	if g.rng = rand.New(&g.seed); f == fixedSeed {
		g.seed.Seed(1, 2)
	}
	if snowflake && f != reusesFirstTick {
		g.last, g.counter = g.now(), 4095
	}
	return g
}

// forked returns the copy of g that a child process would have.
func (g *toy) forked() *toy {
	child := newToy(g.fault, g.snowflake, g.clock)
	if child.last, child.counter = g.last, g.counter; g.fault == forkKeepsSeed {
		child.seed = g.seed
	}
	return child
}

func (g *toy) now() int64 {
	switch now := g.clock.Now(); g.fault {
	case secondsForMillis:
		return now.Unix()
	case localTime:
		return now.Add(2 * time.Hour).UnixMilli()
	default:
		return now.UnixMilli()
	}
}

func (g *toy) next() (string, error) {
	var now int64
	if g.fault == clockOutsideLock {
		now = g.now()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.fault != clockOutsideLock {
		now = g.now()
	}
	if err := g.advance(now); err != nil {
		return "", err
	}
	if g.snowflake {
		tick := g.last - twitterEpoch
		if (tick < 0 || tick >= 1<<41) && g.fault != timeWraps {
			return "", errToy
		}
		return strconv.FormatInt(tick<<22|1<<12|int64(g.counter), 10), nil
	}
	if (g.last < 0 || g.last >= 1<<48) && g.fault != timeWraps {
		return "", errToy
	}
	return g.uuid(), nil
}

func (g *toy) advance(now int64) error {
	behind := g.last - now
	switch {
	case behind > 0 && g.fault == refusalResets:
		g.last = now
		return errToy
	case behind > 0 && g.fault == neverRecovers, g.failed:
		g.failed = true
		return errToy
	case behind > 0 && g.fault == sleepsOffRollback:
		g.clock.Sleep(time.Duration(behind) * time.Millisecond)
	case behind > 0 && g.fault == gallops:
		g.last, g.counter = g.last+1, 0
		return nil
	case behind < 0,
		behind > 0 && (g.fault == followsRollback || g.fault == clockOutsideLock),
		behind > 5000 && g.fault == followsLongRollback:
		g.last, g.counter = now, 0
		return nil
	}
	if g.counter++; g.counter < 4096 || g.fault == counterSpillsIntoVersion {
		return nil
	}
	switch {
	case g.fault == counterWraps:
	case g.fault == borrows, behind > 1000 && g.fault != sleepsWhenFullAndBehind:
		g.last++
	case g.fault == failsWhenFull:
		g.counter--
		return errToy
	default:
		for ; now <= g.last; now = g.now() {
			if g.fault != spins {
				g.clock.Sleep(time.Millisecond)
			}
		}
		g.last = now
	}
	g.counter = 0
	return nil
}

func (g *toy) uuid() string {
	hi, lo := uint64(g.last)<<16+0x7000+g.counter, 1<<63|g.rng.Uint64()>>2
	switch g.fault {
	case wrongVersion:
		hi ^= 0x3000
	case wrongVariant:
		lo |= 1 << 62
	case noCounter:
		hi = hi&^0xfff | g.rng.Uint64()>>52
	case fractionOnly:
		hi = hi&^0xfff | uint64(g.clock.Now().Nanosecond())%1e6*4096/1e6
	case stuckBit:
		lo |= 1 << 13
	case zeroTail:
		hi, lo = hi&^0xfff, 1<<63|g.counter
	case sameID:
		hi, lo = hi&^0xfff, 1<<63
	}
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], hi)
	binary.BigEndian.PutUint64(id[8:], lo)
	if g.fault == littleEndianTime {
		id[4], id[5] = id[5], id[4]
	}
	return string(encoding.AppendUUID(nil, &id))
}

func parseUUID(text string) ([]byte, error) {
	var id [16]byte
	return id[:], encoding.ParseUUID(&id, text)
}

func uuidText(id []byte) (string, error) {
	return string(encoding.AppendUUID(nil, (*[16]byte)(id))), nil
}

func toyGenerator(f fault, snowflake bool) func(Env) (Generator, error) {
	return func(env Env) (Generator, error) { return Generator{Next: newToy(f, snowflake, env.Clock).next}, nil }
}

const everyClaim = Ordered | OrderedAcrossGoroutines | OrderedThroughRollback | UniqueAcrossRestart

// toyUUID supplies all that a UUID library can.
func toyUUID(f fault) Subject {
	return Subject{
		Name: "toy", Format: "uuidv7", Claims: everyClaim, NewGenerator: toyGenerator(f, false),
		Parse: parseUUID, Text: uuidText,
		Time: func(id []byte) (time.Time, error) {
			return time.UnixMilli(int64(binary.BigEndian.Uint64(id) >> 16)), nil
		},
		Binary: Codec{
			Marshal: func(id []byte) ([]byte, error) { return id, nil },
			Unmarshal: func(data []byte) ([]byte, error) {
				if len(data) != 16 {
					return nil, errToy
				}
				return data, nil
			},
		},
		JSON: Codec{
			Marshal:   func(id []byte) ([]byte, error) { text, _ := uuidText(id); return json.Marshal(text) },
			Unmarshal: func(data []byte) ([]byte, error) { return parseUUID(string(bytes.Trim(data, `"`))) },
		},
		Value: func(id []byte) (sqldriver.Value, error) { return uuidText(id) },
		Scan: func(src any) ([]byte, error) {
			switch src := src.(type) {
			case string:
				return parseUUID(src)
			case []byte:
				return parseUUID(string(src))
			}
			return nil, errToy
		},
	}
}

func toySnowflake(f fault) Subject {
	return Subject{Name: "toy", Format: "snowflake", Claims: everyClaim, NewGenerator: toyGenerator(f, true)}
}

// clockless hides the clock, as a package-level generator does.
func clockless(s Subject) Subject {
	g, _ := s.NewGenerator(Env{Clock: monotonic.SystemClock()})
	s.Next, s.NewGenerator = g.Next, nil
	return s
}

func with(s Subject, change func(*Subject)) Subject {
	change(&s)
	return s
}
