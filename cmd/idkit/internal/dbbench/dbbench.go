// Package dbbench measures what each format costs as the primary key of a table in
// PostgreSQL or MySQL. It works through psql and mysql, so that idkit needs no driver.
package dbbench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/sqlid"
)

// The limits of a table's size.
const (
	MinRows = 100
	MaxRows = 1_000_000_000
)

const (
	steps         = 10     // the rate of inserts is given for each tenth of the rows
	largestBatch  = 10_000 // rows in a transaction
	mostReads     = 10_000
	readsPerQuery = 1000

	dropAttempts = 5
	dropPause    = 300 * time.Millisecond
	dropTimeout  = time.Minute // for all attempts
)

// A Server is a database that has answered.
type Server struct {
	URL          string `json:"url"` // without a password
	Version      string `json:"version"`
	CacheSetting string `json:"cache_setting"`
	CacheBytes   int64  `json:"cache_bytes"`

	address Address
	sql     dialect
	prefix  string
}

// A Result has the figures of one format.
type Result struct {
	Column         string  `json:"column"`
	Rows           int     `json:"rows"`
	RowsPerSecond  float64 `json:"rows_per_second"`
	Growth         []Step  `json:"growth"`
	IndexBytes     int64   `json:"index_bytes"`
	FitsCache      bool    `json:"fits_cache"`
	ReadsPerSecond float64 `json:"reads_per_second"` // of recent rows, by their keys
}

// A Step has the rate of inserts for one tenth of a table. Rows is the table's size after them.
type Step struct {
	Rows          int     `json:"rows"`
	RowsPerSecond float64 `json:"rows_per_second"`
}

// Reach connects to a server, and changes nothing there.
func Reach(ctx context.Context, a Address) (*Server, error) {
	// With a random prefix, no table that we drop can be somebody else's.
	s := &Server{URL: a.String(), address: a, sql: dialects[a.dialect], prefix: "idkit_bench_" + strings.ToLower(rand.Text()[:12]) + "_"}
	db, err := connect(ctx, a)
	if err != nil {
		return nil, err
	}
	defer db.close()
	version, _, err := db.run(ctx, s.sql.version)
	if err != nil {
		return nil, err
	}
	s.Version, s.CacheSetting = strings.Join(version, " "), s.sql.cacheSetting
	s.CacheBytes, _, err = db.number(ctx, s.sql.cacheSize)
	return s, err
}

// TablePrefix returns the start of the name of every table that Measure makes.
func (s *Server) TablePrefix() string { return s.prefix }

// Measure fills a new table with rows IDs of a format, reads some back, and drops the
// table, even after a failure or a cancellation. progress gets the rows written so far.
func (s *Server) Measure(ctx context.Context, format string, rows int, progress func(rows int)) (result Result, err error) {
	spec, err := idkit.ParseSpec(format)
	if err != nil {
		return Result{}, err
	}
	column, err := sqlid.ColumnType(spec, s.address.dialect, 0)
	if err != nil {
		return Result{}, err
	}
	db, err := connect(ctx, s.address)
	if err != nil {
		return Result{}, err
	}
	t := table{db: db, sql: s.sql, name: s.prefix + spec.Name()}
	defer func() {
		db.close()
		err = errors.Join(err, s.drop(ctx, t.name))
	}()
	if _, _, err := db.run(ctx, fmt.Sprintf(s.sql.create, t.name, column)); err != nil {
		return Result{}, err
	}
	result = Result{Column: strings.Fields(column)[0], Rows: rows}
	recent, err := t.fill(ctx, spec, &result, progress)
	if err != nil {
		return Result{}, err
	}
	if result.ReadsPerSecond, err = t.read(ctx, recent); err != nil {
		return Result{}, err
	}
	result.IndexBytes, _, err = db.number(ctx, fmt.Sprintf(s.sql.indexSize, t.name))
	result.FitsCache = result.IndexBytes <= s.CacheBytes
	return result, err
}

// ErrLeftBehind is matched by the error for a table that could not be dropped.
var ErrLeftBehind = errors.New("a table may be left behind")

