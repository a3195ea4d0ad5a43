package counter

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/idkit/idkit/monotonic"
)

const defaultTicketTable = "idkit_tickets"

// A TicketServer is a database that issues the IDs Offset, Offset + step,
// Offset + 2*step and so on.
type TicketServer struct {
	_ struct{}

	DB      *sql.DB
	Dialect Dialect

	// Offset is from 1 to the step. The default is the server's place in the list,
	// so the first of two issues odd IDs and the second even ones.
	Offset int64
}

// TicketOptions configure [Tickets]. A zero field means the default.
type TicketOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Table is "table" or "schema.table", and is quoted. The default is idkit_tickets.
	Table string

	// Step is the distance between one server's IDs, and can never change. The
	// default is the number of servers; a larger one leaves room for more.
	Step int64

	// Create adds the table and the tag at start-up where they are missing, which
	// needs every server to be up. No ID is below First (default 1). To add a server
	// to a tag that is in use, or replace one, First must be above every ID issued.
	// Change one server at a time. Set it for one run, as in a migration: a program that
	// always does begins again at First if the table is dropped.
	Create bool
	First  int64

	// TakeOver names a ticket table in Flickr's style, with a column id, that each
	// server has and that nothing writes to any more. The tag is created above every
	// ID of those tables. Start-up fails if one has issued an ID since.
	TakeOver string

	// Independent says that [Segments] with the same tag in the same database number
	// something else. Otherwise the generator does not start while they are ahead of it.
	Independent bool

	// Max is the highest ID to issue. The default is 2^63-1.
	Max int64

	// Timeout bounds a call, and each server gets an equal share of it. The
	// default is 3 s.
	Timeout time.Duration

	// OnLoss, Margin and Observer are as in [SegmentOptions], for each server.
	OnLoss   LossPolicy
	Margin   int64
	Observer func(monotonic.Event)
}

// resolve checks the options and fills in the defaults.
func (o *TicketOptions) resolve(servers int) (TicketOptions, error) {
	r := *cmp.Or(o, &TicketOptions{})
	r.Table, r.Step = cmp.Or(r.Table, defaultTicketTable), cmp.Or(r.Step, int64(servers))
	r.First, r.Max = cmp.Or(r.First, 1), cmp.Or(r.Max, math.MaxInt64)
	r.Timeout = cmp.Or(r.Timeout, defaultTimeout)
	switch {
	case servers == 0:
		return r, errors.New("there is no ticket server")
	case min(r.Step, r.First, r.Max) < 0 || r.Timeout < 0:
		return r, errors.New("no option may be negative")
	case r.Step > math.MaxInt32:
		return r, fmt.Errorf("the step is %d, want at most %d", r.Step, math.MaxInt32)
	case r.First > r.Max:
		return r, fmt.Errorf("the first ID, %d, is above the highest, %d", r.First, r.Max)
	case r.TakeOver == r.Table:
		return r, fmt.Errorf("table %q cannot take itself over", r.Table)
	}
	return r, r.lossRules().check()
}

func (o *TicketOptions) lossRules() lossRules {
	return lossRules{policy: o.OnLoss, margin: o.Margin, max: o.Max}
}

// newTicketServers refuses servers whose IDs would overlap. The caller closes those that it returns.
func newTicketServers(list []TicketServer, tag string, opts *TicketOptions) ([]*ticketServer, error) {
	var servers []*ticketServer
	for i, given := range list {
		given.Offset = cmp.Or(given.Offset, int64(i+1))
		s := &ticketServer{TicketServer: given, number: i + 1, tag: tag, step: opts.Step, max: opts.Max}
		twin := slices.IndexFunc(servers, func(other *ticketServer) bool { return other.Offset == s.Offset })
		var err error
		switch {
		case s.DB == nil:
			err = errors.New("the database is nil")
		case s.Offset < 1 || s.Offset > s.step:
			err = fmt.Errorf("offset %d is not from 1 to the step, %d, so its IDs could overlap another server's", s.Offset, s.step)
		case twin >= 0:
			err = fmt.Errorf("offset %d is also server %d's, so their IDs would overlap", s.Offset, twin+1)
		default:
			err = s.prepare(opts)
		}
		if err != nil {
			return nil, s.blame(err)
		}
		servers = append(servers, s)
	}
	for i, s := range servers {
		s.peers = slices.Concat(servers[:i], servers[i+1:])
		s.joinHeartbeat()
	}
	return servers, nil
}
