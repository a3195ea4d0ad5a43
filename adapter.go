package idkit

import (
	"encoding/binary"
	"sync"
	"unsafe"

	"github.com/idkit/idkit/monotonic"
)

// batchSize is how many IDs are converted at a time: enough to hide the cost of a
// call, and few enough to stay in the processor's first cache.
const batchSize = 256

// An adapter turns a generator of typed IDs into one of IDs. Those that embed it
// supply Next and put for a concrete shape of T, because a generic call for each
// ID would cost more than making it.
type adapter[T any] struct {
	typed   Generator[T]
	blank   ID // the format and prefix of every ID
	put     func(dst []ID, src []T, blank *ID)
	batches sync.Pool
}

func (a *adapter[T]) Fill(dst []ID) (n int, err error) {
	batch, ok := a.batches.Get().(*[batchSize]T)
	if !ok {
		batch = new([batchSize]T)
	}
	defer a.batches.Put(batch)
	for n < len(dst) && err == nil {
		var got int
		got, err = a.typed.Fill(batch[:min(batchSize, len(dst)-n)])
		a.put(dst[n:n+got], batch[:got], &a.blank)
		n += got
	}
	return n, err
}

func (a *adapter[T]) Close() error { return a.typed.Close() }

// Status is zero for a format that has no clock to report on.
func (a *adapter[T]) Status() monotonic.Status {
	if g, ok := a.typed.(interface{ Status() monotonic.Status }); ok {
		return g.Status()
	}
	return monotonic.Status{}
}

type byteArray interface {
	~[12]byte | ~[15]byte | ~[16]byte | ~[20]byte
}

// rawAs views the start of id's bytes as a typed ID.
func rawAs[T byteArray](id *ID) *T { return (*T)(unsafe.Pointer(&id.raw)) }

type arrayAdapter[T byteArray] struct{ adapter[T] }

func adaptArrays[T byteArray](typed Generator[T], blank ID) Generator[ID] {
	return &arrayAdapter[T]{adapter[T]{typed: typed, blank: blank, put: putArrays[T]}}
}

func (a *arrayAdapter[T]) Next() (id ID, err error) {
	if *rawAs[T](&id), err = a.typed.Next(); err != nil {
		return ID{}, err
	}
	id.kind, id.text = a.blank.kind, a.blank.text
	return id, nil
}

func putArrays[T byteArray](dst []ID, src []T, blank *ID) {
	for i := range dst {
		dst[i] = *blank
		*rawAs[T](&dst[i]) = src[i]
	}
}

type numberAdapter[T ~uint64] struct{ adapter[T] }

func adaptNumbers[T ~uint64](typed Generator[T], blank ID) Generator[ID] {
	return &numberAdapter[T]{adapter[T]{typed: typed, blank: blank, put: putNumbers[T]}}
}

func (a *numberAdapter[T]) Next() (id ID, err error) {
	n, err := a.typed.Next()
	if err == nil {
		binary.BigEndian.PutUint64(id.raw[:], uint64(n))
		id.kind = a.blank.kind
	}
	return id, err
}

func putNumbers[T ~uint64](dst []ID, src []T, blank *ID) {
	for i := range dst {
		dst[i] = *blank
		binary.BigEndian.PutUint64(dst[i].raw[:], uint64(src[i]))
	}
}
