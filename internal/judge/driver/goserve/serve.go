// Package goserve is the driver for Go. It answers each line of JSON on standard input
// with one on standard output.
//
// A test binary links it. For an expression, this file is compiled into package main beside
// the user's declarations, so its names start with idkit and it keeps to Go 1.21.
//
//nolint:errcheck,intrange // decoders are only watched for panics; Go 1.21 cannot range over a number
package goserve

import (
	"bufio"
	idkitcrypto "crypto/rand"
	idkithex "encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

type idkitRequest struct {
	Op, Text, Hex  string
	Count, Threads int
	UnixMs         int64 `json:"unix_ms"`
	Nanos          int64
	PaceNs         int64 `json:"pace_ns"`
}

type idkitReply = map[string]any

// idkitPatchedClock is what the patched standard library adds to a *time.Location. Methods
// can be looked for at run time, so that one source serves with and without the patches.
type idkitPatchedClock interface {
	IdkitStop(at time.Time)
	IdkitBeginCall(pace time.Duration)
	IdkitEndCall() (now time.Time, stopped bool)
}

// An IdkitLibrary is the code under test.
type IdkitLibrary struct {
	Next      func() (id any, err error)
	Parse     func(text string) (values []any) // may be nil
	TakesNode bool
}

var (
	idkitLibrary  IdkitLibrary
	idkitHandlers = map[string]func(idkitRequest) idkitReply{
		"generate": idkitGenerate, "threads": idkitThreads, "hammer": idkitHammer, "decode": idkitDecode,
	}
	idkitClock, idkitPatched = any(time.UTC).(idkitPatchedClock)
)

// IdkitServe answers requests until standard input ends.
func IdkitServe(library IdkitLibrary) {
	idkitLibrary = library
	idkitAddHandlers()
	replies := json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // what the library prints must not mix with the replies
	requests := json.NewDecoder(bufio.NewReader(os.Stdin))
	for {
		var q idkitRequest
		if requests.Decode(&q) != nil {
			return
		}
		replies.Encode(idkitAnswerWithTime(q))
	}
}

func idkitAddHandlers() {
	if idkitLibrary.Parse != nil {
		idkitHandlers["parse"] = func(q idkitRequest) idkitReply { return idkitParsed(q.Text, idkitLibrary.Parse(q.Text)...) }
	}
	if idkitPatched {
		idkitHandlers["clock"] = func(q idkitRequest) idkitReply {
			idkitClock.IdkitStop(time.UnixMilli(q.UnixMs).Add(time.Duration(q.Nanos)))
			return idkitReply{}
		}
	}
	if entropy, patched := idkitcrypto.Reader.(interface{ IdkitSeed([]byte) }); patched {
		idkitHandlers["entropy"] = func(q idkitRequest) idkitReply {
			seed, _ := idkithex.DecodeString(q.Hex)
			entropy.IdkitSeed(seed)
			return idkitReply{}
		}
	}
}

// idkitAnswerWithTime adds to the reply where the library's waiting has taken a stopped clock.
func idkitAnswerWithTime(q idkitRequest) idkitReply {
	if !idkitPatched {
		return idkitAnswer(q)
	}
	idkitClock.IdkitBeginCall(time.Duration(q.PaceNs))
	r := idkitAnswer(q)
	if now, stopped := idkitClock.IdkitEndCall(); stopped {
		r["unix_ms"], r["nanos"] = now.UnixMilli(), now.Nanosecond()%1e6
	}
	return r
}

func idkitAnswer(q idkitRequest) (r idkitReply) {
	if q.Op == "hello" {
		var ops []string
		for op := range idkitHandlers {
			ops = append(ops, op)
		}
		return idkitReply{"ops": ops, "takes_node": idkitLibrary.TakesNode}
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			r = idkitReply{"panic": cause.Error()}
		default: // as from a MustParse
			r = idkitReply{"error": fmt.Sprint("panic: ", cause)}
		}
	}()
	return idkitHandlers[q.Op](q)
}

// IdkitNode returns the node that the suite has chosen for this process.
func IdkitNode[T int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64]() T {
	n, _ := strconv.Atoi(os.Getenv("IDKIT_NODE"))
	if int(T(n)) != n {
		panic("the node does not fit its type")
	}
	return T(n)
}

