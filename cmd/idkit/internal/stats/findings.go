package stats

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/inspect/plausible"
	"github.com/idkit/idkit/internal/terminal"
)

// mostNamed is how many nodes get a finding of their own for one kind of fault.
const mostNamed = 3

// A judge puts the numbers into words.
type judge struct {
	*Survey
	problems, notes []Finding
	subject         string // starts each finding about a group, if there are several
}

func (j *judge) problem(format string, args ...any) {
	j.problems = append(j.problems, Finding{Problem: true, Text: j.subject + fmt.Sprintf(format, args...)})
}

func (j *judge) note(format string, args ...any) {
	j.notes = append(j.notes, Finding{Text: j.subject + fmt.Sprintf(format, args...)})
}

func (j *judge) group(g *group, format Format, sources []*source, all *source) {
	if len(j.groups) > 1 {
		j.subject = format.Format + ": "
	}
	j.duplicates(g, sources, all)
	j.clocks(g, sources, all)
	j.busiestTick(g, format, all)
	j.shards(format)
	if format.Last != "" && time.UnixMicro(all.last).After(time.Now().Add(time.Minute)) {
		j.problem("The last ID is dated %s, in the future.", format.Last)
	}
	if g.shards != nil && g.info.Tick > 0 && j.options.Spec == (idkit.Spec{}) {
		j.note("The layout is a guess from the dates. If it is not %s, times and nodes are wrong; name it with --format.", format.Format)
	}
	if g.spec == (idkit.Spec{}) {
		j.note("Numbers of under %d digits are taken to hold no time; if they do, name the layout with --format.", plausible.FewestDigits)
	}
}

func (j *judge) finish(report Report) []Finding {
	j.subject = ""
	if j.invalid.count > 0 {
		j.problem("%s could not be read. The first is at %s", terminal.Plural(j.invalid.count, "value"), j.invalid.first)
	}
	if warning := j.rounding.Warning(); warning != "" {
		j.problem("%s.", warning)
	}
	if j.empty.count > 0 {
		j.note("%s had no value, the first at %s.", terminal.Plural(j.empty.count, "row"), j.empty.first)
	}
	if report.Duplicates == 0 {
		j.notes = slices.Insert(j.notes, 0, Finding{Text: "No ID occurs twice."})
	}
	return slices.Concat(j.problems, j.notes)
}

// worstBy returns the sources whose measure is above 0, the highest first.
func worstBy(sources []*source, measure func(*source) int64) []*source {
	faulty := slices.DeleteFunc(slices.Clone(sources), func(s *source) bool { return measure(s) == 0 })
	slices.SortStableFunc(faulty, func(a, b *source) int { return cmp.Compare(measure(b), measure(a)) })
	return faulty
}

func (j *judge) duplicates(g *group, sources []*source, all *source) {
	faulty := worstBy(sources, func(s *source) int64 { return int64(s.duplicates) })
	switch {
	case len(faulty) == 0:
		return
	case !g.hasNodes():
		j.problem("%s, such as %s. The format names no node.", terminal.Plural(all.duplicates, "duplicate"), g.example)
	case len(faulty) > mostNamed && len(faulty) > len(sources)/2:
		j.problem("%s, such as %s, come from %d of the %d nodes. So many nodes are seldom shared; look for rows that were copied or sent again.",
			terminal.Plural(all.duplicates, "duplicate"), g.example, len(faulty), len(sources))
	default:
		for _, s := range faulty[:min(len(faulty), mostNamed)] {
			cause := "so it is probably shared by two processes"
			if s.stepsBack > 0 && !isShuffled(s) {
				cause += ", or made them again after its clock went back"
			}
			j.problem("Node %d has %s among its %s, %s.", s.node, terminal.Plural(s.duplicates, "duplicate"), terminal.Plural(s.count, "ID"), cause)
		}
		if len(faulty) > mostNamed {
			j.problem("Duplicates also come from %s.", terminal.Plural(len(faulty)-mostNamed, "other node"))
		}
		j.note("The first duplicate is %s.", g.example)
	}
	if j.options.Scan {
		j.note("An ID on two lines counts as a duplicate, so scan only the lines that record a new ID.")
	}
}

// isShuffled reports whether time goes back too often for one clock to be the cause.
func isShuffled(s *source) bool { return s.stepsBack >= 10 && s.stepsBack > s.steps/3 }

