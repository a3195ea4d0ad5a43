package monotonic

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/idkit/idkit/internal/machine"
)

const (
	// There are three sources of random bytes, and each costs less per byte than the one before
	// but more to set up. The choice depends on how many bytes were used in this period (see
	// period.go) or the last. Setting up the third source allocates, so it serves only above
	// about a million IDs a second.
	directBytes = 24       // up to here, crypto/rand itself
	blockBytes  = 16 << 10 // up to here, expandBlocks; beyond, AES-CTR with a new key
)

// entropy supplies random bytes. It is used under the sequencer's lock.
type entropy struct {
	used       tally         // bytes
	hasSecret  bool          // secret belongs to this period
	spareBytes int           // how many of spare's random bytes are unused, counted from the first
	stream     cipher.Stream // this period's, or nil

	// spare holds the quiet path's bytes. They come straight from crypto/rand, because for so
	// few bytes, loading the code of AES into the processor's caches costs more than AES saves.
	spare [noisePad + 128]byte

	secret [aes.BlockSize]byte
	blocks uint64 // how many blocks expandBlocks has made
	custom io.Reader
}

// enter must be called before a read in period p. It discards all that was drawn in any other
// period.
func (e *entropy) enter(p uint64) {
	if e.used.enter(p) {
		e.hasSecret, e.stream, e.spareBytes = false, nil, 0
	}
}

// read fills p, which must have room to grow to a whole number of AES blocks. Only
// a custom source fails.
func (e *entropy) read(p []byte) error {
	switch {
	case len(p) == 0:
	case e.custom == nil:
		e.readDefault(p)
	default:
		if _, err := io.ReadFull(e.custom, p); err != nil {
			return fmt.Errorf("read entropy: %w", err)
		}
	}
	return nil
}

// readDefault is read for the default source.
func (e *entropy) readDefault(p []byte) {
	if e.used.add(len(p)); e.used.expected() <= directBytes {
		machine.ReadRandom(p)
	} else {
		e.expand(p[:(len(p)+aes.BlockSize-1)&^(aes.BlockSize-1)])
	}
}

// expand fills p, a whole number of AES blocks, from one short read of crypto/rand
// in each period.
func (e *entropy) expand(p []byte) {
	switch {
	case e.used.expected() > blockBytes:
		if e.stream == nil {
			machine.ReadRandom(e.secret[:])
			e.stream, e.hasSecret = cipher.NewCTR(newCipher(), e.secret[:]), false
		}
		clear(p)
		e.stream.XORKeyStream(p, p)
	case hardwareAES && machine.RandomIsKernel():
		e.expandBlocks(p)
	default:
		// AES in software is slower than the kernel. FIPS mode allows only approved
		// generators, and a test that has seeded crypto/rand expects the same bytes in
		// every process.
		machine.ReadRandom(p)
	}
}

// expandBlocks writes AES(x) xor x for successive x, which count up from the period's
// secret. This is counter mode under a key that lasts as long as the process, which
// spares each period the cost of a new key. The xor makes the function one-way, so
// that even someone who has the key, from a snapshot, cannot work back to the secret.
func (e *entropy) expandBlocks(p []byte) {
	if !e.hasSecret {
		machine.ReadRandom(e.secret[:])
		e.hasSecret = true
	}
	le, block := binary.LittleEndian, processCipher()
	first, high := le.Uint64(e.secret[:8])+e.blocks, le.Uint64(e.secret[8:])
	e.blocks += uint64(len(p) / aes.BlockSize)

	// Separate passes let the processor work on several blocks at once.
	for b, low := p, first; len(b) >= aes.BlockSize; b, low = b[aes.BlockSize:], low+1 {
		le.PutUint64(b, low)
		le.PutUint64(b[8:], high)
	}
	for b := p; len(b) >= aes.BlockSize; b = b[aes.BlockSize:] {
		block.Encrypt(b, b)
	}
	for b, low := p, first; len(b) >= aes.BlockSize; b, low = b[aes.BlockSize:], low+1 {
		le.PutUint64(b, le.Uint64(b)^low)
		le.PutUint64(b[8:], le.Uint64(b[8:])^high)
	}
}

var processCipher = sync.OnceValue(newCipher)

// newCipher returns AES with a random key.
func newCipher() cipher.Block {
	var key [aes.BlockSize]byte
	machine.ReadRandom(key[:])
	block, err := aes.NewCipher(key[:])
	if err != nil {
		panic("monotonic: " + err.Error()) // only for a wrong key size
	}
	return block
}
