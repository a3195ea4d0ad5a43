// Package invalid builds the error that every parser returns, so that all of
// them say what, where and why in the same words.
package invalid

import (
	"errors"
	"strconv"
	"strings"
)

// Err is matched by every error made here. Users know it as encoding.ErrInvalid.
var Err = errors.New("invalid ID")

// maxQuoted bounds how much of a hostile input reaches a log.
const maxQuoted = 64

type parseError struct {
	format string
	input  string // at most maxQuoted bytes
	cut    bool
	reason string
}

func (e *parseError) Error() string {
	quoted := strconv.Quote(e.input)
	if e.cut {
		quoted += "..."
	}
	return e.format + ": parse " + quoted + ": " + e.reason
}

func (e *parseError) Unwrap() error { return Err }

// Text reports that input is not an ID of the named format. It copies what it
// quotes, so input may alias a buffer that is used again.
func Text(format, input, reason string) error {
	quoted := strings.Clone(input[:min(len(input), maxQuoted)])
	// Storing format uncopied would make the caller's decoder, which holds that string, escape
	// to the heap even in calls that do not fail.
	return &parseError{format: strings.Clone(format), input: quoted, cut: len(input) > maxQuoted, reason: reason}
}

// Length reports that input is not want bytes long.
func Length(format, input string, want int) error {
	return Text(format, input, "length is "+strconv.Itoa(len(input))+", want "+strconv.Itoa(want))
}

// Byte reports that input[at] is not what belongs there, such as "a hex digit".
func Byte(format, input string, at int, want string) error {
	return Text(format, input, "byte "+strconv.Itoa(at)+" ("+strconv.QuoteToASCII(input[at:at+1])+") is not "+want)
}

// Rename returns a codec's error under the name of the format that called it.
// Any other error, nil included, is returned as it is.
func Rename(format string, err error) error {
	parse, ok := errors.AsType[*parseError](err)
	if !ok {
		return err
	}
	renamed := *parse
	renamed.format = format
	return &renamed
}
