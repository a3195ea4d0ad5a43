package inspect

import (
	"sync"
	"sync/atomic"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/format/notation"
)

const (
	numberSize   = 8
	objectIDSize = 12
	uuidSize     = 16
	uuidLength   = 36
)

var (
	anyUUID  = idkit.MustParseSpec("uuid")
	uuidv4   = idkit.MustParseSpec("uuidv4")
	ulid     = idkit.MustParseSpec("ulid")
	flake    = idkit.MustParseSpec("flake")
	objectID = idkit.MustParseSpec("objectid")
	xid      = idkit.MustParseSpec("xid")
	ksuid    = idkit.MustParseSpec("ksuid")
)

var presetInfo = sync.OnceValue(func() map[idkit.Spec]*idkit.Info {
	infos := map[idkit.Spec]*idkit.Info{}
	for _, spec := range idkit.Formats() {
		infos[spec] = new(spec.Info())
	}
	return infos
})

// lastInfo caches the Info of the latest spec that is not a preset. A map would let a server's
// clients fill the memory.
var lastInfo atomic.Pointer[specInfo]

type specInfo struct {
	spec idkit.Spec
	info idkit.Info
}

// infoOf is spec.Info with a cache. The result must not be changed.
func infoOf(spec idkit.Spec) *idkit.Info {
	if info, ok := presetInfo()[spec]; ok {
		return info
	}
	last := lastInfo.Load()
	if last == nil || last.spec != spec {
		last = &specInfo{spec, spec.Info()}
		lastInfo.Store(last)
	}
	return &last.info
}

// spellsNumber reports whether the format writes a 64-bit number in other digits than decimal.
func spellsNumber(spec idkit.Spec) bool {
	const shortestDecimal = 15
	info := infoOf(spec)
	return info.Size == numberSize && info.Tick > 0 && (notation.Of(info) == notation.Padded || info.ReadOnly && info.TextLength < shortestDecimal)
}

func asUUID(b []byte) idkit.ID {
	uuid, _ := anyUUID.FromBytes(b) // any 16 bytes are one
	return uuid
}
