package main

import (
	"encoding/json"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/spectext"
	"github.com/idkit/idkit/internal/terminal"
)

const timeHelp = `A TIME is RFC 3339, a date, a date and time with a space, Unix seconds or
milliseconds, "now", or a distance such as -24h or -7d. It is in UTC unless it
gives an offset.`

// timeFlag is a flag that holds a TIME.
type timeFlag struct {
	time.Time
	isSet bool
}

func (f *timeFlag) Type() string { return "TIME" }

func (f *timeFlag) String() string {
	if !f.isSet {
		return ""
	}
	return spectext.FormatTime(f.Time)
}

func (f *timeFlag) Set(text string) (err error) {
	f.Time, err = spectext.ParseTime(text, time.Now())
	f.isSet = err == nil
	return err
}

// specArgument parses a spec that the user gave.
func specArgument(text string) (idkit.Spec, error) {
	spec, err := idkit.ParseSpec(text)
	if err != nil {
		return spec, wrongCall(err)
	}
	return spec, nil
}

func specNames() (names []string) {
	for _, spec := range idkit.Formats() {
		names = append(names, spec.Name())
	}
	return names
}

// completeSpec completes a command's only argument with the formats' names.
func completeSpec(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return specNames(), cobra.ShellCompDirectiveNoFileComp
}

// completeFlag offers a fixed list for a flag that cmd has.
func completeFlag(cmd *cobra.Command, flag string, choices []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// printJSON writes value as one line. It also escapes the controls that JSON
// allows as they are, since the line may go to a terminal.
func printJSON[T any](w io.Writer, value T) error {
	line, err := json.Marshal(value)
	if err == nil {
		_, err = io.WriteString(w, terminal.EscapeJSON(string(line))+"\n")
	}
	return err
}

// specArguments parses each of args, or returns the defaults if there are none.
func specArguments(args []string, defaults []idkit.Spec) (specs []idkit.Spec, err error) {
	if len(args) == 0 {
		return defaults, nil
	}
	specs = make([]idkit.Spec, len(args))
	for i, arg := range args {
		if specs[i], err = specArgument(arg); err != nil {
			return nil, err
		}
	}
	return specs, nil
}
