// Package server is idkitd's HTTP API. deploy/openapi.yaml describes it.
package server

import (
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/catalog"
	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/config"
	"github.com/idkit/idkit/cluster/deploy"
	"github.com/idkit/idkit/cluster/metrics"
	"github.com/idkit/idkit/monotonic"
)

const generatePath = "/v1/ids:generate"

// A Server is one replica.
type Server struct {
	config   *config.Config
	secrets  atomic.Pointer[config.Secrets]
	catalog  *catalog.Catalog
	log      *slog.Logger
	failures failureLog

	mux           *http.ServeMux
	generateRoute http.HandlerFunc
	scrape        http.Handler
	latency       *prometheus.HistogramVec

	noCounters error                  // why there are none, or nil
	localOnly  bool                   // whether nothing but being on this host admits a client
	localHost  atomic.Pointer[string] // the last Host that was found to be local
	started    time.Time
	draining   atomic.Bool

	inFlight, leafInFlight atomic.Int64
	// Counters have a budget of their own, since they hold it while they wait for the store.
	formatMemory, counterMemory *budget
}

// A route's handler writes its answer or returns a problem.
type route struct {
	name    string // its label in metrics
	pattern string
	methods []string
	access  access
	handle  func(http.ResponseWriter, *http.Request) *problem
}

type access int

const (
	client   access = iota + 1 // needs a token, and counts as in flight
	operator                   // needs a token, and works under overload
	anyone
)

// New returns a server that holds no node yet. It fails for a wrong setting, or
// with storeurl.ErrLogin.
// clock is that of the generators; nil means the system's.
func New(cfg *config.Config, log *slog.Logger, clock monotonic.Clock) (*Server, error) {
	for _, warning := range cfg.Warnings {
		log.Warn(warning)
	}
	secrets, err := cfg.ReadSecrets()
	if err != nil {
		return nil, err
	}
	collector := metrics.NewCollector()
	generators, err := catalog.New(cfg, catalog.Options{Masks: secrets.Masks, Metrics: collector, Log: log, Clock: clock})
	if err != nil {
		return nil, err
	}
	s := &Server{
		config: cfg, catalog: generators, log: log, mux: http.NewServeMux(),
		noCounters: cfg.NoCounters(), started: time.Now(),
		localOnly: secrets.Tokens == nil && !cfg.NoAuth, formatMemory: newBudget(), counterMemory: newBudget(),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "idkit_request_duration_seconds", Help: "Time to answer a request.",
			Buckets: []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .1, .25, 1, 2.5, 10},
		}, []string{"route", "code"}),
	}
	s.secrets.Store(&secrets)
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector, s.latency, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s.scrape = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	for _, r := range s.routes() {
		handler := s.handler(r)
		if s.mux.Handle(r.pattern, handler); r.pattern == generatePath {
			s.generateRoute = handler
		}
	}
	s.mux.Handle("/", s.handler(route{name: "other", access: anyone, handle: notFound}))
	return s, nil
}

