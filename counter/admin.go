package counter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// An Info describes a stored counter.
type Info struct {
	_ struct{}

	Tag  string
	Next int64 // the lowest ID that nobody has taken
	Step int64 // the smallest segment, or the distance between a server's tickets

	// InDoubt says that the store may have lost writes, and that the counter has
	// neither jumped nor been raised since.
	InDoubt bool

	// Err is why the counter could not be read, in which case only Tag is set.
	Err error
}

// Create adds the tag unless it is there, as [SegmentOptions.Create] would, and takes no ID.
// Call it once, as in a migration. A program that creates its tag at each start begins again at
// the first ID if the table is dropped, or if it is pointed at the wrong database.
func Create(ctx context.Context, store Store, tag string, opts *SegmentOptions) error {
	resolved, err := opts.resolve(store)
	if err != nil {
		return err
	}
	resolved.Create = true
	if err = checkTag(tag); err == nil {
		err = newSource(store, tag, resolved, newPulse(store)).open(ctx)
	}
	if err != nil {
		return failure(tag, err)
	}
	return nil
}

// List returns a store's counters in the order of their tags. The store must be a [Lister].
func List(ctx context.Context, store Store) ([]Info, error) {
	lister, ok := store.(Lister)
	if !ok {
		return nil, fmt.Errorf("counter: the store cannot list its tags: %w", errors.ErrUnsupported)
	}
	return list(ctx, lister.Tags, store)
}

// ListTickets is like [List] for one ticket server. Of the options it uses only Table.
func ListTickets(ctx context.Context, server TicketServer, opts *TicketOptions) ([]Info, error) {
	t, err := openTicketTable(server, opts)
	if err != nil {
		return nil, err
	}
	return list(ctx, t.tags, t)
}

// Raise makes sure that the store gives out no ID of the tag below next. It never
// lowers a counter, and is safe while generators run; they go on to use the segments
// that they hold.
//
// Raise also declares the counter safe, which ends [ErrLostWrites] and cancels any jump that
// is due. So after a failover or a restore, next must be above every ID in use, and above the
// segments that running generators hold. Stop all of the store's clients first.
func Raise(ctx context.Context, store Store, tag string, next int64) error {
	if store == nil {
		return errors.New("counter: the store is nil")
	}
	return raise(ctx, store, tag, next, defaultTimeout)
}

// RaiseTickets is like [Raise] for one ticket server, whose next ID will be the lowest
// at its offset that is not below next. Of the options it uses only Table and Timeout.
func RaiseTickets(ctx context.Context, server TicketServer, tag string, next int64, opts *TicketOptions) error {
	t, err := openTicketTable(server, opts)
	if err != nil {
		return err
	}
	return raise(ctx, t, tag, next, cmp.Or(cmp.Or(opts, &TicketOptions{}).Timeout, defaultTimeout))
}

func openTicketTable(server TicketServer, opts *TicketOptions) (ticketTable, error) {
	if server.DB == nil {
		return ticketTable{}, errors.New("counter: the database is nil")
	}
	t, err := newTicketTable(server, cmp.Or(cmp.Or(opts, &TicketOptions{}).Table, defaultTicketTable))
	if err != nil {
		return t, fmt.Errorf("counter: %w", err)
	}
	return t, nil
}

func list(ctx context.Context, listTags func(context.Context) ([]string, error), store ledger) ([]Info, error) {
	tags, err := listTags(ctx)
	if err != nil {
		return nil, fmt.Errorf("counter: list: %w", err)
	}
	slices.Sort(tags)
	pulse, err := store.Load(ctx, pulseTag)
	if err != nil {
		return nil, fmt.Errorf("counter: list: %w", err)
	}
	var infos []Info
	for _, tag := range tags {
		switch state, err := store.Load(ctx, tag); {
		case ctx.Err() != nil:
			return nil, fmt.Errorf("counter: list: %w", ctx.Err())
		case err != nil:
			infos = append(infos, Info{Tag: tag, Err: err})
		case state.Found:
			state.now = stampTime(pulse.lowest())
			infos = append(infos, Info{Tag: tag, Next: state.lowest(), Step: state.Record.Step, InDoubt: state.doubt("", 0) != ""})
		}
	}
	return infos, nil
}

func raise(ctx context.Context, store ledger, tag string, next int64, limit time.Duration) error {
	if err := checkTag(tag); err != nil {
		return failure(tag, err)
	}
	if next < 1 {
		return failure(tag, fmt.Errorf("cannot raise it to %d, want at least 1", next))
	}
	err := persist(ctx, limit, func(ctx context.Context) error {
		return untilFresh(ctx, func() error { return raiseOnce(ctx, store, tag, next) })
	})
	if err != nil {
		return failure(tag, err)
	}
	return nil
}

// raiseOnce moves the counter first, because clients resume as soon as the checkpoint and the
// stamp show no doubt. The checkpoint is last, or a client would put the stamp's doubt back in it.
func raiseOnce(ctx context.Context, store ledger, tag string, next int64) error {
	state, err := store.Load(ctx, tag)
	switch {
	case err != nil:
		return err
	case !state.Found:
		return ErrUnknownTag
	}
	if next = max(next, state.Checkpoint.Floor); state.Record.Next < next {
		if err := staleUnless(store.Advance(ctx, state, next)); err != nil {
			return err
		}
	}
	stamp := state.newStamp()
	if stamp.Time, _, err = newPulse(store).read(ctx, state, 0); err == nil && stamp != state.Stamp {
		err = staleUnless(store.SwapStamp(ctx, state, stamp))
	}
	safe := Checkpoint{History: digest(state.History), Floor: next, Margin: max(state.Checkpoint.Margin, defaultMargin)}
	if err == nil && safe != state.Checkpoint {
		err = staleUnless(store.SwapCheckpoint(ctx, state, safe))
	}
	return err
}
