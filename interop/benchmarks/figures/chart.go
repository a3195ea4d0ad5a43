package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
)

// The chart is a grid of panels, two across. Sizes are in pixels.
const (
	margin      = 24
	gridTop     = 76
	panelWidth  = 420
	panelHeight = 256
	plotLeft    = 84 // the first point, from the panel's edge
	plotTop     = 34
	plotHeight  = 120
	rowHeight   = 17
	pointGap    = 92

	ink, faintInk        = "#1f2328", "#59636e"
	ourColor, peerColor  = "#0969da", "#8c959f"
	ruleColor            = "#d1d9e0"
	fasterInk, slowerInk = "#1a7f37", "#cf222e"

	centred, bold = ` text-anchor="middle"`, ` font-weight="bold"`
)

// The main formats that have a peer.
var panels = []struct{ format, title string }{{"uuidv7", "UUIDv7"}, {"ulid", "ULID"}, {"ksuid", "KSUID"}, {"snowflake", "Snowflake"}}

type canvas struct{ strings.Builder }

func (c *canvas) text(x, y float64, color, attributes, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" fill="%s"%s>%s</text>`+"\n", x, y, color, attributes, html.EscapeString(text))
}

func (c *canvas) line(x1, y1, x2, y2, width float64, color string) {
	fmt.Fprintf(c, `<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" stroke-width="%g" stroke="%s"/>`+"\n", x1, y1, x2, y2, width, color)
}

func (c *canvas) dot(x, y float64, color string) {
	fmt.Fprintf(c, `<circle cx="%.1f" cy="%.1f" r="4" fill="%s"/>`+"\n", x, y, color)
}

// chart returns an SVG image with its own background, so that it reads on a dark page.
func (m measurements) chart() string {
	const title = "Nanoseconds per ID against call rate: lower is faster"
	width, height := 2*panelWidth+margin, gridTop+(len(panels)+1)/2*panelHeight+margin
	var c canvas
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img"`+
		` font-family="Helvetica, Arial, sans-serif" font-size="12">`+"\n<title>%s</title>\n"+
		`<rect width="%[1]d" height="%[2]d" fill="#ffffff"/>`+"\n", width, height, title)
	c.text(margin, 34, ink, ` font-size="18"`+bold, title)
	c.dot(margin+4, 53, ourColor)
	c.text(margin+14, 57, ink, "", workload.Ours)
	c.dot(margin+64, 53, peerColor)
	c.text(margin+74, 57, ink, "", "the fastest peer measured: with its defaults for spaced calls, at its fastest setting in a hot loop")
	for i, panel := range panels {
		m.drawPanel(&c, panel.format, panel.title, float64(margin+i%2*panelWidth), float64(gridTop+i/2*panelHeight))
	}
	c.text(margin, float64(height-14), faintInk, "", fmt.Sprintf("%v. One goroutine. Each panel has its own scale.", m.machine))
	c.WriteString("</svg>\n")
	return c.String()
}

func (m measurements) drawPanel(c *canvas, format, title string, x, y float64) {
	ops := append(workload.Spaced(), workload.Next)
	var speeds []bench.Speed
	var peers []string
	slowest := 1.0
	for _, op := range ops {
		result, _ := m.speeds.Find(format, op)
		speed := result.Speed()
		speeds, slowest = append(speeds, speed), max(slowest, speed.Ns, speed.PeerNs)
		if !slices.Contains(peers, speed.Peer) {
			peers = append(peers, speed.Peer)
		}
	}
	c.text(x, y+14, ink, ` font-size="14"`+bold, title)
	c.text(x+84, y+14, faintInk, "", "against "+strings.Join(peers, ", "))

	const step = 50 // the scale ends at a multiple of this many ns
	top, zero := math.Ceil(slowest/step)*step, y+plotTop+plotHeight
	height := func(ns float64) float64 { return zero - ns/top*plotHeight }
	for _, ns := range []float64{0, top / 2, top} {
		c.line(x+plotLeft-28, height(ns), x+plotLeft+float64(len(ops)-1)*pointGap+28, height(ns), 1, ruleColor)
		c.text(x, height(ns)+4, faintInk, "", fmt.Sprintf("%.0f ns", ns))
	}
	row := func(n int) float64 { return zero + 22 + float64(n*rowHeight) }
	for n, label := range []string{"Calls a ms", workload.Ours, "Other", "Speed-up"} {
		c.text(x, row(n), faintInk, "", label)
	}
	for i, speed := range speeds {
		at, rate, verdict := x+plotLeft+float64(i*pointGap), "hot loop", fasterInk
		if i+1 < len(speeds) {
			rate = strconv.Itoa(ops[i].PerMillisecond())
			c.line(at, height(speed.PeerNs), at+pointGap, height(speeds[i+1].PeerNs), 2, peerColor)
			c.line(at, height(speed.Ns), at+pointGap, height(speeds[i+1].Ns), 2, ourColor)
		}
		if speed.Ratio < 1 {
			verdict = slowerInk
		}
		c.dot(at, height(speed.PeerNs), peerColor)
		c.dot(at, height(speed.Ns), ourColor)
		c.text(at, row(0), ink, centred+bold, rate)
		c.text(at, row(1), ourColor, centred, bench.Figure(speed.Ns))
		c.text(at, row(2), faintInk, centred, bench.Figure(speed.PeerNs))
		c.text(at, row(3), verdict, centred+bold, bench.Figure(speed.Ratio)+"×")
	}
}
