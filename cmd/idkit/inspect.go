package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/inspect"
)

type inspector struct {
	format, column string
	json, scan     bool

	cmd    *cobra.Command
	out    *bufio.Writer
	spec   idkit.Spec // zero to try every format
	view   view
	shown  int
	failed bool
}

func newInspectCommand() *cobra.Command {
	var in inspector
	cmd := &cobra.Command{
		Use:   "inspect [ID...]",
		Short: "Show an ID's format, time and fields",
		Long: `Show every way in which each ID can be read, the most plausible first. A number
does not show its layout, so it is read in each; --format names the right one.

An ID may be pasted as it was found: in a link, after a prefix, in ObjectId("..."),
as a database's bytes, or as a UUID in base64.

With no ID, read a list from standard input: plain lines, a table from psql or
mysql, CSV, TSV or JSON. Exit 1 if any is not an ID.`,
		Example: `  idkit inspect 017f22e2-79b0-7cc3-98c4-dc0c0c07398f
  idkit inspect --format discord --json 175928847299117063
  idkit inspect https://x.com/i/status/1593572310593806338
  idkit inspect --column order_id < orders.csv
  idkit inspect --scan access.log`,
		Annotations:       map[string]string{takesIDs: "yes"},
		ValidArgsFunction: in.complete,
		RunE:              in.run,
	}
	cmd.Flags().StringVar(&in.format, "format", "", "read the IDs by this `SPEC` alone")
	cmd.Flags().BoolVar(&in.json, "json", false, "print one JSON object a line")
	cmd.Flags().StringVar(&in.column, "column", "", columnHelp)
	cmd.Flags().BoolVar(&in.scan, "scan", false, "find the IDs in free text, such as a log; arguments are files, or else the text")
	cmd.MarkFlagsMutuallyExclusive("scan", "column")
	completeFlag(cmd, "format", specNames())
	return cmd
}

func (in *inspector) complete(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	if in.scan {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func (in *inspector) run(cmd *cobra.Command, args []string) (err error) {
	if cmd.Flags().Changed("format") {
		if in.spec, err = specArgument(in.format); err != nil {
			return err
		}
	}
	err = buffered(cmd, func(out *bufio.Writer) error {
		in.cmd, in.out, in.view = cmd, out, viewFor(cmd.OutOrStdout())
		if in.scan {
			return in.scanArguments(args)
		}
		return eachInput(cmd, args, in.column, out, in.isID, in.inspect)
	})
	if err == nil && in.failed {
		return errReported
	}
	return err
}

func (in *inspector) isID(text string) bool { return inspect.IsID(text, in.spec) }

func (in *inspector) inspect(input input) error {
	if input.empty {
		return nil
	}
	result := inspect.Inspect(input.text, in.spec)
	if input.err != nil && (result.Error != "" || input.at.Line > 0) { // a cell out of place may be a valid ID
		result.Readings, result.Error = nil, input.err.Error()
	}
	if err := in.print(result); err != nil {
		return err
	}
	remark := result.Error
	if result.Suggestion != "" {
		if remark == "" {
			remark = fmt.Sprintf("%q has letters that look like 0 or 1", result.Input)
		}
		remark += "; did you mean " + result.Suggestion + "?"
	}
	if remark == "" {
		return nil
	}
	if result.Error != "" && input.at.Line == 0 && isFile(input.text) {
		remark += "; to read that file, put < before its name, or use --scan"
	}
	in.failed = in.failed || result.Error != ""
	err := in.out.Flush() // keeps the two streams in order
	warn(in.cmd, input.locate(remark))
	return err
}

// scanArguments scans the files that args name, and any other argument as text.
func (in *inspector) scanArguments(args []string) (err error) {
	var files, texts []string
	for _, arg := range args {
		if arg == "-" || isFile(arg) {
			files = append(files, arg)
		} else {
			texts = append(texts, arg)
		}
	}
	switch {
	case len(args) == 0:
		err = in.scanText("", standardInput(in.cmd, in.out))
	case files == nil:
		err = in.scanText("", strings.NewReader(strings.Join(texts, "\n")))
	case texts != nil: // a mistyped name must not pass for text with no IDs
		return wrongCallf("%.100q is a file, but %.100q is not; give --scan either files or text", files[0], texts[0])
	default:
		err = eachFile(files, in.cmd.InOrStdin(), func(name string, r io.Reader) error {
			return in.scanText(name, flushingReader{r, in.out})
		})
	}
	switch {
	case err != nil || in.shown > 0:
		return err
	case texts != nil:
		return fmt.Errorf("%w, and no file is named %.100q", idlist.ErrEmpty, texts[0])
	}
	return idlist.ErrEmpty
}

func (in *inspector) scanText(file string, text io.Reader) error {
	return idlist.EachLine(text, func(number int, line []byte) error {
		for _, result := range inspect.Scan(string(line), in.spec) {
			result.File, result.Line = file, number
			if err := in.print(result); err != nil {
				return err
			}
		}
		return nil
	})
}

func (in *inspector) print(result inspect.Result) error {
	if result.Error != "" && !in.json {
		return nil
	}
	if in.shown++; in.json {
		_, err := in.out.Write(appendResult(in.out.AvailableBuffer(), result))
		return err
	}
	text := in.view.render(result)
	if in.shown > 1 {
		text = "\n" + text
	}
	_, err := in.out.WriteString(text)
	return err
}
