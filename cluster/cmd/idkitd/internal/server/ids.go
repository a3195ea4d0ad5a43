package server

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/idkit/idkit/cluster/cmd/idkitd/internal/catalog"
)

func (s *Server) generate(w http.ResponseWriter, r *http.Request) *problem {
	o, p := s.readOrder(w, r, s.config.DefaultGenerator, s.config.MaxCount)
	if p != nil {
		return p
	}
	if o.generator.UsesStore {
		defer s.rejoin(&o.generator.InFlight)
		if p := s.countApart(&o.generator.InFlight); p != nil {
			return p
		}
	}
	asText := wantsText(r.Header)
	opening, quote, style := `{"ids":["`, `"`, catalog.Style{Separator: `","`, JSON: true}
	switch {
	case asText:
		opening, style = "", catalog.Style{Separator: "\n", Decimal: o.numbers}
	case o.numbers:
		opening, quote, style = `{"ids":[`, "", catalog.Style{Separator: ",", Decimal: true}
	}

	const frame = 64 // for all but the IDs
	size := int(o.count)*(o.generator.Width+len(style.Separator)) + frame
	ctx := r.Context()
	if size > smallAnswer || o.generator.NeedsDeadline(o.count) { // a timer costs more than 100 IDs
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.config.RequestTimeout)
		defer cancel()
	}
	var body []byte
	if size <= smallAnswer {
		buffer := getBuffer()
		defer putBuffer(buffer)
		buffer.Grow(size)
		body = buffer.AvailableBuffer()
	} else {
		memory := s.formatMemory
		if o.generator.Counter != nil {
			memory = s.counterMemory
		}
		var release func()
		if body, release = memory.take(ctx, size); release == nil {
			return newProblem(http.StatusTooManyRequests, "too many large answers are in flight")
		}
		defer release()
		w = largeAnswer{w, memory, s.config.ClientTimeout}
	}
	body, err := o.generator.AppendIDs(ctx, append(body, opening...), int(o.count), style)
	if err != nil {
		return s.failed(r, o.generator.Name, err)
	}
	if asText {
		return respond(w, plainText, body)
	}
	body = append(append(body[:len(body)-len(style.Separator)], quote...), `],"issued_at_ms":`...)
	return respond(w, jsonType, append(strconv.AppendInt(body, time.Now().UnixMilli(), 10), "}\n"...))
}

// maxRanges bounds the answer for a layout whose ticks hold few IDs.
const maxRanges = 10_000

func (s *Server) reserveRange(w http.ResponseWriter, r *http.Request) *problem {
	o, p := s.readOrder(w, r, s.config.RangeGenerator, s.config.MaxRange)
	if p != nil {
		return p
	}
	g := o.generator
	if !g.HasRanges() {
		return badRequest("generator %s has no ranges; name a public segment counter, or a public Snowflake whose lowest field is its sequence", g.Name)
	}
	if g.Counter != nil && o.count > s.config.MaxRangeOf(g.Counter) {
		return badRequest("generator %s gives at most %d IDs as a range, which is half of its margin, so that a failover cannot "+
			"repeat them; ask for fewer", g.Name, s.config.MaxRangeOf(g.Counter))
	}
	if info := g.Spec.Info(); info.Rate > 0 {
		if most := int64(maxRanges) << info.Fields[len(info.Fields)-1].Bits; o.count > most {
			return badRequest("generator %s gives at most %d IDs as ranges; ask for fewer", g.Name, most)
		}
	}
	defer s.rejoin(&g.InFlight)
	if p := s.countApart(&g.InFlight); p != nil {
		return p
	}
	ctx, cancel := context.WithTimeout(r.Context(), s.config.RequestTimeout)
	defer cancel()
	ranges, err := g.Reserve(ctx, o.count)
	if err != nil {
		return s.failed(r, g.Name, err)
	}

	bounds := `"start":"%d","end":"%d"`
	if o.numbers {
		bounds = `"start":%d,"end":%d`
	}
	var body []byte
	if g.Counter != nil {
		body = fmt.Appendf(body, "{"+bounds, ranges[0].Start, ranges[0].End)
	} else {
		body = append(body, `{"ranges":[`...)
		for _, each := range ranges {
			body = fmt.Appendf(body, "{"+bounds+"},", each.Start, each.End)
		}
		body[len(body)-1] = ']'
	}
	return respond(w, jsonType, fmt.Appendf(body, `,"ttl_ms":%d}`+"\n", s.config.RangeTTL.Milliseconds()))
}
