//go:build linux || darwin

package encoding

import (
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// A fencedPage lies between two pages that fault when read or written.
type fencedPage []byte

func newFencedPage(t *testing.T) fencedPage {
	size := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, unix.Munmap(memory)) })
	require.NoError(t, unix.Mprotect(memory[size:2*size], unix.PROT_READ|unix.PROT_WRITE))
	debug.SetPanicOnFault(true) // for this test's goroutine only
	return memory[size : 2*size : 2*size]
}

// place copies data to one end of the page.
func (p fencedPage) place(data []byte, atEnd bool) []byte {
	start := 0
	if atEnd {
		start = len(p) - len(data)
	}
	return append(p[start:start:start+len(data)], data...)
}

func TestStaysWithinItsPage(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec) {
		textPage, valuePage := newFencedPage(t), newFencedPage(t)
		for _, atEnd := range []bool{false, true} {
			for _, text := range c.spellings() {
				want, ok := c.slowParse(text)
				require.True(t, ok)
				value := valuePage.place(filled(c.size), atEnd)
				require.NoError(t, c.parse(value, view(textPage.place([]byte(text), atEnd))))
				require.Equal(t, want, value)

				canonical := c.slowFormat(want)
				room := textPage.place(filled(len(canonical)), atEnd)
				c.append(room[:0], value)
				require.Equal(t, canonical, string(room))

				for n := range len(text) {
					c.checkParse(t, view(textPage.place([]byte(text[:n]), atEnd)))
				}
			}
		}
	})
}

func TestBulkStaysWithinItsPage(t *testing.T) {
	textPage, idPage := newFencedPage(t), newFencedPage(t)
	for _, c := range bulkCodecs {
		for _, atEnd := range []bool{false, true} {
			for _, sep := range []string{"", "\n", `","`, "12345678"} {
				for count := 1; count <= 6; count++ {
					raw := idPage.place(randomValues(16*count, 1)[0], atEnd)
					ids := unsafe.Slice((*namedID)(raw), count)
					want := c.oneByOne(ids, sep)
					eachPath(func() {
						room := textPage.place(filled(len(want)), atEnd)
						c.appendAll(room[:0], ids, sep)
						require.Equal(t, want, room)
					})
				}
			}
		}
	}
}
