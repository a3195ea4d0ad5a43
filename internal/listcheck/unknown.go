package listcheck

import "github.com/idkit/idkit/internal/judge/verdicts"

// judgeRising judges the order of IDs of an unknown format. Such a format may promise no
// order, so an inversion is only a warning.
func (s *stream) judgeRising() verdicts.Finding {
	switch pairs := s.across; {
	case pairs.Pairs == 0 || pairs.Unordered():
		return verdicts.Found(verdicts.Skip, "the IDs show no order")
	case pairs.Inverted > 0:
		return verdicts.Found(verdicts.Warn, "%s inverted", verdicts.Portion(pairs.Inverted, pairs.Pairs, "pair")).ShownBy(pairs.Evidence...)
	}
	return verdicts.Found(verdicts.Pass, "IDs rise")
}

func (s *stream) judgeAlphabet() verdicts.Finding {
	const least, enough = 1000, 20_000
	if s.ids.Len() < least {
		return verdicts.Found(verdicts.Skip, "it takes %s IDs to judge an alphabet", verdicts.Grouped(least))
	}
	ids := make([]string, min(s.ids.Len(), enough))
	for i := range ids {
		ids[i] = s.format.Text(s.ids.At(i))
	}
	return verdicts.JudgeAlphabet(ids)
}