// idkitMake takes a deliberate panic for a refusal, as the other drivers take an exception.
func idkitMake() (id any, err error) {
	defer func() {
		cause := recover()
		if _, crashed := cause.(runtime.Error); crashed {
			panic(cause)
		} else if cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return idkitLibrary.Next()
}

// idkitPointer returns a pointer to a copy of id, which has all the type's methods.
func idkitPointer(id any) any {
	value := reflect.Indirect(reflect.ValueOf(id))
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	return pointer.Interface()
}

func idkitText(id any) (string, error) {
	switch id := id.(type) {
	case string:
		return id, nil
	case fmt.Stringer:
		return id.String(), nil
	case nil:
		return "", errors.New("the expression gives nil")
	}
	if stringer, ok := idkitPointer(id).(fmt.Stringer); ok {
		return stringer.String(), nil
	}
	if value := reflect.ValueOf(id); value.CanInt() || value.CanUint() || value.Kind() == reflect.String {
		return fmt.Sprint(id), nil
	}
	return "", fmt.Errorf("the expression gives a %T, and must give a string, a fmt.Stringer or an integer", id)
}

func idkitGenerate(q idkitRequest) idkitReply {
	ids := []string{}
	for len(ids) < q.Count {
		if idkitPatched {
			idkitClock.IdkitBeginCall(time.Duration(q.PaceNs))
		}
		id, err := idkitMake()
		var text string
		if err == nil {
			text, err = idkitText(id)
		}
		if err != nil {
			return idkitReply{"ids": ids, "error": err.Error()}
		}
		ids = append(ids, text)
	}
	return idkitReply{"ids": ids}
}

// idkitTogether gives each goroutine a thread, so that the system interrupts them even on one core.
func idkitTogether(threads int, work func(thread int)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	var ready, done sync.WaitGroup
	var crash atomic.Pointer[any]
	ready.Add(threads)
	done.Add(threads)
	for i := 0; i < threads; i++ {
		go func(thread int) {
			defer done.Done()
			defer func() {
				if cause := recover(); cause != nil {
					crash.Store(&cause)
				}
			}()
			ready.Done()
			ready.Wait()
			work(thread)
		}(i)
	}
	if done.Wait(); crash.Load() != nil {
		panic(*crash.Load())
	}
}

func idkitThreads(q idkitRequest) idkitReply {
	var steps atomic.Int64
	var mu sync.Mutex
	calls := []idkitReply{}
	idkitTogether(q.Threads, func(int) {
		for i := 0; i < q.Count; i++ {
			start := steps.Add(1)
			if id, err := idkitMake(); err == nil { // a refusal breaks no order
				end := steps.Add(1)
				text, _ := idkitText(id)
				mu.Lock()
				calls = append(calls, idkitReply{"id": text, "start": start, "end": end})
				mu.Unlock()
			}
		}
	})
	return idkitReply{"calls": calls}
}

// idkitHammer shares nothing between its goroutines, since that would hide races.
func idkitHammer(q idkitRequest) idkitReply {
	made := make([][]any, q.Threads)
	idkitTogether(q.Threads, func(thread int) {
		dice, start := rand.New(rand.NewSource(int64(thread))), time.Now()
		mine := make([]any, 0, q.Count)
		for i := 0; i < q.Count && (i%8 != 0 || time.Since(start) < 250*time.Millisecond); i++ {
			if id, err := idkitMake(); err == nil {
				mine = append(mine, id)
			}
			if dice.Intn(500) == 0 {
				time.Sleep(time.Microsecond) // on waking, it interrupts another thread
			}
		}
		made[thread] = mine
	})
	seen, repeated, count := map[string]bool{}, []string{}, 0
	for _, ids := range made {
		for _, id := range ids {
			text, _ := idkitText(id)
			if seen[text] && len(repeated) < 3 {
				repeated = append(repeated, text)
			}
			seen[text] = true
			count++
		}
	}
	return idkitReply{"made": count, "repeats": count - len(seen), "ids": repeated}
}

// idkitParsed takes the values of the expression that reads text.
func idkitParsed(text string, values ...any) idkitReply {
	switch last := values[len(values)-1].(type) {
	case error:
		return idkitReply{"error": last.Error()}
	case bool:
		if !last {
			return idkitReply{"error": "gives false"}
		}
	}
	switch id := values[0].(type) {
	case nil, bool: // it only validates
		return idkitReply{"text": text}
	case []byte:
		return idkitReply{"hex": idkithex.EncodeToString(id)}
	}
	text, err := idkitText(values[0])
	if err != nil {
		return idkitReply{"error": err.Error()}
	}
	return idkitReply{"text": text}
}

var idkitSample = sync.OnceValues(idkitMake)

// idkitDecode gives bytes to each standard decoder that the ID's type has.
func idkitDecode(q idkitRequest) (r idkitReply) {
	id, err := idkitSample()
	if err != nil {
		return idkitReply{"error": err.Error()}
	}
	var decoder string
	defer func() {
		if cause := recover(); cause != nil {
			r = idkitReply{"panic": fmt.Sprint(cause), "name": decoder}
		}
	}()
	data, _ := idkithex.DecodeString(q.Hex)
	if _, ok := idkitPointer(id).(json.Unmarshaler); ok {
		decoder = "json.Unmarshal"
		json.Unmarshal(data, idkitPointer(id))
	}
	if target, ok := idkitPointer(id).(interface{ UnmarshalText([]byte) error }); ok {
		decoder = "UnmarshalText"
		target.UnmarshalText(data)
	}
	if target, ok := idkitPointer(id).(interface{ UnmarshalBinary([]byte) error }); ok {
		decoder = "UnmarshalBinary"
		target.UnmarshalBinary(data)
	}
	if target, ok := idkitPointer(id).(interface{ Scan(any) error }); ok {
		decoder = "Scan"
		for _, value := range []any{data, string(data), nil, true, int64(-1), 1.5, time.Time{}} {
			target.Scan(value)
		}
	}
	if decoder == "" {
		return idkitReply{"error": "the ID's type has no decoder"}
	}
	return idkitReply{}
}
