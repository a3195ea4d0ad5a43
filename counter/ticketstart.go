package counter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/idkit/idkit/internal/sqldb"
)

// NewTickets returns a generator for the tag. It refuses offsets that overlap, and
// an offset or step other than the one that a server has recorded. One server
// must be up; the others are checked when they come back. ctx bounds only this
// call. nil options mean the defaults.
func NewTickets(ctx context.Context, servers []TicketServer, tag string, opts *TicketOptions) (*Tickets, error) {
	t, err := newTickets(ctx, servers, tag, opts)
	if err != nil {
		return nil, failure(tag, err)
	}
	return t, nil
}

func newTickets(ctx context.Context, list []TicketServer, tag string, given *TicketOptions) (*Tickets, error) {
	opts, err := given.resolve(len(list))
	if err != nil {
		return nil, err
	}
	if err := checkTag(tag); err != nil {
		return nil, err
	}
	servers, err := newTicketServers(list, tag, &opts)
	if err != nil {
		return nil, err
	}
	t := &Tickets{tag: tag, timeout: opts.Timeout, servers: servers}
	t.turn.Store(rand.Uint64N(uint64(len(servers)))) // Otherwise short-lived processes would use only the first server.
	if err := openServers(ctx, servers, &opts); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func openServers(ctx context.Context, servers []*ticketServer, opts *TicketOptions) error {
	found, err := surveyAndCreate(ctx, servers, opts)
	if err != nil {
		return err
	}
	if err := judge(found, opts); err != nil {
		return err
	}
	for _, f := range found {
		if f.err != nil {
			continue
		}
		if err := f.open(ctx, opts.Timeout); err != nil {
			return f.server.blame(err)
		}
	}
	return nil
}

func surveyAndCreate(ctx context.Context, servers []*ticketServer, opts *TicketOptions) ([]finding, error) {
	found := survey(ctx, servers, opts)
	for deadline := time.Now().Add(opts.Timeout); opts.Create && slices.ContainsFunc(found, finding.isMissing); {
		err := create(ctx, found, opts)
		if errors.Is(err, ErrUnavailable) {
			return nil, err
		}
		// A failure may only mean that another process is ahead, so look again.
		found = survey(ctx, servers, opts)
		switch {
		case err == nil || !slices.ContainsFunc(found, finding.isMissing):
			return found, nil
		case !errors.Is(err, errStale):
			return nil, err
		case time.Now().After(deadline):
			return nil, unavailable(timedOut(opts.Timeout), err)
		}
	}
	return found, nil
}

// A finding is what one server holds at start-up.
type finding struct {
	server   *ticketServer
	state    ticketState
	allotted map[int64]allotment // for the other servers, by offset; read only in order to create
	oldHigh  int64               // the highest ID of the table to take over
	segments int64               // where the next segment of the same tag starts, or 0
	err      error
}

func (f finding) hasIssued() bool { return f.err == nil && f.state.row.last >= f.state.row.first }

func (f finding) isMissing() bool { return errors.Is(f.err, ErrUnknownTag) }

func survey(ctx context.Context, servers []*ticketServer, opts *TicketOptions) []finding {
	found := make([]finding, len(servers))
	var wg sync.WaitGroup
	for i, s := range servers {
		f := &found[i]
		f.server = s
		wg.Go(func() {
			f.err = persist(ctx, opts.Timeout, func(ctx context.Context) error { return f.look(ctx, opts) })
		})
	}
	wg.Wait()
	return found
}

func (f *finding) look(ctx context.Context, opts *TicketOptions) (err error) {
	s := f.server
	if opts.TakeOver != "" {
		table, err := sqldb.QuoteTable(s.Dialect, opts.TakeOver)
		if err != nil {
			return refusal{err}
		}
		err = s.table.do(ctx, func(c session) (err error) {
			f.oldHigh, err = highestIssued(ctx, c.querier, s.Dialect, opts.TakeOver, table)
			return err
		})
		if err != nil {
			return fmt.Errorf("read the table to take over: %w", err)
		}
	}
	if opts.Create {
		if err := s.table.create(ctx); err != nil {
			return err
		}
		f.allotted = map[int64]allotment{}
		for _, peer := range s.peers {
			if f.allotted[peer.Offset], err = s.readAllotment(ctx, peer.Offset); err != nil {
				return err
			}
		}
	}
	if !opts.Independent {
		if f.segments, err = s.table.nextSegment(ctx, s.tag); err != nil {
			return err
		}
	}
	f.state, err = s.load(ctx)
	return err
}

// open gives the counter its first checkpoint and stamp, and has the other servers record that
// this server's offset is in use. It ignores a temporary failure, since the first draw tries
// again.
func (f finding) open(ctx context.Context, limit time.Duration) error {
	s, row := f.server, f.state.row
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := s.guard.open(bounded, f.state.State); isFinal(err) {
		return err
	}
	if f.state.Checkpoint == (Checkpoint{}) {
		// Without a checkpoint, this is the only record of the history.
		s.guard.history, s.view.history = f.state.History, f.state.History
	}
	if reached := max(row.first, row.last); len(s.peers) > 0 {
		return s.extend(ctx, limit, row.first, reached, reached)
	}
	return nil
}

// judge fails if a server is set up wrongly or none is up. It has calls pass over the
// servers that are down.
func judge(found []finding, opts *TicketOptions) error {
	var down []error
	segments := slices.MaxFunc(found, func(a, b finding) int { return cmp.Compare(a.segments, b.segments) }).segments
	for _, f := range found {
		switch {
		case errors.Is(f.err, ErrUnavailable):
			down = append(down, f.server.blame(f.err))
			f.server.noteOutcome(f.err)
		case f.err != nil:
			return f.server.blame(f.err)
		case f.state.lowest() < segments:
			return f.server.blame(behindOtherKind("segments", segments, true))
		case f.oldHigh >= f.state.row.first:
			return f.server.blame(fmt.Errorf("table %q has reached %d, and the tag began at %d, so the two may have issued the same IDs",
				opts.TakeOver, f.oldHigh, f.state.row.first))
		}
	}
	if len(down) == len(found) {
		return errors.Join(down...)
	}
	return nil
}
