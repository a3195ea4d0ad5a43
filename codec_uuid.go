package idkit

import (
	"errors"
	"time"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/marshal"
	"github.com/idkit/idkit/uuidv7"
)

const (
	uuidSize   = 16
	uuidLength = 36

	// gregorianEpoch is 1582-10-15, from which versions 1 and 6 count, in Unix seconds.
	gregorianEpoch = -12219292800
)

// uuidVersion returns 0 for a UUID of another variant, as Nil and Max are.
func uuidVersion(id ID) int {
	if id.mid>>62 != 0b10 {
		return 0
	}
	return int(id.hi >> 12 & 0xf)
}

// uuidTime returns the time of a UUID of version 1, 6 or 7.
func uuidTime(id ID) (time.Time, bool) {
	var count uint64 // of 100 ns
	switch high := id.hi; uuidVersion(id) {
	case 1:
		count = high&0xfff<<48 | high>>16&0xffff<<32 | high>>32
	case 6:
		count = high>>16<<12 | high&0xfff
	case 7:
		return toArray[uuidv7.ID](id).Time(), true
	default:
		return time.Time{}, false
	}
	return time.Unix(gregorianEpoch+int64(count/1e7), int64(count%1e7)*100).UTC(), true
}

// byVersion gives a UUID the format of its version, whichever spec read it, so
// that equal UUIDs are equal IDs.
func byVersion(id ID, err error) (ID, error) {
	switch uuidVersion(id) {
	case 4:
		id.kind = presets()["uuidv4"].kind
	case 7:
		id.kind = presets()["uuidv7"].kind
	default:
		id.kind = presets()["uuid"].kind
	}
	return id, err
}

// A versionCodec reads one version of UUID, and Nil and Max, which have none.
type versionCodec struct{ codec }

func (c versionCodec) configure(*settings) codec      { return c }
func (c versionCodec) parse(text string) (ID, error)  { return byVersion(c.codec.parse(text)) }
func (c versionCodec) fromBytes(b []byte) (ID, error) { return byVersion(c.codec.fromBytes(b)) }

// uuidCodec reads UUIDs of any version.
type uuidCodec struct{ readOnly }

func (uuidCodec) name() string                { return "uuid" }
func (c uuidCodec) configure(*settings) codec { return c }
func (uuidCodec) settings() []string          { return nil }
func (uuidCodec) size() int                   { return uuidSize }
func (uuidCodec) textLength() int             { return uuidLength }

func (uuidCodec) info() Info {
	return Info{Fields: fields("high48+version4+middle12+variant2+low62"), Order: OrderNone, ReadOnly: true}
}

func (uuidCodec) parse(text string) (ID, error) {
	var uuid [uuidSize]byte
	err := encoding.ParseUUID(&uuid, text)
	return byVersion(fromArray(uuid, err))
}

func (c uuidCodec) fromBytes(b []byte) (ID, error) {
	var uuid [uuidSize]byte
	copy(uuid[:], b)
	return byVersion(fromArray(uuid, marshal.CheckSize(c.name(), b, uuidSize)))
}

func (uuidCodec) appendText(dst []byte, id ID) []byte {
	uuid := toArray[[uuidSize]byte](id)
	return encoding.AppendUUID(dst, &uuid)
}

func (uuidCodec) time(id ID) (time.Time, bool) { return uuidTime(id) }

func (uuidCodec) newAt(time.Time) (ID, error) {
	return ID{}, errors.New("uuid: this spec only reads IDs; use uuidv7")
}
