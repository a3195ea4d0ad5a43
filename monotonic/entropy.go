package monotonic

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"time"
)

const (
	// keyLife is how long random bits from one key may be handed out.
	keyLife = time.Millisecond

	// Each source is cheaper by the byte than the one before and dearer to key, so
	// a key's life moves through them as it is used. Most callers make one ID in a
	// millisecond and never leave crypto/rand. Keying AES allocates, so it comes
	// only past a million IDs a second.
	directBytes = 64
	chachaBytes = 16 << 10
)

// entropy supplies random bytes under the sequencer's lock.
type entropy struct {
	custom io.Reader

	keyedAt time.Duration // since origin
	drawn   int           // since keyedAt, up to chachaBytes
	steady  bool          // the life just before this one drew that much, so AES serves from the start
	keyed   bool          // chacha has this life's key
	chacha  mathrand.ChaCha8
	stream  cipher.Stream // AES-CTR; nil until enough is drawn
	key     [32]byte
}

// expire drops the key if it is too old, and reports whether it did.
func (e *entropy) expire(elapsed time.Duration) bool {
	age := elapsed - e.keyedAt
	if age >= 0 && age < keyLife {
		return false
	}
	e.steady = e.drawn == chachaBytes && age < 2*keyLife
	e.keyedAt, e.drawn, e.keyed, e.stream = elapsed, 0, false, nil
	return true
}

func (e *entropy) read(p []byte) error {
	if len(p) == 0 {
		return nil
	}
	if e.custom != nil {
		if _, err := io.ReadFull(e.custom, p); err != nil {
			return fmt.Errorf("read entropy: %w", err)
		}
		return nil
	}
	e.drawn = min(e.drawn+len(p), chachaBytes)
	switch {
	case e.drawn <= directBytes:
		_, _ = rand.Read(p) // never fails
	case e.drawn == chachaBytes || e.steady:
		if e.stream == nil {
			e.keyStream()
		}
		clear(p)
		e.stream.XORKeyStream(p, p)
	default:
		if !e.keyed {
			_, _ = rand.Read(e.key[:])
			e.chacha.Seed(e.key)
			e.keyed = true
		}
		_, _ = e.chacha.Read(p) // never fails
	}
	return nil
}

func (e *entropy) keyStream() {
	_, _ = rand.Read(e.key[:])
	block, err := aes.NewCipher(e.key[:aes.BlockSize])
	if err != nil {
		panic("monotonic: " + err.Error()) // only for a wrong key size
	}
	e.stream = cipher.NewCTR(block, e.key[aes.BlockSize:])
}