// drop uses a new connection, because the one that filled the table may have failed. It
// makes several attempts, because a repeated Ctrl-C can kill the client program in the
// moment between its start and its move to a process group of its own.
func (s *Server) drop(ctx context.Context, table string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dropTimeout)
	defer cancel()
	statement := "DROP TABLE IF EXISTS " + table + ";"
	attempt := func() error {
		db, err := connect(ctx, s.address)
		if err != nil {
			return err
		}
		defer db.close()
		// MySQL refuses DROP TABLE IF EXISTS to a user without the privilege even if there is
		// no such table, which would be reported as a table left behind.
		found, _, err := db.number(ctx, "SELECT count(*) FROM information_schema.tables WHERE table_name = '"+table+"';")
		if err == nil && found > 0 {
			_, _, err = db.run(ctx, statement)
		}
		return err
	}
	err := attempt()
	for tried := 1; err != nil && tried < dropAttempts; tried++ {
		time.Sleep(dropPause)
		err = attempt()
	}
	if err != nil {
		return fmt.Errorf("%w: %w\nto remove it, run: %s", ErrLeftBehind, err, statement)
	}
	return nil
}

type table struct {
	db   *session
	sql  dialect
	name string
}

// fill inserts result.Rows rows and records the rates. It returns keys that are spread
// evenly over the last step's rows.
func (t table) fill(ctx context.Context, spec idkit.Spec, result *Result, progress func(rows int)) (recent []string, err error) {
	var opts []idkit.Option
	if spec.Info().Nodes > 0 {
		opts = append(opts, idkit.WithNode(0))
	}
	g, err := spec.New(opts...)
	if err != nil {
		return nil, err
	}
	defer g.Close()

	var total time.Duration
	written, stride := 0, (result.Rows/steps+mostReads-1)/mostReads
	for step := int64(1); step <= steps; step++ {
		var inStep time.Duration
		start, end := written, int(int64(result.Rows)*step/steps)
		for written < end {
			keys, err := nextKeys(g, min(end-written, largestBatch))
			if err != nil {
				return nil, err
			}
			_, took, err := t.db.run(ctx, t.sql.insert(t.name, keys, written))
			if err != nil {
				return nil, err
			}
			for i, key := range keys {
				if step == steps && (written+i)%stride == 0 {
					recent = append(recent, key)
				}
			}
			written, inStep = written+len(keys), inStep+took
			progress(written)
		}
		result.Growth, total = append(result.Growth, Step{end, perSecond(end-start, inStep)}), total+inStep
	}
	result.RowsPerSecond = perSecond(written, total)
	return recent, nil
}

// nextKeys returns new IDs as the text that their column takes.
func nextKeys(g idkit.Generator[idkit.ID], n int) ([]string, error) {
	ids, keys := make([]idkit.ID, n), make([]string, n)
	if _, err := g.Fill(ids); err != nil {
		return nil, err
	}
	for i, id := range ids {
		if number, ok := id.Uint64(); ok {
			keys[i] = strconv.FormatUint(number, 10)
		} else {
			keys[i] = id.String()
		}
	}
	return keys, nil
}

// read fetches the rows of keys in a random order, and returns the rows a second.
func (t table) read(ctx context.Context, keys []string) (float64, error) {
	mathrand.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	var total time.Duration
	for part := range slices.Chunk(keys, readsPerQuery) {
		// The test of n makes the server fetch each row, and not only find its key.
		found, took, err := t.db.number(ctx, "SELECT count(*) FROM "+t.name+" WHERE n >= 0 AND id IN ('"+strings.Join(part, "','")+"');")
		if err != nil {
			return 0, err
		}
		if found != int64(len(part)) {
			return 0, fmt.Errorf("%s has %d of %d rows that were just written", t.name, found, len(part))
		}
		total += took
	}
	return perSecond(len(keys), total), nil
}

func perSecond(rows int, took time.Duration) float64 {
	return math.Round(float64(rows) / max(took, time.Microsecond).Seconds()) // a coarse clock can read zero
}
