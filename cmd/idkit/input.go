package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/terminal"
)

const columnHelp = "the `COLUMN` that holds the IDs: a name, a number from 1, or a JSON path such as order.id"

// An input is one text that should be an ID.
type input struct {
	text  string
	at    idlist.Position // zero for an argument
	err   error           // why it cannot be an ID of any format
	empty bool            // a row with no value
}

// locate returns a message about the input as an error that says where it is.
func (in input) locate(message string) error {
	message = strings.TrimPrefix(message, "idkit: ")
	if in.at.Line == 0 {
		return errors.New(message)
	}
	return fmt.Errorf("%s: %s", in.at, message)
}

// eachInput calls visit for each argument or, if there are none, for each entry of
// the list on standard input. isID tells a header from an entry.
func eachInput(cmd *cobra.Command, args []string, column string, out *bufio.Writer, isID func(string) bool, visit func(input) error) error {
	if len(args) > 0 && column != "" {
		return wrongCallf("--column is for standard input, but IDs were given as arguments; to read a file, put < before its name")
	}
	for _, arg := range args {
		if err := visit(input{text: arg, err: idlist.SpoiledByRounding([]byte(arg))}); err != nil {
			return err
		}
	}
	if len(args) > 0 {
		return nil
	}
	options := idlist.Options{
		Column:  column,
		IsID:    func(text []byte) bool { return isID(string(text)) },
		Skipped: func(message string) { warn(cmd, errors.New(message)) },
	}
	var numbers idlist.RoundingTally
	var firstEmpty idlist.Position
	empty := 0
	for entry, err := range idlist.Read(standardInput(cmd, out), options) {
		if errors.Is(err, idlist.ErrColumn) {
			return wrongCall(err)
		}
		if err == nil {
			err = visit(input{text: string(entry.Text), at: entry.Position, err: entry.Err, empty: entry.IsEmpty()})
		}
		if err != nil {
			return err
		}
		if numbers.Add(entry.Text); entry.IsEmpty() {
			empty, firstEmpty = empty+1, cmp.Or(firstEmpty, entry.Position)
		}
	}
	err := out.Flush() // keeps the two streams in order
	if empty > 0 {
		warn(cmd, fmt.Errorf("%s with no value, the first at %s", terminal.Plural(empty, "row"), firstEmpty))
	}
	if warning := numbers.Warning(); warning != "" {
		warn(cmd, errors.New("warning: "+warning))
	}
	return err
}

// withFiles calls use with a reader for each file, where "-" is stdin. It opens them
// all first, so that a mistyped name shows at once.
func withFiles(files []string, stdin io.Reader, use func([]io.Reader) error) error {
	readers := make([]io.Reader, len(files))
	for i, name := range files {
		if readers[i] = stdin; name != "-" {
			file, err := os.Open(name)
			if err != nil {
				return wrongCall(err)
			}
			defer file.Close()
			readers[i] = file
		}
	}
	return use(readers)
}

// eachFile calls read with each file in turn. name is "" if there is only one.
func eachFile(files []string, stdin io.Reader, read func(name string, r io.Reader) error) error {
	return withFiles(files, stdin, func(readers []io.Reader) error {
		if len(files) == 1 {
			return read("", readers[0])
		}
		for i, name := range files {
			if err := read(name, readers[i]); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	})
}

// isFile reports whether an argument names something that can be read.
func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

// standardInput flushes out before each read, so that a slow stream, such as that
// of tail -f, gets its answers at once.
func standardInput(cmd *cobra.Command, out *bufio.Writer) io.Reader {
	if terminal.Is(cmd.InOrStdin()) {
		fmt.Fprintln(cmd.ErrOrStderr(), "idkit: reading standard input")
	}
	return flushingReader{cmd.InOrStdin(), out}
}

type flushingReader struct {
	in  io.Reader
	out *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.in.Read(p)
}

// buffered runs work with buffered standard output, and flushes even if it fails.
func buffered(cmd *cobra.Command, work func(out *bufio.Writer) error) error {
	out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	err := work(out)
	if flushErr := out.Flush(); err == nil {
		return flushErr
	}
	return err
}
