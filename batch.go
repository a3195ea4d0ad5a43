package idkit

import (
	"encoding/binary"
	"slices"

	"github.com/idkit/idkit/encoding"
)

// AppendStrings appends the text of [ID.String] for each ID to dst, and sep after
// each. For UUIDs and ULIDs it is several times as fast as a loop.
func AppendStrings(dst []byte, ids []ID, sep string) []byte {
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && n < batchSize && ids[n].kind == ids[0].kind {
			n++
		}
		dst, ids = appendRun(dst, ids[:n], sep), ids[n:]
	}
	return dst
}

// appendRun appends at most batchSize IDs of one kind, and sep after each.
func appendRun(dst []byte, ids []ID, sep string) []byte {
	c := ids[0].codec()
	switch c.name() {
	case "uuid", "uuidv4", "uuidv7":
		var batch [batchSize][16]byte
		return encoding.AppendUUIDs(dst, gather(&batch, ids), sep)
	case "ulid":
		var batch [batchSize][16]byte
		return encoding.AppendBase32s(dst, gather(&batch, ids), sep)
	}
	dst = slices.Grow(dst, len(ids)*(c.textLength()+len(sep)))
	if _, isDecimal := c.(snowflakeCodec); isDecimal {
		for i := range ids {
			dst = append(encoding.AppendDecimal(dst, ids[i].hi), sep...)
		}
		return dst
	}
	for _, id := range ids {
		dst = append(c.appendText(dst, id), sep...)
	}
	return dst
}

func gather(batch *[batchSize][16]byte, ids []ID) [][16]byte {
	for i := range ids {
		binary.BigEndian.PutUint64(batch[i][:8], ids[i].hi)
		binary.BigEndian.PutUint64(batch[i][8:], ids[i].mid)
	}
	return batch[:len(ids)]
}
