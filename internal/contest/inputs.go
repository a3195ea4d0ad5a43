package contest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
)

const (
	// inputs is how many IDs a loop rotates through. With a few, the processor
	// learns a parser's branches.
	inputs = 4096

	// batch is how many IDs go to one call of Fill, of a bulk encoder or of encoding/json.
	batch = 1024
)

// sample returns IDs that are the same in every run, and their texts.
func sample[T fmt.Stringer](draw func(*rand.ChaCha8) T) (*[inputs]T, *[inputs]string) {
	random, ids, texts := rand.NewChaCha8([32]byte{}), new([inputs]T), new([inputs]string)
	for i := range ids {
		ids[i] = draw(random)
		texts[i] = ids[i].String()
	}
	return ids, texts
}

func randomBytes(random *rand.ChaCha8, n int) []byte {
	b := make([]byte, n)
	_, _ = random.Read(b) // never fails
	return b
}

func randomUUID(random *rand.ChaCha8, version byte) [16]byte {
	id := [16]byte(randomBytes(random, 16))
	id[6], id[8] = id[6]&0x0f|version<<4, id[8]&0x3f|0x80
	return id
}

// textRoom returns a buffer that holds a batch of any format's text.
func textRoom() []byte { return make([]byte, 0, batch*64) }

// jsonContenders returns a library's entries for MarshalJSON and UnmarshalJSON:
// arrays of its type T through encoding/json.
func jsonContenders[T any](library string, texts *[inputs]string) (marshal, unmarshal Contender) {
	start := func(loop func(ids []T, document func(start, end int) []byte) Loop) Contender {
		return Contender{library, func() (Loop, func(), error) {
			whole, err := json.Marshal(texts)
			if err != nil {
				return nil, nil, err
			}
			// The texts have one length, so a batch is a slice of the whole.
			width, part := len(texts[0])+len(`"",`), textRoom()
			document := func(start, end int) []byte {
				return append(append(append(part, '['), whole[1+start*width:end*width]...), ']')
			}
			var ids []T
			err = json.Unmarshal(whole, &ids)
			return loop(ids, document), func() {}, err
		}}
	}
	marshal = start(func(ids []T, _ func(int, int) []byte) Loop {
		return inBatches(func(start, end int) error { return use(json.Marshal(ids[start:end])) })
	})
	unmarshal = start(func(ids []T, document func(int, int) []byte) Loop {
		return inBatches(func(start, end int) error { return json.Unmarshal(document(start, end), &ids) })
	})
	return marshal, unmarshal
}

// A jsonType makes the JSON entries of one library's ID type.
type jsonType func(texts *[inputs]string) (marshal, unmarshal Contender)

func jsonOf[T any](library string) jsonType {
	return func(texts *[inputs]string) (Contender, Contender) { return jsonContenders[T](library, texts) }
}

func (e *entries) addJSON(texts *[inputs]string, types ...jsonType) {
	marshals, unmarshals := make([]Contender, len(types)), make([]Contender, len(types))
	for i, contenders := range types {
		marshals[i], unmarshals[i] = contenders(texts)
	}
	e.add(MarshalJSON, marshals[0], marshals[1:]...)
	e.add(UnmarshalJSON, unmarshals[0], unmarshals[1:]...)
}

// parseAll returns the same inputs in a peer's type.
func parseAll[T any](texts *[inputs]string, mustParse func(string) T) *[inputs]T {
	ids := new([inputs]T)
	for i, text := range texts {
		ids[i] = mustParse(text)
	}
	return ids
}