func (j *judge) clocks(g *group, sources []*source, all *source) {
	faulty := worstBy(sources, func(s *source) int64 { return s.worst.size() })
	shuffled := len(worstBy(sources, func(s *source) int64 { return int64(max(0, 3*s.stepsBack-s.steps)) }))
	switch {
	case all.steps == 0:
	case len(faulty) == 0:
		j.note("No clock went back, if the IDs are in the order they were made. Sorting hides that.")
	case isShuffled(all) && shuffled > len(sources)/2:
		j.note("Time goes back at %s of %s, so the IDs are not in the order that one clock made them, and steps back say little.",
			grouped(all.stepsBack), terminal.Plural(all.steps, "step"))
	case !g.hasNodes():
		j.problem("Time went back %s. The format names no node, so this may be one clock or the gap between two.", j.describeSteps(all))
	default:
		for _, s := range faulty[:min(len(faulty), mostNamed)] {
			if isShuffled(s) {
				j.problem("The time of node %d keeps going back, so two clocks probably share it: %s.", s.node, j.describeSteps(s))
			} else {
				j.problem("The clock of node %d went back %s.", s.node, j.describeSteps(s))
			}
		}
		if len(faulty) > mostNamed {
			j.problem("Time also went back, by less, on %s.", terminal.Plural(len(faulty)-mostNamed, "other node"))
		}
	}
}

func (j *judge) describeSteps(s *source) string {
	text := fmt.Sprintf("by %s at %s (%s)", span(s.worst.size()), instant(s.worst.from), j.describe(s.worst.at))
	if s.stepsBack > 1 {
		text += fmt.Sprintf(", the largest of %s steps back", grouped(s.stepsBack))
	}
	return text
}

func (j *judge) busiestTick(g *group, format Format, all *source) {
	if all.busiest == 0 {
		return
	}
	text := fmt.Sprintf("The busiest tick, %s, has %s", format.BusiestTick, terminal.Plural(all.busiest, "ID"))
	if g.hasNodes() {
		text += fmt.Sprint(" from node ", all.node)
	}
	switch ceiling := grouped(format.Ceiling); {
	case format.Ceiling == 0:
		j.note("%s.", text)
	case all.busiest > format.Ceiling:
		j.problem("%s, more than the layout's ceiling of %s.", text, ceiling)
	case all.busiest == format.Ceiling:
		j.problem("%s, which is the layout's ceiling, so callers may have had to wait.", text)
	default:
		j.note("%s: %s of the layout's ceiling of %s.", text, percent(all.busiest, format.Ceiling), ceiling)
	}
}

func (j *judge) shards(format Format) {
	var even, uneven []string
	var example Sharding
	for _, s := range format.Shards {
		if s.Even {
			even = append(even, strconv.Itoa(s.Shards))
		} else if uneven = append(uneven, strconv.Itoa(s.Shards)); example.Shards == 0 || s.Shards <= 16 {
			example = s
		}
	}
	switch {
	case len(uneven) > 0:
		text := fmt.Sprintf("id %% n would spread unevenly for n = %s: of %d shards, shard %d would get %s of the IDs and the emptiest %s.",
			strings.Join(uneven, ", "), example.Shards, example.Fullest, percent(example.Most, format.Count), percent(example.Least, format.Count))
		if len(even) > 0 {
			text += " It is even for n = " + strings.Join(even, ", ") + "."
		}
		j.problem("%s", text)
	case len(even) > 0:
		j.note("id %% n would spread evenly over shards for each n tried, up to %s.", even[len(even)-1])
	}
}

func grouped(n int) string { return terminal.Grouped(float64(n)) }

func percent(part, whole int) string {
	share := 100 * float64(part) / float64(whole)
	if part > 0 && share < 0.05 {
		return "under 0.1%"
	}
	return strings.TrimSuffix(strconv.FormatFloat(share, 'f', 1, 64), ".0") + "%"
}

// span writes a length of time that is given in microseconds.
func span(length int64) string {
	for _, unit := range []struct {
		name   string
		length int64
	}{{"days", day}, {"h", hour}, {"min", minute}, {"s", second}} {
		if length >= 2*unit.length || length == unit.length && unit.length < day {
			return strconv.FormatFloat(float64(length/(unit.length/1000))/1000, 'f', -1, 64) + " " + unit.name
		}
	}
	return strconv.FormatFloat(float64(length)/millisecond, 'f', -1, 64) + " ms"
}
