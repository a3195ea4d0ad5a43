package verdicts

import (
	"fmt"
	"slices"
	"strings"
)

// Claims are guarantees that a library's documentation gives and its format's
// spec does not. Breaking one that is claimed is a failure, else a warning.
// Combine them with |.
type Claims uint

const (
	// Ordered claims that each ID is above the one made before it, within a tick too.
	Ordered Claims = 1 << iota
	// OrderedAcrossGoroutines claims the same of calls that do not overlap, from any
	// goroutines.
	OrderedAcrossGoroutines
	// OrderedThroughRollback claims the same when the clock steps back by up to 10 s.
	// Waiting and refusing both keep the claim.
	OrderedThroughRollback
	// UniqueAcrossRestart claims that a node started again at once repeats no ID.
	UniqueAcrossRestart
)

// claimNames are in the order of the bits, as the driver protocol spells them.
var claimNames = [...]string{"ordered", "ordered-across-goroutines", "ordered-through-rollback", "unique-across-restart"}

// threadsClaim is what other languages call OrderedAcrossGoroutines.
const threadsClaim = "ordered-across-threads"

// String returns the names of the claims, as a driver spells them, separated by commas.
func (c Claims) String() string {
	var names []string
	for bit, name := range claimNames {
		if c&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// ParseClaims returns the claims with the given names, as [Claims.String] spells them.
func ParseClaims(names ...string) (Claims, error) {
	var claims Claims
	for _, name := range names {
		if name == threadsClaim {
			name = OrderedAcrossGoroutines.String()
		}
		bit := slices.Index(claimNames[:], name)
		if bit < 0 {
			return 0, fmt.Errorf("unknown claim %.64q; the claims are %v", name, ^Claims(0))
		}
		claims |= 1 << bit
	}
	return claims, nil
}
