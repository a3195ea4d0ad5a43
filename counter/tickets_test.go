package counter_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idkit/idkit/counter"
)

// What needs a database is tested in the cluster module, which has the drivers.
func TestBadTicketSettingsAreRefusedBeforeAnyQuery(t *testing.T) {
	at := func(offsets ...int64) (servers []counter.TicketServer) {
		for _, offset := range offsets {
			servers = append(servers, counter.TicketServer{DB: new(sql.DB), Dialect: counter.MySQL, Offset: offset})
		}
		return servers
	}
	for want, c := range map[string]struct {
		servers []counter.TicketServer
		opts    counter.TicketOptions
	}{
		"there is no ticket server":                       {},
		"server 2: offset 1 is also server 1's":           {servers: at(1, 1)},
		"server 2: offset 2 is also server 1's":           {servers: at(2, 0)},
		"server 2: offset 3 is not from 1 to the step, 2": {servers: at(1, 3)},
		"server 2: offset 2 is not from 1 to the step, 1": {at(0, 0), counter.TicketOptions{Step: 1}},
		"offset -1 is not":                                {servers: at(-1)},
		"the database is nil":                             {servers: []counter.TicketServer{{}}},
		"unknown SQL dialect":                             {servers: []counter.TicketServer{{DB: new(sql.DB)}}},
		"may be negative":                                 {at(1), counter.TicketOptions{Step: -2}},
		"cannot take itself over":                         {at(1), counter.TicketOptions{Table: "t", TakeOver: "t"}},
		"holds a control character":                       {at(1), counter.TicketOptions{Table: "t\x00"}},
	} {
		_, err := counter.NewTickets(t.Context(), c.servers, "t", &c.opts)
		assert.ErrorContains(t, err, want)
	}
}
