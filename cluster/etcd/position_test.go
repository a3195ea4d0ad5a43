package etcd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheLossOfAllButOneMemberCountsAsALoss(t *testing.T) {
	for _, x := range []struct {
		before, after string
		lost          bool
	}{
		{"a", "a", false},
		{"a", "a,b,c", false},
		{"a,b,c", "a,b,c", false},
		{"a,b,c", "a,b", false},
		{"a,b,c", "a,b,d", false},
		{"a,b,c", "c", true},
		{"a,b,c", "c,d,e", true},
	} {
		recorded := "term 2 index 10 voters " + x.before
		present, lost := logPosition{term: 3, index: 50, revision: 7, voters: strings.Split(x.after, ",")}.compareCopy(recorded, 5)
		assert.Equal(t, x.lost, lost, x)
		if x.before != x.after {
			recorded = "term 3 index 50 voters " + x.after
		}
		assert.Equal(t, recorded, present)
	}
}
