package idlist

import (
	"cmp"
	"iter"
)

const (
	batchEntries = 2048
	batchBytes   = 128 << 10
	batches      = 4
)

// A Consumer takes the entries of a list from [Feed]. Add runs on a goroutine that Feed
// starts, and the other two on the caller's.
type Consumer struct {
	// Preview sees each batch of entries before Add does. A batch is never empty.
	Preview func([]Entry) error
	// Add gets each entry that has a value, in order.
	Add func(*Entry) error
	// Empty is told of each row that has none.
	Empty func(Position)
}

type batch struct {
	entries []Entry
	text    []byte // what the entries point into
	err     error  // the first error that Add returned, for this batch or an earlier one
}

// Feed gives entries to c, so that one goroutine finds them while another parses
// them. It returns once Add has finished, with the first error of c or of entries.
func Feed(entries iter.Seq2[Entry, error], c Consumer) error {
	full, spare, done := make(chan *batch, batches), make(chan *batch, batches), make(chan error, 1)
	for range batches - 1 {
		spare <- &batch{}
	}
	go func() {
		var err error
		for b := range full {
			for i := 0; i < len(b.entries) && err == nil; i++ {
				err = c.Add(&b.entries[i])
			}
			b.entries, b.text, b.err = b.entries[:0], b.text[:0], err
			spare <- b
		}
		done <- err
	}()

	b := &batch{}
	pass := func() error {
		if err := c.Preview(b.entries); err != nil {
			return err
		}
		full <- b
		b = <-spare
		return b.err // an error of Add arrives here a few batches late
	}
	var err error
	for entry, failure := range entries {
		if err = failure; err == nil && entry.IsEmpty() {
			c.Empty(entry.Position)
		} else if err == nil {
			b.text = append(b.text, entry.Text...)
			entry.Text = b.text[len(b.text)-len(entry.Text):]
			if b.entries = append(b.entries, entry); len(b.entries) == batchEntries || len(b.text) >= batchBytes {
				err = pass()
			}
		}
		if err != nil {
			break
		}
	}
	if err == nil && len(b.entries) > 0 {
		err = pass()
	}
	close(full)
	return cmp.Or(<-done, err)
}
