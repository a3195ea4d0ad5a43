package judge

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/idkit/idkit/internal/judge/oracle"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

func (t *trial) needRandomBits() {
	t.needLayout()
	need(t.format.RandomBits > 0 || t.format.IsText, "the format has no random bits of its own in each ID")
}

// leastSample is the fewest IDs in which a stuck bit strays beyond chance.
const leastSample = 100

func checkRandomBits(t *trial) finding {
	if !t.format.Unknown() {
		t.needRandomBits()
	}
	ids := t.sample()
	need(len(ids) >= leastSample, skippedForSlowness)
	switch {
	case t.format.Unknown():
		return verdicts.JudgeAlphabet(textsOf(ids))
	case t.format.IsText:
		return t.checkCharacters(ids)
	}
	random := t.format.RandomBits
	switch {
	case !t.format.Timed():
	case !t.orderOf(t.dense()).within.Unordered():
		ids, random = t.besideCounter()
	case t.format.Version == 7 && !slices.ContainsFunc(ids, func(made id) bool { return !bytes.Equal(made.bytes[6:8], ids[0].bytes[6:8]) }):
		return found(Warn, "the 12 bits of rand_a hold neither a counter, a fraction of the tick nor random bits").ShownBy(ids[0].text, ids[len(ids)-1].text)
	default:
		random = t.mostRandomBits()
	}
	return t.judgeBits(ids, random)
}

// mostRandomBits returns how many low bits are random unless a counter takes some. Where
// the method is the library's choice, the top 12 may be a fraction of the tick.
func (t *trial) mostRandomBits() int {
	switch {
	case t.format.Version == 7:
		return 62
	case t.format.Name == "ksuid":
		return t.format.PayloadBits() - 16
	}
	return t.format.RandomBits
}

// counterWidth returns how many bits of the payload it takes to order the IDs of a tick, and
// two neighbours. The counter ends at the lowest bit that ever decides between neighbours.
func (t *trial) counterWidth() (width int, pair [2]oracle.Payload) {
	dense := t.dense()
	for i := 1; i < len(dense); i++ {
		if a, b := dense[i-1], dense[i]; a.tick == b.tick && a.below(b) {
			pair = [2]oracle.Payload{t.format.Payload(a.bytes), t.format.Payload(b.bytes)}
			width = max(width, pair[0].SharedBits(pair[1])+1)
		}
	}
	return width, pair
}

// besideCounter returns the bits that are random in a generator whose IDs rise within a
// tick, and IDs in which they were drawn independently.
func (t *trial) besideCounter() (ids []id, random int) {
	counter, pair := t.counterWidth()
	const leastTail = 32 // RFC 9562 leaves so many after its widest counter
	switch tail := t.format.PayloadBits() - counter; {
	case counter == 0:
		random = t.mostRandomBits()
	case tail < leastTail:
		// The random bits are the counter, so only their seeds are random. The top one may be a guard.
		random = max(t.mostRandomBits()-1, t.format.RandomBits)
	default:
		random = min(tail, t.mostRandomBits())
		if pair[0].After(counter) != pair[1].After(counter) {
			return t.sample(), random
		}
	}
	if ids = t.paced(256); len(ids) >= leastSample {
		return ids, random
	}
	need(t.guessable(t.sample()).Wrong == 0, t.noClock()+", and too few ticks pass to sample its seeds")
	return t.sample(), 16
}

// judgeBits judges the lowest bits of the IDs' payloads.
func (t *trial) judgeBits(ids []id, random int) finding {
	// Column 0 is the lowest bit, and has one bit for each ID.
	width, columns := t.format.PayloadBits(), make([][]uint64, random)
	for bit := range columns {
		columns[bit] = make([]uint64, (len(ids)+63)/64)
	}
	for i, made := range ids {
		payload := t.format.Payload(made.bytes)
		for bit, column := range columns {
			column[i/64] |= uint64(payload.Bit(width-1-bit)) << (i % 64)
		}
	}
	uneven := func(a, b []uint64) bool {
		differ := 0
		for i := range a {
			differ += bits.OnesCount64(a[i] ^ b[i])
		}
		return verdicts.Strays(differ, len(ids), 0.5)
	}
	shown := []string{ids[0].text, ids[len(ids)/2].text, ids[len(ids)-1].text}
	var stuck []string
	for bit, column := range slices.Backward(columns) {
		if uneven(column, make([]uint64, len(column))) {
			stuck = append(stuck, fmt.Sprint(bit))
		}
	}
	if len(stuck) > 0 {
		return found(Warn, "%d of the low %d random bits are stuck or biased: %.60s", len(stuck), random, strings.Join(stuck, ", ")).ShownBy(shown...)
	}
	for high, column := range columns {
		if low := slices.IndexFunc(columns[:high], func(other []uint64) bool { return uneven(column, other) }); low >= 0 {
			return found(Warn, "random bit %d follows from bit %d", high, low).ShownBy(shown...)
		}
	}
	if outcome, flawed := t.judgeBytes(ids, random); flawed {
		return outcome
	}
	return found(Pass, "the low %d random bits are balanced and independent", random)
}

// judgeBytes finds byte values that are too rare, as from rand(255), and random bytes that
// are used again, as from a pool that is not refilled.
func (t *trial) judgeBytes(ids []id, random int) (outcome finding, flawed bool) {
	size := min(random/8, 7) // a UUID's variant is in the eighth from the end
	var counts [256]int
	tails := make([]id, len(ids))
	for i, made := range ids {
		tails[i] = id{text: made.text, bytes: made.bytes[len(made.bytes)-size:]}
		for _, value := range tails[i].bytes {
			counts[value]++
		}
	}
	if count, evidence := repeats(tails); count > 0 && size == 7 {
		return found(Warn, "%s end in the same 56 random bits as an earlier one", verdicts.Portion(count, len(ids), "ID")).ShownBy(evidence...), true
	}
	if shared := sharedWithNeighbours(ids, size); shared.Wrong > len(ids)/100+2 {
		return shared.Or(Warn, "IDs share random bytes with the next or the one before", finding{}), true
	}
	var biased verdicts.Mistakes
	drawn := size * len(ids)
	for value, count := range counts {
		// Small counts stray further than the normal distribution says.
		biased.Note(drawn/256 < 100 || !verdicts.Strays(count, drawn, 1.0/256), "0x%02x occurs %d times where %d are due", value, count, drawn/256)
	}
	return biased.Or(Warn, "values of a random byte are too common or too rare", finding{}), biased.Wrong > 0
}

// sharedWithNeighbours notes the IDs in which four of the last size bytes are also at another
// place of a neighbour, as when the slices of a pool overlap.
func sharedWithNeighbours(ids []id, size int) (shared verdicts.Mistakes) {
	const run = 4
	for i := 1; i < len(ids)-1; i++ {
		own, apart := ids[i].bytes, true
		for place := len(own) - size; place+run <= len(own); place++ {
			for _, other := range []id{ids[i-1], ids[i+1]} {
				at := bytes.Index(other.bytes, own[place:place+run])
				apart = apart && (at < 0 || at == place)
			}
		}
		shared.Note(apart, "%s, %s, %s", ids[i-1].text, ids[i].text, ids[i+1].text)
	}
	return shared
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
