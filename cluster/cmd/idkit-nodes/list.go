package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/internal/terminal"
	"github.com/idkit/idkit/worker"
)

// A row is a node as list shows it. Its JSON fields must never change.
type row struct {
	Namespace string    `json:"namespace"`
	Layout    string    `json:"layout"`
	Node      int       `json:"node"`
	State     string    `json:"state"`
	Mark      time.Time `json:"mark,omitzero"`
	Host      string    `json:"host,omitempty"`
	PID       int       `json:"pid,omitempty"`
	Label     string    `json:"datacenter,omitempty"`
	Expires   time.Time `json:"expires,omitzero"`
	Job       string    `json:"job,omitempty"`
	Damage    string    `json:"damage,omitempty"`
}

func rowOf(namespace string, n worker.Node) row {
	r := row{
		Namespace: namespace, Layout: n.Layout, Node: n.Node, State: "free", Mark: n.Mark.UTC(),
		Host: n.Host, PID: n.PID, Label: n.Label, Job: n.Job, Damage: n.Damage,
	}
	switch {
	case n.Damage != "":
		r.State = "damaged"
	case n.Reserved:
		r.State = "reserved"
	case n.Job != "":
		r.State = "aside"
	case n.Held:
		r.State, r.Expires = "held", n.Expires.UTC()
	case time.Until(n.Mark) > 0:
		r.State = "ahead"
	}
	return r
}

// list shows the options' namespace, or all if they name none. A namespace that
// cannot be read is an error, but does not hide the others.
func list(ctx context.Context, store worker.Store, opts worker.Options, asJSON bool, out io.Writer) error {
	names, where := []string{opts.Namespace}, fmt.Sprintf("the namespace %q of this store", opts.Namespace)
	if opts.Namespace == "" {
		var err error
		if names, err = worker.Namespaces(ctx, store, &opts); err != nil {
			return fmt.Errorf("list the namespaces, since none is named: %w", err)
		}
		where = "this store"
	}
	var rows []row
	var failures error
	for _, name := range names {
		in := opts
		in.Namespace = name
		nodes, err := worker.List(ctx, store, &in)
		failures = errors.Join(failures, err)
		for _, n := range nodes {
			rows = append(rows, rowOf(name, n))
		}
	}
	switch {
	case len(rows) == 0 && failures != nil:
		return failures
	case len(rows) == 0: // more likely a mistyped name than a sound fleet
		return fmt.Errorf("no node was ever claimed in %s", where)
	case asJSON:
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return errors.Join(failures, encoder.Encode(map[string][]row{"nodes": rows}))
	}

	// A lone namespace needs no title if it was named, or if it is the default one.
	titled := rows[0].Namespace != rows[len(rows)-1].Namespace
	if !titled && opts.Namespace == "" {
		nodes, _ := worker.List(ctx, store, &opts) // after an error, a title does no harm
		titled = len(nodes) == 0 || nodespace.Of(nodes[0].Layout) != rows[0].Namespace
	}
	return errors.Join(failures, printTables(out, rows, titled))
}

func printTables(out io.Writer, rows []row, titled bool) error {
	var tables []string
	for len(rows) > 0 {
		var table terminal.Table
		table.Row("NODE", "STATE", "MARK", "HOST", "PID", "LABEL", "EXPIRES", "JOB")
		first, title := rows[0], ""
		for ; len(rows) > 0 && rows[0].Namespace == first.Namespace; rows = rows[1:] {
			table.Row(rows[0].cells()...)
		}
		if titled {
			title = fmt.Sprintf("Namespace %s (%s)\n", first.Namespace, terminal.Escape(first.Layout))
		}
		tables = append(tables, title+table.String())
	}
	_, err := io.WriteString(out, strings.Join(tables, "\n"))
	return err
}

func (r row) cells() []string {
	pid := ""
	if r.PID != 0 {
		pid = strconv.Itoa(r.PID)
	}
	cells := []string{strconv.Itoa(r.Node), r.State, stamp(r.Mark), r.Host, pid, r.Label, stamp(r.Expires), r.Job}
	for i, cell := range cells {
		cells[i] = cmp.Or(terminal.Escape(cell), "-")
	}
	return cells
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
