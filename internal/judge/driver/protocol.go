package driver

import "errors"

// ProtocolVersion is sent in the greeting. docs/conformance.md has the protocol.
// A new request needs no new version, since a driver lists those that it answers.
const ProtocolVersion = 1

// MostBatch keeps a reply of the longest IDs under MostReply.
const MostBatch = 1000

// These variables tell a driver what it must know before its library is loaded.
const (
	// NodeVariable is the node that the generator is to have.
	NodeVariable = "IDKIT_NODE"
	// ShortReadsVariable makes the source of random bytes give one at a time.
	ShortReadsVariable = "IDKIT_SHORT_READS"
	// SeededVariable is set if the process will be sent its first random bytes.
	SeededVariable = "IDKIT_SEEDED"
	// ClockVariable is where a Go driver's clock stands as it starts, in seconds with nine decimals.
	ClockVariable = "IDKIT_CLOCK"
)

// The requests.
const (
	OpHello    = "hello"
	OpGenerate = "generate"
	OpClock    = "clock"
	OpEntropy  = "entropy"
	OpFork     = "fork"
	OpThreads  = "threads"
	OpHammer   = "hammer"
	OpDecode   = "decode"
	OpVersions = "versions"
	OpParse    = "parse"
	OpFormat   = "format"
	OpTime     = "time"
	OpToUUID   = "to_uuid"
	OpFromUUID = "from_uuid"
)

// Ops returns the requests that a greeting may list.
func Ops() []string {
	return []string{OpGenerate, OpClock, OpEntropy, OpFork, OpThreads, OpHammer, OpDecode, OpVersions, OpParse, OpFormat, OpTime, OpToUUID, OpFromUUID}
}

// A Request is one line to a driver.
type Request struct {
	Op           string  `json:"op"`
	Protocol     int     `json:"protocol,omitempty"`
	OutsideClock bool    `json:"outside_clock,omitempty"`
	Threads      int     `json:"threads,omitempty"`
	Count        int     `json:"count,omitempty"`
	Text         *string `json:"text,omitempty"`
	Hex          string  `json:"hex,omitempty"`
	UnixMs       *int64  `json:"unix_ms,omitempty"`
	Nanos        int     `json:"nanos,omitempty"` // after UnixMs
	// PaceNs is how far each reading moves a stopped clock.
	PaceNs int64 `json:"pace_ns,omitempty"`
}

// A Reply is one line from a driver.
type Reply struct {
	Error *string `json:"error"`
	// Panic is a crash of the library that the driver survived. Name may say in which function.
	Panic *string `json:"panic"`

	Name      string   `json:"name"`
	Format    string   `json:"format"`
	Ops       []string `json:"ops"`
	Claims    []string `json:"claims"`
	TakesNode bool     `json:"takes_node"`
	Versions  []string `json:"versions"`

	IDs      []string    `json:"ids"`
	ChildIDs []string    `json:"child_ids"`
	Calls    []TimedCall `json:"calls"`
	Text     *string     `json:"text"`
	Hex      *string     `json:"hex"`
	UnixMs   *int64      `json:"unix_ms"`
	Nanos    int         `json:"nanos"`
	Made     int         `json:"made"`
	Repeats  int         `json:"repeats"`
}

// Refusal returns the library's own error, if the reply has one.
func (r Reply) Refusal() error {
	if r.Error == nil {
		return nil
	}
	return errors.New(*r.Error)
}

// A TimedCall is one call of a generator. Start and End are readings of a counter
// that all threads share, so they show which calls did not overlap.
type TimedCall struct {
	ID    string `json:"id"`
	Start int64  `json:"start"`
	End   int64  `json:"end"`
}
