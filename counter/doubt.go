package counter

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/idkit/idkit/internal/sqldb"
)

// These values of a checkpoint's and a stamp's fields are stored, and must never change.
const (
	// historyInDoubt is a checkpoint's History that differs from every real history's digest. A
	// client writes it when it has evidence of a loss that other clients might not find, so that
	// they notice the loss too.
	historyInDoubt = -1

	// floorUnknown marks the first checkpoint of a counter that was found on a promoted
	// server. An earlier checkpoint may have been lost in that promotion.
	floorUnknown = -1

	// timeOfRestored is the time in the stamp of a counter that has certainly been restored.
	// It makes the refusal last even if the evidence fades, or the store then fails over.
	timeOfRestored = -1
)

// historyGrownTo returns the History of a checkpoint whose jump has begun: see [guard.mend]. It is
// a stored format, and is below historyInDoubt.
func historyGrownTo(now int64) int64 { return historyInDoubt - now }

// grownTo is the inverse of historyGrownTo.
func (c Checkpoint) grownTo() (now int64, begun bool) {
	return historyInDoubt - c.History, c.History < historyInDoubt
}

const (
	wasRestored = "the store has been restored from a backup"
	wasRebuilt  = "the store's data has been copied or rebuilt, as by a restore or by maintenance"
)

// digest returns a positive number for a history, or 0 for none.
func digest(history string) int64 {
	if history == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(history))
	return int64(binary.BigEndian.Uint64(sum[:])>>1) | 1
}

// lowest returns the lowest ID that the store says is free.
func (s State) lowest() int64 { return max(s.Record.Next, s.Checkpoint.Floor) }

// showsNoLoss reports whether the store has neither a history nor evidence of a restore.
func (s State) showsNoLoss() bool { return s.History == "" && s.Evidence == "" }

// missedALoss reports whether the store's pulse has counted a loss since the stamp. A counter with
// no stamp may be older than every loss.
func (s State) missedALoss() bool { return s.Found && max(s.Stamp.Time, stampTime(0)) < s.now }

// newStamp returns the stamp, changed to describe the present server and copy of the data.
func (s State) newStamp() Stamp {
	return Stamp{Time: s.Stamp.Time, Rate: s.Stamp.Rate, History: uint32(digest(s.History)), Evidence: s.Evidence}
}

// restore returns s.Restore, corrected for a change of server. Evidence from two different
// servers can differ without any restore.
func (s State) restore() Restore {
	switch sameServer := s.Stamp.History == uint32(digest(s.History)); {
	case s.Stamp.Time == timeOfRestored:
		return Restored
	case s.Stamp == Stamp{}:
		return NotRestored
	case sameServer && s.History != "":
		return s.Restore
	case sameServer: // The store has no history, so this may be a planned move to another server.
		return min(s.Restore, MaybeRestored)
	case s.Restore != NotRestored && s.stampIsFromAncestor():
		return s.Restore
	case s.History == "" || s.Checkpoint.History == 0: // The checkpoint cannot show this change of server.
		return MaybeRestored
	}
	return NotRestored // The evidence is another server's. The checkpoint and the pulse say whether that change has been dealt with.
}

// stampIsFromAncestor reports whether the stamp was written on a server of which the present one
// is a physical copy. A failover between the two changes none of the evidence.
func (s State) stampIsFromAncestor() bool {
	return slices.ContainsFunc(sqldb.Ancestors(s.History), func(history string) bool { return uint32(digest(history)) == s.Stamp.History })
}

// doubt says why the counter may be below an ID in use, or returns "". known is the
// history that the caller last used, which matters only if there is no checkpoint.
// seen is the highest value that the caller had from the store before it read s.
func (s State) doubt(known string, seen int64) string {
	recorded := s.Checkpoint.History
	switch restore := s.restore(); {
	case restore == Restored:
		return wasRestored
	case s.lowest() < seen:
		return wentBack(seen, s.lowest())
	case restore == MaybeRestored:
		return wasRebuilt
	case recorded == historyInDoubt:
		return "a client has seen the stored counter go back, or found another sign of a restore"
	case recorded < historyInDoubt:
		return "a client has begun a jump"
	case s.History != "" && (recorded != 0 && recorded != digest(s.History) || recorded == 0 && known != "" && known != s.History):
		return fmt.Sprintf("the store's history has changed to %q, as in a failover", s.History)
	case s.missedALoss() && s.Stamp == Stamp{}:
		return "the store has had a failover or a restore, and the counter, which may have been added by hand, has no stamp to show that it is newer"
	case s.missedALoss():
		return "a client has found a sign of a failover or a restore since the counter was last used"
	}
	return ""
}

func wentBack(seen, next int64) string {
	return fmt.Sprintf("the stored counter went back from %d to %d", seen, next)
}
