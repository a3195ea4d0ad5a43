package oracle

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/idkit/idkit/internal/format/timescale"
)

// UUIDs of versions 1 and 6 count intervals of 100 ns from the start of the
// Gregorian calendar. Most libraries read a clock of milliseconds and use the
// finer digits as a counter, so the suite takes a millisecond for their tick.
const intervalsPerTick = 10_000

// gregorian returns anyUUID narrowed to version 1 or 6.
func gregorian(anyUUID *Format, version byte) *Format {
	f := *anyUUID
	f.Name, f.Version = fmt.Sprint("uuidv", version), version
	f.Scale = timescale.Must(time.Date(1582, time.October, 15, 0, 0, 0, 0, time.UTC), time.Millisecond, 47)
	return &f
}

// Gregorian reports whether f is a UUID of version 1 or 6.
func (f *Format) Gregorian() bool { return f.Version == 1 || f.Version == 6 }

// Sorts reports whether a later tick makes a higher ID. A UUID of version 1
// starts with the lowest bits of its time, so it does not.
func (f *Format) Sorts() bool { return f.Timed() && f.Version != 1 }

// LastTick returns the highest tick that an ID can hold.
func (f *Format) LastTick() int64 {
	if f.Gregorian() {
		return 1 << 60 / intervalsPerTick
	}
	return f.Scale.Last()
}

func (f *Format) gregorianTick(id []byte) int64 {
	high := binary.BigEndian.Uint64(id)
	intervals := high>>16<<12 | high&0xfff
	if f.Version == 1 {
		intervals = high&0xfff<<48 | high>>16&0xffff<<32 | high>>32
	}
	return int64(intervals / intervalsPerTick)
}

// ByVersion narrows the format of any UUID to version 1 or 6, if each UUID among
// texts has that version. It returns any other format as it is.
func (f *Format) ByVersion(texts []string) *Format {
	if !f.isAnyUUID() {
		return f
	}
	versions, id := map[byte]bool{}, make([]byte, f.Size)
	for _, text := range texts {
		if f.Parse(id, text) == nil {
			versions[id[6]>>4] = true
		}
	}
	for _, version := range []byte{1, 6} {
		if len(versions) == 1 && versions[version] {
			return gregorian(f, version)
		}
	}
	return f
}

func (f *Format) isAnyUUID() bool { return f.Name == "uuid" }
