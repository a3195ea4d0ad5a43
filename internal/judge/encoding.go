package judge

import (
	"bytes"
	sqldriver "database/sql/driver"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// specimens returns the same valid IDs on every run: the reference IDs, which
// have the edge cases, and random ones.
func (t *trial) specimens() []id {
	t.needGrammar()
	ids, rng := t.references(), rand.New(rand.NewPCG(9562, 7))
	for range 200 {
		data := t.format.Random(rng)
		ids = append(ids, id{text: t.format.Text(data), bytes: t.format.Binary(data)})
	}
	return ids
}

func roundTrips(m *verdicts.Mistakes) finding {
	return m.Or(Fail, "round trips go wrong", found(Pass, "%s", verdicts.Plural(m.Tried, "round trip")))
}

func checkText(t *trial) finding {
	need(t.Parse != nil, "the subject has no Parse")
	var wrong verdicts.Mistakes
	for _, want := range t.specimens() {
		texts := []string{want.text}
		if t.Text != nil {
			text, err := ask(t, "Text", t.Text, want.bytes)
			if err != nil {
				wrong.Note(false, "Text(%x) gives %s", want.bytes, textOr("", err))
				continue
			}
			texts[0] = text
		}
		if t.format.AnyCase {
			texts = append(texts, strings.ToUpper(want.text), strings.ToLower(want.text))
		}
		for _, text := range texts {
			got, err := ask(t, "Parse", t.Parse, text)
			wrong.Note(err == nil && bytes.Equal(got, want.bytes), "Parse(%.100s) gives %s, want %x", text, hexOr(got, err), want.bytes)
		}
	}
	return roundTrips(&wrong)
}

// through sends each specimen out and back, and shows inspect what was written.
func through[Wire any](t *trial, out, in string, write func([]byte) (Wire, error), read func(Wire) ([]byte, error), inspect func(id, Wire)) *verdicts.Mistakes {
	var wrong verdicts.Mistakes
	for _, want := range t.specimens() {
		wire, err := ask(t, out, write, want.bytes)
		if err != nil && out == "Value" && len(bytes.Trim(want.bytes, "\x00")) == 0 {
			continue // a library may refuse to store an ID that was never set
		}
		if err != nil {
			wrong.Note(false, "%s of %s gives %s", out, want.text, textOr("", err))
			continue
		}
		inspect(want, wire)
		got, err := ask(t, in, read, wire)
		wrong.Note(err == nil && bytes.Equal(got, want.bytes), "%s gives %s, want %x", &call{in, wire}, hexOr(got, err), want.bytes)
	}
	return &wrong
}

func checkBinary(t *trial) finding {
	need(t.Binary.Marshal != nil && t.Binary.Unmarshal != nil, "it needs Subject.Binary, in conformance.Run")
	var foreign verdicts.Mistakes
	trips := through(t, "Binary.Marshal", "Binary.Unmarshal", t.Binary.Marshal, t.Binary.Unmarshal, func(want id, wire []byte) {
		// A TypeID's spec has no binary form, and a library may keep the prefix in its own.
		foreign.Note(t.format.Prefix != "" || bytes.Equal(wire, want.bytes), "%s is written as %.60x", want.text, wire)
	})
	if trips.Wrong > 0 {
		return roundTrips(trips)
	}
	return foreign.Or(Warn, "IDs are not written as their big-endian bytes", roundTrips(trips))
}

func checkJSON(t *trial) finding {
	need(t.JSON.Marshal != nil && t.JSON.Unmarshal != nil, "it needs Subject.JSON, in conformance.Run")
	var malformed, lossy verdicts.Mistakes
	trips := through(t, "JSON.Marshal", "JSON.Unmarshal", t.JSON.Marshal, t.JSON.Unmarshal, func(want id, wire []byte) {
		malformed.Note(json.Valid(wire), "%s is written as %.100s", want.text, wire)
		number, err := strconv.ParseUint(string(wire), 10, 64)
		lossy.Note(err != nil || number <= 1<<53, "%s is written as the number %s", want.text, wire)
	})
	if trips.Wrong > 0 {
		return roundTrips(trips)
	}
	return malformed.Or(Fail, "IDs are not written as JSON", lossy.Or(Warn, "IDs are written as numbers that JavaScript rounds", roundTrips(trips)))
}

func checkSQL(t *trial) finding {
	need(t.Value != nil && t.Scan != nil, "it needs Subject.Value and Scan, in conformance.Run")
	var foreign, refused verdicts.Mistakes
	scan := func(value sqldriver.Value) ([]byte, error) { return t.Scan(value) }
	trips := through(t, "Value", "Scan", t.Value, scan, func(want id, value sqldriver.Value) {
		foreign.Note(sqldriver.IsValue(value), "Value of %s is a %T", want.text, value)
		if text, ok := value.(string); ok {
			got, err := ask(t, "Scan", scan, sqldriver.Value([]byte(text)))
			refused.Note(err == nil, "Scan([]byte(%q)) gives %s", text, textOr("", err))
			foreign.Note(err != nil || bytes.Equal(got, want.bytes), "Scan([]byte(%q)) gives %x, want %x", text, got, want.bytes)
		}
	})
	if trips.Wrong > 0 {
		return roundTrips(trips)
	}
	return foreign.Or(Fail, "values are wrong", refused.Or(Warn, "texts are refused when the driver returns bytes", roundTrips(trips)))
}

func checkUUID(t *trial) finding {
	need(t.format.Size == 16 && t.format.Source != "RFC 9562" && !t.format.IsText, "the format has no other form as a UUID")
	need(t.ToUUID != nil && t.FromUUID != nil, "the subject has no ToUUID and FromUUID")
	var wrong verdicts.Mistakes
	for _, want := range t.specimens() {
		uuid := string(encoding.AppendUUID(nil, (*[16]byte)(want.bytes)))
		got, err := ask(t, "ToUUID", t.ToUUID, want.text)
		wrong.Note(err == nil && strings.EqualFold(got, uuid), "ToUUID(%s) gives %s, want %s", want.text, textOr(got, err), uuid)
		got, err = ask(t, "FromUUID", t.FromUUID, uuid)
		wrong.Note(err == nil && t.sameText(got, want.text), "FromUUID(%s) gives %s, want %s", uuid, textOr(got, err), want.text)
	}
	return wrong.Or(Fail, "conversions go wrong", found(Pass, "%s", verdicts.Plural(wrong.Tried, "conversion")))
}
