package workload

import (
	"math/rand/v2"
	"strconv"
	"time"

	bwmarrinflake "github.com/bwmarrin/snowflake"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
)

const bwmarrin = "bwmarrin-snowflake"

// The usual layouts allow 4,096 IDs a millisecond, and a loop would time the
// wait for the next one. So contests give all 22 low bits to the sequence.
const (
	usualNodeBits = 10
	wideNodeBits  = 0
	wideLayout    = "time41+sequence22"
)

func snowflakeMaker(nodeBits int) maker[*snowflake.Generator] {
	return func(opts *monotonic.Options) (*snowflake.Generator, error) {
		layout := snowflake.Twitter()
		if nodeBits == wideNodeBits {
			var err error
			if layout, err = snowflake.NewLayout(layout.Epoch(), time.Millisecond, wideLayout); err != nil {
				return nil, err
			}
		}
		return snowflake.NewGenerator(layout, 0, opts)
	}
}

func snowflakeLoop(g *snowflake.Generator) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

func bwmarrinNext(nodeBits uint8) Contender {
	return Contender{Library: bwmarrin, Start: func() (Loop, func(), error) {
		// A node copies the layout from package variables, and NewNode derives
		// others from them, so a second call is needed to put all back.
		oldNodeBits, oldStepBits := bwmarrinflake.NodeBits, bwmarrinflake.StepBits
		defer func() {
			bwmarrinflake.NodeBits, bwmarrinflake.StepBits = oldNodeBits, oldStepBits
			_, _ = bwmarrinflake.NewNode(0)
		}()
		bwmarrinflake.NodeBits, bwmarrinflake.StepBits = nodeBits, 22-nodeBits
		node, err := bwmarrinflake.NewNode(0)
		return func(n int) error { return bwmarrinLoop(node, n) }, func() {}, err
	}}
}

func bwmarrinLoop(node *bwmarrinflake.Node, n int) error {
	return Repeat(n, func(int) error { return Use(node.Generate(), nil) })
}

func snowflakeContests() []Contest {
	e := entries{format: "snowflake", settings: ":node=0,layout=" + wideLayout}
	// Twitter's IDs have had 19 digits since 2018.
	draw := func(r *rand.ChaCha8) uint64 { return 1e18 + r.Uint64()%2e18 }
	ids, texts := sample(func(r *rand.ChaCha8) snowflake.ID { return snowflake.ID(draw(r)) })
	theirs, _ := sample(func(r *rand.ChaCha8) bwmarrinflake.ID { return bwmarrinflake.ID(draw(r)) })
	room := textRoom()

	makers := []Contender{bwmarrinNext(wideNodeBits)}
	open := snowflakeMaker(wideNodeBits)
	e.addGeneration(nextOf(open, snowflakeLoop)(nil), fillOf[snowflake.ID](open), makers, makers)

	peers := textLoops{
		append: func(n int) error {
			return Repeat(n, func(i int) error { return Use(strconv.AppendInt(room, theirs[i].Int64(), 10), nil) })
		},
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(theirs[i].String()) }) },
		parse: func(n int) error {
			return Repeat(n, func(i int) error { return Use(bwmarrinflake.ParseString(texts[i])) })
		},
	}.of(bwmarrin)
	e.addText(peers, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(snowflake.Parse(texts[i])) }) },
	})
	e.addJSON(texts, jsonOf[snowflake.ID](Ours), jsonOf[bwmarrinflake.ID](bwmarrin))
	return e.contests
}

func tsidMaker(nodeBits int) maker[*tsid.Generator] {
	return func(opts *monotonic.Options) (*tsid.Generator, error) {
		layout, err := tsid.NewLayout(tsid.DefaultLayout().Epoch(), nodeBits)
		if err != nil {
			return nil, err
		}
		return tsid.NewGenerator(layout, 0, opts)
	}
}

func tsidLoop(g *tsid.Generator) Loop {
	return func(n int) error { return Repeat(n, func(int) error { return Use(g.Next()) }) }
}

func tsidContests() []Contest {
	e := entries{format: "tsid", settings: ":node=0,nodebits=0"}
	ids, texts := sample(func(r *rand.ChaCha8) tsid.ID { return tsid.ID(r.Uint64() >> 1) })
	room := textRoom()

	open := tsidMaker(wideNodeBits)
	e.addGeneration(nextOf(open, tsidLoop)(nil), fillOf[tsid.ID](open), nil, nil)
	e.addText(nil, textLoops{
		append: func(n int) error { return Repeat(n, func(i int) error { return Use(ids[i].AppendText(room)) }) },
		string: func(n int) error { return Repeat(n, func(i int) error { return Keep(ids[i].String()) }) },
		parse:  func(n int) error { return Repeat(n, func(i int) error { return Use(tsid.Parse(texts[i])) }) },
	})
	e.addJSON(texts, jsonOf[tsid.ID](Ours))
	return e.contests
}
