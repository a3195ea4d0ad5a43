package listcheck

import (
	"sort"

	"github.com/idkit/idkit/internal/idlist"
)

// mostStretches bounds the memory that ragged input can take.
const mostStretches = 1 << 16

// places remembers where each ID was read, as stretches of evenly spaced IDs.
type places struct {
	stretches []stretch
	known     int // how many IDs they cover
	last      idlist.Position
}

type stretch struct {
	index       int
	first, step idlist.Position
}

func (p *places) add(index int, at idlist.Position) {
	if index != p.known {
		return
	}
	step := idlist.Position{Line: at.Line - p.last.Line, Element: at.Element - p.last.Element}
	switch n := len(p.stretches); {
	case n > 0 && p.stretches[n-1].step == step:
	case n == mostStretches:
		return
	default:
		p.stretches = append(p.stretches, stretch{index, at, step})
	}
	p.known, p.last = index+1, at
}

func (p *places) at(index int) (idlist.Position, bool) {
	if index >= p.known {
		return idlist.Position{}, false
	}
	s := p.stretches[sort.Search(len(p.stretches), func(i int) bool { return p.stretches[i].index > index })-1]
	n := index - s.index
	return idlist.Position{Line: s.first.Line + n*s.step.Line, Element: s.first.Element + n*s.step.Element}, true
}
