package judge

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/judge/verdicts"
	"github.com/idkit/idkit/monotonic"
)

// This file has the checks on the node of a Snowflake or TSID.

const skippedForNoNode = "the generator is not given its node: use the variable node in the setup, or Env.Node"

// nodeIn returns the node that a format's spec names.
func nodeIn(format string) (node int, named bool) {
	spec, _ := idkit.ParseSpec(format) // some formats have no spec, and so no node
	return spec.Node()
}

// usualNode is the node of every generator that a check gives no other.
func usualNode(format string) int {
	if node, named := nodeIn(format); named {
		return node
	}
	return 1
}

// takesNode reports whether the subject's generator asks for its node.
func (t *trial) takesNode() bool {
	if t.driver != nil {
		return t.driver.takesNode
	}
	if t.NewGenerator != nil && !t.askedForNode.Load() {
		t.firstText(Env{Clock: monotonic.SystemClock()})
	}
	return t.askedForNode.Load()
}

// A nodeRun is what the generator of one node made.
type nodeRun struct {
	node int
	ids  []id
	full bool // its counter was filled
}

// nodesToTry has the lowest and the highest node, and some that a cut would turn into them.
func (t *trial) nodesToTry() []int {
	nodes := []int{0, 1, 2, 3}
	if count := int(min(t.format.Nodes(), 1<<30)); count > 0 {
		nodes = slices.DeleteFunc([]int{0, 1, 17, count / 2, count/2 - 1, count - 1}, func(node int) bool { return node >= count })
	}
	nodes = append(nodes, usualNode(t.Format))
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// runNodes starts a generator for each node, all in one tick if the clock can be set.
// It leaves out the nodes that the library refuses.
func (t *trial) runNodes() []nodeRun {
	if t.nodeRuns != nil {
		return t.nodeRuns
	}
	var runs []nodeRun
	now := t.stillTime()
	for _, node := range t.nodesToTry() {
		clock, still := t.stillClock(now)
		s, err := t.start(Env{Clock: clock, node: &node, mayRefuse: true})
		if err != nil {
			continue
		}
		if still {
			s.clock.set(now.Add(s.clock.tick)) // a generator may skip the tick that it starts in
		}
		if ids, _ := s.take(1); len(ids) == 1 {
			// A sequence that is too wide shows best in node 0, which has no bit to hide it.
			runs = append(runs, t.runNode(s, node, ids, node == 0 || node == usualNode(t.Format)))
		}
		s.close()
	}
	t.nodeRuns = runs
	return runs
}

// runNode adds a few IDs to ids, or with fill more than the counter holds.
func (t *trial) runNode(s *source, node int, ids []id, fill bool) nodeRun {
	switch {
	case !fill || t.format.Nodes() == 0:
		more, _ := s.take(min(few, t.batch))
		return nodeRun{node: node, ids: append(ids, more...)}
	case s.clock == nil:
		b, full := t.fillLive(s)
		return nodeRun{node, append(ids, b.ids...), full}
	}
	now, _ := s.clock.peek()
	b := (&stage{s, now}).burst(ids, t.capacity()+few)
	return nodeRun{node, b.ids, len(b.ids) > t.capacity() || b.refusal != nil || b.waited > 0}
}

// anyNode stands for a node that the suite does not know, and that must only stay the same.
const anyNode = -1

func checkNode(t *trial) finding {
	need(t.format.Nodes() > 0, "the format has no known node")
	sample, takes, usual := t.sample(), t.takesNode(), anyNode
	if _, named := nodeIn(t.Format); named || takes && t.Next == nil {
		usual = usualNode(t.Format)
	}
	need(takes || usual != anyNode || t.format.Name != "tsid" || strings.Contains(t.Format, "nodebits"),
		"a TSID may have any number of node bits: name them, as in tsid:nodebits=10,node=1")
	runs := []nodeRun{{node: usual, ids: sample}}
	switch {
	case takes:
		runs = append(runs, t.runNodes()...)
	case t.hasClock():
		stage, first := t.newStage(Env{})
		runs = append(runs, t.runNode(stage.source, usual, first, true))
	default:
		runs = append(runs, t.runNode(t.live(), usual, nil, true))
	}

	full := false
	for _, run := range runs {
		if outcome, wrong := t.judgeNode(run); wrong {
			return outcome
		}
		full = full || run.full
	}
	outcome := found(Pass, "every ID has its generator's node")
	if usual == anyNode && !takes {
		outcome = found(Pass, "each generator keeps one node, but the spec does not say which is right")
	}
	if full {
		outcome.Detail += ", under a full counter too"
	}
	return outcome
}

func (t *trial) judgeNode(run nodeRun) (outcome finding, wrong bool) {
	want := int64(run.node)
	if run.node == anyNode && len(run.ids) > 0 {
		want = t.format.Node(run.ids[0].bytes)
	}
	var strangers verdicts.Mistakes
	for _, made := range run.ids {
		got := t.format.Node(made.bytes)
		strangers.Note(got == want, "%s holds node %d", made.text, got)
	}
	outcome = strangers.Or(Fail, fmt.Sprintf("IDs from node %d hold another node", want), finding{})
	if t.guessedFormat { // a sound library may divide these bits otherwise
		outcome.Verdict = Warn
		outcome.Detail += ", if the layout is " + t.format.Name + "'s; --format names another"
	}
	return outcome, strangers.Wrong > 0
}

func checkNodes(t *trial) finding {
	need(t.takesNode(), skippedForNoNode)
	runs := t.runNodes()
	need(len(runs) > 1, "the library refuses the other nodes")
	owners, byBits := map[string]int{}, map[int64]nodeRun{}
	var names []string
	for _, run := range runs {
		for _, made := range run.ids {
			if owner, seen := owners[string(made.bytes)]; seen && owner != run.node {
				return found(Fail, "nodes %d and %d make the same ID", owner, run.node).ShownBy(made.text)
			}
			owners[string(made.bytes)] = run.node
		}
		names = append(names, fmt.Sprint(run.node))
		if t.format.Nodes() == 0 || t.guessedFormat {
			continue
		}
		// Generators whose ticks or counters differ by chance would otherwise pass.
		bits := t.format.Node(run.ids[0].bytes)
		if other, seen := byBits[bits]; seen {
			return found(Fail, "nodes %d and %d both write node %d", other.node, run.node, bits).ShownBy(other.ids[0].text, run.ids[0].text)
		}
		byBits[bits] = run
	}
	if _, still := t.stillClock(time.Now()); !still && len(byBits) == 0 {
		return found(Skip, "%s", t.noClock())
	}
	return found(Pass, "nodes %s share no ID", strings.Join(names, ", "))
}

func checkNodeRange(t *trial) finding {
	count := t.format.Nodes()
	need(count > 0 && count < math.MaxInt32, "the format has no known node")
	need(t.takesNode(), skippedForNoNode)
	need(!t.guessedFormat, "the layout is a guess: name it with --format")
	// A crash is a refusal too: a setup that ignores the constructor's error leaves a nil generator.
	var text string
	t.guard(make(chan finding, 1), func() finding {
		text = t.firstText(Env{Clock: monotonic.SystemClock(), node: new(int(count))})
		return finding{Verdict: Pass}
	})
	if text == "" {
		return found(Pass, "refuses node %d", count)
	}
	return found(Warn, "takes node %d, though the highest is %d", count, count-1).ShownBy(fmt.Sprintf("%.80s", text))
}