func (s *Server) routes() []route {
	post, get := []string{http.MethodPost}, []string{http.MethodGet, http.MethodHead}
	leaf := []string{http.MethodGet, http.MethodPost} // Leaf takes any method
	return []route{
		{"generate", generatePath, post, client, s.generate},
		{"reserve-range", "/v1/ids:reserve-range", post, client, s.reserveRange},
		{"inspect", "/v1/ids/{id}", get, client, s.inspect},
		{"leaf-segment", "/api/segment/get/{key}", leaf, client, s.leafSegment},
		{"leaf-snowflake", "/api/snowflake/get/{key}", leaf, client, s.leafSnowflake},
		{"healthz", "/healthz", get, anyone, healthz},
		{"readyz", "/readyz", get, anyone, s.readyz},
		{"openapi", "/openapi.yaml", get, anyone, openAPI},
		{"metrics", "/metrics", get, operator, s.metrics},
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.RequestURI == generatePath { // Matching a pattern costs more than making an ID.
		r.Pattern = generatePath
		s.generateRoute(w, r)
		return
	}
	s.mux.ServeHTTP(w, r)
}

func (s *Server) handler(rt route) http.HandlerFunc {
	succeeded := s.latency.WithLabelValues(rt.name, "200")
	return func(w http.ResponseWriter, r *http.Request) {
		start, header := time.Since(s.started), w.Header() // time.Now would read two clocks
		if r.Method != http.MethodPost {                   // which no cache keeps
			header.Set("Cache-Control", "no-store") // a cached ID is a duplicate
		}
		if s.draining.Load() {
			header.Set("Connection", "close")
		}
		status, latency := http.StatusOK, succeeded
		if p := s.serve(&rt, w, r); p != nil {
			p.write(w)
			status, latency = p.Status, s.latency.WithLabelValues(rt.name, strconv.Itoa(p.Status))
		}
		took := time.Since(s.started) - start
		latency.Observe(took.Seconds())
		if s.config.LogLevel <= slog.LevelDebug {
			s.log.Debug("request", "route", rt.name, "status", status, "took", took)
		}
	}
}

func (s *Server) serve(rt *route, w http.ResponseWriter, r *http.Request) *problem {
	if rt.methods != nil && !slices.Contains(rt.methods, r.Method) {
		w.Header().Set("Allow", strings.Join(rt.methods, ", "))
		return newProblem(http.StatusMethodNotAllowed, "use %s", rt.methods[0])
	}
	if rt.access != anyone {
		if p := s.authorize(w, r); p != nil {
			return p
		}
	}
	if rt.access == client {
		defer s.inFlight.Add(-1)
		if p := s.admit(&s.inFlight); p != nil {
			return p
		}
	}
	return rt.handle(w, r)
}

// admit adds a request to a count, even if it then refuses it.
func (s *Server) admit(count *atomic.Int64) *problem {
	if count.Add(1) > s.config.MaxInFlight {
		return newProblem(http.StatusTooManyRequests, "too many requests are in flight")
	}
	return nil
}

// countApart moves a request that can wait for the store to its generator's own count,
// so that an outage fills no other. Whatever it returns, rejoin must follow.
func (s *Server) countApart(own *atomic.Int64) *problem {
	s.inFlight.Add(-1)
	return s.admit(own)
}

func (s *Server) rejoin(own *atomic.Int64) {
	own.Add(-1)
	s.inFlight.Add(1)
}

// Reload reads the tokens and the certificate again. After a failure the old ones stay.
// Mask keys are not replaced, since a new one must reach every reader before it is used.
func (s *Server) Reload() {
	cfg := *s.config
	cfg.MaskKeyFile = ""
	secrets, err := cfg.ReadSecrets()
	if err != nil {
		s.log.Error("cannot reload, so the old tokens and certificate stay in use", "error", err)
		return
	}
	s.secrets.Store(&secrets)
	s.log.Info("reloaded", "tls", secrets.Certificate != nil, "tokens", len(secrets.Tokens))
}

func notFound(http.ResponseWriter, *http.Request) *problem {
	return newProblem(http.StatusNotFound, "no such route; POST /v1/ids:generate makes IDs, and /openapi.yaml describes the rest")
}

func healthz(w http.ResponseWriter, _ *http.Request) *problem {
	return respond(w, plainText, []byte("ok\n"))
}

func openAPI(w http.ResponseWriter, _ *http.Request) *problem {
	return respond(w, yamlType, []byte(deploy.OpenAPI()))
}

func (s *Server) readyz(w http.ResponseWriter, r *http.Request) *problem {
	if s.draining.Load() {
		return unavailable(monotonic.ErrClosed)
	}
	if g, err := s.catalog.Unready(); err != nil {
		s.failures.note(s.log, g.Name, err)
		return unavailable(err)
	}
	return healthz(w, r)
}

func (s *Server) metrics(w http.ResponseWriter, r *http.Request) *problem {
	s.scrape.ServeHTTP(w, r)
	return nil
}

// failed answers for a generator's error. Its text may name the store's hosts, so
// only the log gets it.
func (s *Server) failed(r *http.Request, generator string, err error) *problem {
	if errors.Is(err, catalog.ErrBusy) {
		return newProblem(http.StatusTooManyRequests, "%v", catalog.ErrBusy)
	}
	if r.Context().Err() == nil { // else the client has left
		s.failures.note(s.log, generator, err)
	}
	return unavailable(err)
}
