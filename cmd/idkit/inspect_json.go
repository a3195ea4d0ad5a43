package main

import (
	"encoding/json"
	"strconv"

	"github.com/idkit/idkit/internal/inspect"
	"github.com/idkit/idkit/internal/terminal"
)

// appendResult appends the line that printJSON would write. With reflection, writing
// a result takes several times as long as finding it.
func appendResult(b []byte, result inspect.Result) []byte {
	b = appendString(append(b, `{"input":`...), result.Input)
	b = appendOptional(b, `,"file":`, result.File)
	if result.Line != 0 {
		b = strconv.AppendInt(append(b, `,"line":`...), int64(result.Line), 10)
	}
	opening := `,"readings":[`
	for i := range result.Readings {
		b, opening = appendReading(append(b, opening...), &result.Readings[i]), ","
	}
	if len(result.Readings) > 0 {
		b = append(b, ']')
	}
	b = appendOptional(b, `,"error":`, result.Error)
	return append(appendOptional(b, `,"suggestion":`, result.Suggestion), "}\n"...)
}

func appendReading(b []byte, r *inspect.Reading) []byte {
	b = appendString(append(b, `{"format":`...), r.Format)
	b = appendString(append(b, `,"text":`...), r.Text)
	b = appendString(append(b, `,"hex":`...), r.Hex)
	if r.UnixMs != nil {
		b = strconv.AppendInt(append(b, `,"unix_ms":`...), *r.UnixMs, 10)
	}
	b = appendOptional(b, `,"time":`, r.Time)
	b = strconv.AppendBool(append(b, `,"plausible":`...), r.Plausible)
	b = append(b, `,"fields":{`...)
	for i, f := range r.Fields {
		if i > 0 {
			b = append(b, ',')
		}
		if b = append(appendString(b, f.Name), ':'); f.IsNumber {
			b = append(b, f.Value...)
		} else {
			b = appendString(b, f.Value)
		}
	}
	return append(appendOptional(append(b, '}'), `,"wrapping":`, r.Wrapping), '}')
}

func appendOptional(b []byte, key, text string) []byte {
	if text == "" {
		return b
	}
	return appendString(append(b, key...), text)
}

// needsEscape marks the bytes that encoding/json or terminal.EscapeJSON may change.
var needsEscape = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&'
	}
	return table
}()

func appendString(b []byte, text string) []byte {
	for i := range len(text) {
		if needsEscape[text[i]] {
			quoted, _ := json.Marshal(text) // a string always has a JSON form
			return append(b, terminal.EscapeJSON(string(quoted))...)
		}
	}
	return append(append(append(b, '"'), text...), '"')
}
