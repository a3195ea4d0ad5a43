package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit/cmd/idkit/internal/convert"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/terminal"
)

func newConvertCommand() *cobra.Command {
	var options convert.Options
	var column string
	cmd := &cobra.Command{
		Use:   "convert --to FORM [ID...]",
		Short: "Write IDs in another format or encoding, masked or unmasked",
		Long: `Write each ID with the same bytes in another FORM, which is a spec or one of:

  hex, base64, base64url   the bytes
  number, int64            in decimal: unsigned, or as a BIGINT holds 64 bits
  base2, base10, base32,   zero-padded, so that they sort; base32 is Crockford's,
  base36, base58, base62   base58 is Bitcoin's
  base57, base58flickr     a short UUID, as Python's and npm's libraries write it
  bytes                    raw, with nothing between IDs
  token                    masked with the keys in $` + convert.KeysVariable + `
  uuidv47                  a UUIDv7 masked as a UUIDv4 with $` + convert.UUIDv47Variable + `

An ORDER is how a platform stores the 16 bytes of a UUID:

  dotnet       Guid.ToByteArray, and a uniqueidentifier cast to binary(16)
  java         the legacy UUIDs of MongoDB's Java driver
  sqlserver    rearranged so that a uniqueidentifier sorts by time
  mysql-swap   UUID_TO_BIN(uuid, 1)

Without --from, each ID's format is detected. With no ID, a list is read from
standard input as by inspect. The first bad ID ends the run with exit code 1,
so that the output never falls out of step with the input.`,
		Example: `  idkit convert --to uuid 01FWHE4YDGFK1SHH6W1G60EECF
  idkit convert --to typeid:prefix=user 017f22e2-79b0-7cc3-98c4-dc0c0c07398f
  idkit convert --to number 07W8YWHP00KZY
  idkit convert --from base64 --order dotnet --to uuid MyIRAFVEd2aImaq7zN3u/w==
  idkit convert --to uuidv7 --lossy < ulids.txt
  idkit convert --from token --to ulid --key-file keys.txt < tokens.txt`,
		Annotations:       map[string]string{takesIDs: "yes"},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			converter, err := convert.New(options)
			switch {
			case err != nil:
				return wrongCall(err)
			case converter.WritesBytes() && terminal.Is(cmd.OutOrStdout()):
				return wrongCallf("raw bytes would garble the terminal; redirect them, or use --to hex")
			case converter.RecordSize() > 0 && (len(args) > 0 || column != ""):
				return wrongCallf("raw bytes are read from standard input, with no arguments or --column")
			}
			return buffered(cmd, func(out *bufio.Writer) error {
				visit := func(in input) error { return writeConverted(out, converter, in) }
				if size := converter.RecordSize(); size > 0 {
					return eachRecord(bufio.NewReader(standardInput(cmd, out)), size, visit)
				}
				return eachInput(cmd, args, column, out, converter.IsID, visit)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.To, "to", "", "the `FORM` to write (required)")
	flags.StringVar(&options.From, "from", "", "the `FORM` to read (default: detect the format)")
	flags.StringVar(&options.Order, "order", "", "undo this byte `ORDER` in the input")
	flags.StringVar(&options.ToOrder, "to-order", "", "write the bytes in this `ORDER`")
	flags.BoolVar(&options.Lossy, "lossy", false, "allow ULID to UUIDv7, which overwrites 6 bits and cannot be undone")
	flags.StringVar(&options.KeyFile, "key-file", "", "read the masking keys from this `FILE`, not the environment")
	flags.StringVar(&options.Scope, "scope", "", "the `NAME` of what a token's ID stands for, such as user")
	flags.StringVar(&column, "column", "", columnHelp)
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	forms := append(specNames(), convert.Names()...)
	completeFlag(cmd, "to", forms)
	completeFlag(cmd, "from", forms)
	completeFlag(cmd, "order", convert.Orders())
	completeFlag(cmd, "to-order", convert.Orders())
	return cmd
}

func writeConverted(out *bufio.Writer, converter *convert.Converter, in input) error {
	switch {
	case in.empty && converter.WritesBytes():
		return in.locate("the row has no value, which raw bytes cannot show; use --to hex")
	case in.empty:
		return out.WriteByte('\n')
	}
	converted, err := converter.Convert(in.text)
	if in.err != nil && (err != nil || in.at.Line > 0) { // a cell out of place may be a valid ID
		err = in.err
	}
	if err != nil {
		return in.locate(err.Error())
	}
	if _, err = out.WriteString(converted); !converter.WritesBytes() {
		err = out.WriteByte('\n') // which repeats the error of the write before
	}
	return err
}

// eachRecord visits each run of size bytes in r.
func eachRecord(r io.Reader, size int, visit func(input) error) error {
	record := make([]byte, size)
	for i := 1; ; i++ {
		n, err := io.ReadFull(r, record)
		switch {
		case err == nil:
			if err = visit(input{text: string(record)}); err != nil {
				err = fmt.Errorf("ID %d: %w", i, err)
			}
		case errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("ID %d: the input ends after %d of its %d bytes", i, n, size)
		case errors.Is(err, io.EOF) && i == 1:
			return idlist.ErrEmpty
		case errors.Is(err, io.EOF):
			return nil
		}
		if err != nil {
			return err
		}
	}
}
