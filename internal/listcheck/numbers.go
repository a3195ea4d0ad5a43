package listcheck

import (
	"encoding/binary"
	"fmt"

	"github.com/idkit/idkit/internal/inspect/plausible"
	"github.com/idkit/idkit/internal/judge/oracle"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// A table that has moved from a counter to Snowflakes holds short numbers and long ones.
// Unless the user names the layout, only the long ones are taken to hold a time.

// noTick is the tick of an ID that holds no time, though others in its list do.
const noTick = -1

func (s *stream) isShort(id []byte) bool {
	return s.guessesLayout && binary.BigEndian.Uint64(id) < plausible.LeastDated
}

func (s *stream) tick(id []byte) int64 {
	if s.isShort(id) {
		return noTick
	}
	return s.format.Tick(id)
}

// adoptLayout finds a layout for the long numbers in a list that began with short ones,
// and compares all IDs again in it.
func (s *stream) adoptLayout() {
	if !s.guessesLayout || s.format.Timed() || s.short == s.ids.Len() {
		return
	}
	var long []string
	for i := 0; i < s.ids.Len() && len(long) < detectFrom; i++ {
		if id := s.ids.At(i); !s.isShort(id) {
			long = append(long, s.format.Text(id))
		}
	}
	layout := oracle.Detect(long)
	if layout == nil || !layout.IsNumber() {
		return
	}
	s.format, s.order = layout, order{}
	for _, in := range s.inputs {
		s.last = nil
		for i := in.start; i < in.end; i++ {
			s.follow(s.ids.At(i), i)
		}
	}
}

// assumed ends a sentence about a list's times with what was assumed of its numbers.
func (s *stream) assumed() (text string) {
	if s.guessesLayout && s.format.Timed() {
		text = ", if the layout is " + s.format.Name + "'s"
	}
	if s.short > 0 {
		text += fmt.Sprintf("; %s of under %d digits taken to hold no time, as no --format names a layout", verdicts.Plural(s.short, "number"), plausible.FewestDigits)
	}
	return text
}
