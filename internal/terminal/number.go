package terminal

import "strconv"

// Grouped writes a number with commas, rounded to a whole one unless it is below 1.
func Grouped(n float64) string {
	if n < 1 {
		return strconv.FormatFloat(n, 'g', 2, 64)
	}
	text := strconv.FormatFloat(n, 'f', 0, 64)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Plural returns "1 ID" or "12,345 IDs".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(float64(n)) + " " + noun
}
