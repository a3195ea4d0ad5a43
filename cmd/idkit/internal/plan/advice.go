// Package plan goes from a team's needs to a format, a layout, and the odds of a
// collision.
package plan

import "errors"

// Needs are what a team asks of its IDs.
type Needs struct {
	Bits64   bool // they must fit a BIGINT
	Registry bool // a database, etcd or ZooKeeper can be run to hand out nodes or numbers
	Ordered  bool // they should sort by time
	Strict   bool // each must be above all earlier ones, across machines
	Opaque   bool // they must not show when or how many
	Fleet    bool // the nodes have been counted, so each can be given a number
}

// Advice is a recommendation.
type Advice struct {
	Format string   `json:"format"` // a spec's name, or "tickets"
	Masked bool     `json:"masked"` // whether to show it outside only as a token
	Why    []string `json:"why"`
}

// Recommend returns the simplest format that meets the needs.
func Recommend(n Needs) (Advice, error) {
	var a Advice
	choose := func(format string, why ...string) { a.Format, a.Why = format, why }
	switch {
	case n.Strict && !n.Registry:
		return a, errors.New("a strict sequence across machines needs one place that counts, such as a database; add --registry, or settle for --ordered")
	case n.Strict:
		choose("tickets", "Clocks differ, so only one counter can order the IDs of several machines: use package counter's tickets.",
			"They fit a BIGINT and cost a round trip each. A second ticket server gives up the strict order.")
	case (n.Bits64 || n.Fleet) && n.Registry:
		choose("snowflake", "It fits a BIGINT and sorts by time.",
			"Leasing each node from the registry (package worker) rules out duplicates, whatever the clocks do.")
	case n.Fleet:
		choose("snowflake", "It fits a BIGINT and sorts by time.",
			"With no registry, give every worker a node of its own and a state file (package worker). Two that share a node repeat IDs.")
	case n.Bits64:
		choose("tsid", "It fits a BIGINT and sorts by time.",
			"64 bits are too few to be safe by chance, so every process needs a node of its own: assign them, or add --registry to lease them.")
	case n.Opaque && !n.Ordered:
		choose("uuidv4", "Its 122 random bits show nothing and need no coordination.",
			"It has no order, so inserts scatter across an index. If that matters, add --ordered.")
		return a, nil
	default:
		choose("uuidv7", "It is a standard, fits a uuid column, sorts by time, and needs no coordination.",
			"IDs of different machines are in order only as far as their clocks agree.")
	}
	if a.Masked = n.Opaque; a.Masked {
		a.Why = append(a.Why, "Its order shows when or how many, so keep it in the database and show a token outside (package mask).")
	}
	return a, nil
}
