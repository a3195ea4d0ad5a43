package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const redrawEvery = 100 * time.Millisecond

// A Progress is one line that is drawn again in place. It writes nothing unless
// its stream is a terminal, and is safe for concurrent use.
type Progress struct {
	mu    sync.Mutex
	w     io.Writer // nil if not a terminal
	drawn time.Time
	width int // of the line on the screen
}

// NewProgress returns a Progress that draws on w, usually standard error.
func NewProgress(w io.Writer) *Progress {
	if !Is(w) {
		return &Progress{}
	}
	return &Progress{w: w}
}

// Update replaces the line, at most ten times a second. The text is escaped and
// cut to the terminal's width.
func (p *Progress) Update(format string, args ...any) {
	if p.w == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 && time.Since(p.drawn) < redrawEvery {
		return
	}
	line := []rune(Escape(fmt.Sprintf(format, args...)))
	columns := Columns(p.w)
	line = line[:min(len(line), columns)]
	for Width(string(line)) >= columns {
		line = line[:len(line)-1]
	}
	p.erase()
	fmt.Fprint(p.w, string(line))
	p.drawn, p.width = time.Now(), Width(string(line))
}

// Clear erases the line. Call it before writing anything else.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
}

func (p *Progress) erase() {
	if p.width > 0 {
		fmt.Fprint(p.w, "\r"+strings.Repeat(" ", p.width)+"\r")
		p.width = 0
	}
}
