package judge

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/idkit/idkit/internal/judge/verdicts"
	"github.com/idkit/idkit/internal/vectors"
)

func checkValid(t *trial) finding {
	t.needGrammar()
	ids := t.sample()
	for _, id := range ids {
		if canonical := t.format.Text(id.bytes); !strings.EqualFold(id.text, canonical) {
			return found(Warn, "the text is not in its canonical form").ShownBy(id.text + " for " + canonical)
		}
	}
	if t.format.Version != 0 {
		return found(Pass, "all have version %d and variant 10", t.format.Version)
	}
	return found(Pass, "all are well formed")
}

// references returns the reference IDs that the subject's format can hold.
func (t *trial) references() []id {
	var ids []id
	for _, row := range vectors.Load[vectors.Row](t.format.Vectors) {
		text, data := row.Text, make([]byte, t.format.Size)
		if t.format.Prefixed {
			text = t.format.Prefix + text[strings.LastIndexByte(text, '_')+1:]
		}
		// A library may stop at a signed 64-bit integer.
		if t.format.Read(data, text) == nil && (!t.format.HasNode && !t.format.Decimal || data[0] < 0x80) {
			ids = append(ids, id{text: text, bytes: row.Bytes()})
		}
	}
	return ids
}

func checkVectors(t *trial) finding {
	t.needGrammar()
	ids := t.references()
	need(len(ids) > 0, "the format has no reference vectors")
	need(t.Parse != nil || t.Text != nil || t.Time != nil && t.format.Timed(), "the subject has no Parse, Text or Time")
	var wrong verdicts.Mistakes
	for _, want := range ids {
		if t.Parse != nil {
			got, err := ask(t, "Parse", t.Parse, want.text)
			wrong.Note(err == nil && bytes.Equal(got, want.bytes), "Parse(%s) gives %s, want %x", want.text, hexOr(got, err), want.bytes)
		}
		if t.Text != nil {
			got, err := ask(t, "Text", t.Text, want.bytes)
			wrong.Note(err == nil && t.sameText(got, want.text), "Text(%x) gives %s, want %s", want.bytes, textOr(got, err), want.text)
		}
		if t.Time != nil && t.format.Timed() {
			got, err := ask(t, "Time", t.Time, want.bytes)
			// A library may read a finer time from the bits after the timestamp.
			right := err == nil && t.format.TickAt(got) == t.format.Tick(want.bytes)
			wrong.Note(right, "Time(%s) gives %s, want %s", want.text, textOr(verdicts.TimeText(got), err), verdicts.TimeText(t.format.Time(want.bytes)))
		}
	}
	return wrong.Or(Fail, "answers are wrong", found(Pass, "%s agree", verdicts.Plural(len(ids), "reference ID")))
}

func (t *trial) sameText(a, b string) bool {
	return a == b || t.format.AnyCase && strings.EqualFold(a, b)
}

func textOr(text string, err error) string {
	if err != nil {
		return fmt.Sprintf("the error %.120q", err)
	}
	return fmt.Sprintf("%.100s", text)
}

func hexOr(data []byte, err error) string { return textOr(fmt.Sprintf("%x", data), err) }
