package judge

import (
	"fmt"
	"math"
	"strings"

	"github.com/idkit/idkit/internal/judge/oracle"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

func (t *trial) needRandomBits() {
	t.needLayout()
	need(t.format.RandomBits > 0 || t.format.IsText, "the format has no random bits of its own in each ID")
}

func checkRandomBits(t *trial) finding {
	if t.format.Unknown() {
		return verdicts.JudgeAlphabet(textsOf(t.sample()))
	}
	t.needRandomBits()
	ids := t.sample()
	if t.format.IsText {
		return t.checkCharacters(ids)
	}
	const enough = 256
	width, random := t.format.PayloadBits(), t.format.RandomBits
	if t.format.Timed() && !t.orderOf(t.dense()).within.Unordered() {
		// Within a tick, the random bits may serve as the counter.
		if paced := t.paced(enough); len(paced) >= enough/2 {
			ids = paced
		} else {
			need(t.guessable(ids).Wrong == 0, t.noClock()+", and too few ticks pass to sample its seeds")
			random = min(random, 16)
		}
	} else if t.format.Version == 7 {
		random = 62 // with no counter, all of rand_b
	}

	ids = ids[:min(len(ids), 8*enough)]
	var stuck []string
	for bit := width - random; bit < width; bit++ {
		ones := 0
		for _, id := range ids {
			ones += t.format.Payload(id.bytes).Bit(bit)
		}
		if verdicts.Strays(ones, len(ids), 0.5) {
			stuck = append(stuck, fmt.Sprint(width-1-bit))
		}
	}
	if len(stuck) > 0 {
		return found(Warn, "%d of the low %d random bits are stuck or biased: %.60s", len(stuck), random, strings.Join(stuck, ", ")).
			ShownBy(ids[0].text, ids[len(ids)/2].text, ids[len(ids)-1].text)
	}
	return found(Pass, "the low %d random bits are balanced", random)
}

// checkCharacters finds a NanoID's stuck places and the bias of a plain modulo.
func (t *trial) checkCharacters(ids []id) finding {
	var total [256]int
	for place := range t.format.Size {
		varies := false
		for _, id := range ids {
			total[id.bytes[place]]++
			varies = varies || id.bytes[place] != ids[0].bytes[place]
		}
		if !varies {
			return found(Warn, "character %d never changes", place+1).ShownBy(ids[0].text, ids[len(ids)-1].text)
		}
	}
	var biased verdicts.Mistakes
	alphabet, drawn := []rune(t.format.Alphabet), len(ids)*t.format.Size
	for place, c := range alphabet {
		biased.Note(!verdicts.Strays(total[place], drawn, 1/float64(len(alphabet))), "%q occurs %d times where %d are due", c, total[place], drawn/len(alphabet))
	}
	return biased.Or(Warn, "characters are too common or too rare", found(Pass, "all %d characters are equally likely", len(alphabet)))
}

// guessable notes each pair in a tick whose step is tiny or repeats the last one.
func (t *trial) guessable(ids []id) *verdicts.Mistakes {
	const tries = 256
	var guessed verdicts.Mistakes
	var last oracle.Payload
	for i := 1; i < len(ids); i++ {
		if a, b := ids[i-1], ids[i]; a.tick == b.tick {
			step := t.format.Payload(b.bytes).Sub(t.format.Payload(a.bytes))
			guessed.Note(step != last && math.Ldexp(step.Fraction(), t.format.PayloadBits()) > tries, "%s then %s", a.text, b.text)
			last = step
		}
	}
	if guessed.Wrong < guessed.Tried/2 {
		guessed.Wrong = 0 // a random step is small now and then
	}
	return &guessed
}

func checkSteps(t *trial) finding {
	t.needRandomBits()
	need(!t.format.IsText, "the format has no steps")
	guessed := t.guessable(t.dense())
	need(guessed.Tried >= 10, "too few IDs shared a tick")
	if guessed.Wrong > 0 && t.format.AddsOne {
		return found(Pass, "the next ID in a tick can be guessed, as the spec prescribes")
	}
	return guessed.Or(Warn, "IDs follow from the one before by a small or constant step", found(Pass, "steps are large and irregular"))
}
