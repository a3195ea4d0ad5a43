package tsid

import (
	"fmt"
	"math/bits"
	"os"
	"strconv"
	"strings"
)

// NewFromEnv returns a generator that is set up as the Java libraries are. TSIDCREATOR_NODE
// (or TSID_NODE) is the node. TSIDCREATOR_NODE_COUNT (or TSID_NODE_COUNT) replaces the
// layout's node bits with as many as that count needs. Values are decimal, hex after 0x or #,
// or octal after 0.
//
// Unlike those libraries, it returns an error for a value that is empty, mistyped or too
// large, and for two names of one setting that disagree. A node that is not set is an error
// too: those libraries pick one at random, which two processes may share.
func NewFromEnv(layout Layout, opts *Options) (*Generator, error) {
	nodeBits, countVar, err := nodeBitsFromEnv()
	switch {
	case err != nil:
	case countVar == "":
	case layout.kept && nodeBits != layout.NodeBits():
		err = fmt.Errorf("%s: %d node bits were asked for, but %s needs %d; give a node too, or unset the variable", name, layout.NodeBits(), countVar, nodeBits)
	default:
		layout, err = NewLayout(layout.Epoch(), nodeBits)
	}
	if err != nil {
		return nil, err
	}
	node, nodeVar, err := lookUp("NODE")
	switch {
	case err != nil:
		return nil, err
	case nodeVar == "":
		return nil, fmt.Errorf("%s: a node is never defaulted: set TSIDCREATOR_NODE or a spec's node=N, from 0 to %d, or use a lease", name, layout.Nodes()-1)
	case node >= layout.Nodes():
		return nil, fmt.Errorf("%s: %s is %d, want 0 to %d", name, nodeVar, node, layout.Nodes()-1)
	}
	return NewGenerator(layout, node, opts)
}

// KeepNodeBits returns l with a mark that says that its node bits were chosen on purpose,
// whatever the environment holds. The setting nodebits in a spec has the same effect.
//
// Generators with different node bits can make the same ID on different nodes. So if
// TSIDCREATOR_NODE_COUNT (or TSID_NODE_COUNT) asks for other than the default 10 bits,
// [NewGenerator], [NewLeased] and [NewBackfill] refuse a layout that has 10 and no mark.
// [NewFromEnv] refuses a marked layout that disagrees with the count.
func (l Layout) KeepNodeBits() Layout { return Layout{bits: l.bits, kept: true} }

// forIssuing makes the check that KeepNodeBits describes, and returns l without the mark.
func (l Layout) forIssuing() (Layout, error) {
	nodeBits, variable, _ := nodeBitsFromEnv() // no generator can start from an invalid count, so ignore it
	if variable != "" && nodeBits != l.NodeBits() && l.NodeBits() == defaultLayout.NodeBits() && !l.kept {
		return Layout{}, fmt.Errorf("%s: the layout has the default %d node bits, but %s gives %d to the generators that read it, "+
			"so different nodes could make the same ID; say which is meant with nodebits=%[4]d or nodebits=%[2]d in the spec "+
			"(in package tsid, NewLayout or KeepNodeBits), or unset the variable", name, l.NodeBits(), variable, nodeBits)
	}
	return Layout{bits: l.bits}, nil
}

// nodeBitsFromEnv returns the node bits that the environment's node count needs, and
// the variable that has the count, or "" if none has.
func nodeBitsFromEnv() (nodeBits int, variable string, err error) {
	count, variable, err := lookUp("NODE_COUNT")
	switch {
	case variable == "":
		return 0, "", err
	case count < 1 || count > 1<<maxNodeBits:
		return 0, "", fmt.Errorf("%s: %s is %d, want 1 to %d", name, variable, count, 1<<maxNodeBits)
	}
	return bits.Len(uint(count - 1)), variable, nil
}

// lookUp reads a setting under both libraries' names. variable is the one that
// was set, or "" if neither was.
func lookUp(setting string) (value int, variable string, err error) {
	for _, key := range []string{"TSIDCREATOR_" + setting, "TSID_" + setting} {
		text, ok := os.LookupEnv(key)
		if !ok {
			continue
		}
		n, err := decodeInteger(text)
		if err != nil {
			return 0, "", fmt.Errorf("%s: %s is %.40q, want a whole number from 0 to %d", name, key, text, 1<<maxNodeBits)
		}
		if variable != "" && n != value {
			return 0, "", fmt.Errorf("%s: %s is %d but %s is %d", name, variable, value, key, n)
		}
		value, variable = n, key
	}
	return value, variable, nil
}

// decodeInteger reads the unsigned spellings of Java's Integer.decode.
func decodeInteger(text string) (int, error) {
	base := 10
	switch lower := strings.ToLower(text); {
	case strings.HasPrefix(lower, "0x"):
		text, base = text[2:], 16
	case strings.HasPrefix(text, "#"):
		text, base = text[1:], 16
	case strings.HasPrefix(text, "0"):
		base = 8
	}
	n, err := strconv.ParseUint(text, base, 31)
	return int(n), err
}
