package main

import (
	"cmp"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/spectext"
	"github.com/idkit/idkit/internal/terminal"
)

type formatJSON struct {
	Spec       string      `json:"spec"`
	Bits       int         `json:"bits"`
	TextLength int         `json:"text_length"`
	Fields     []fieldJSON `json:"fields"`
	TickMs     float64     `json:"tick_ms,omitempty"`
	Epoch      string      `json:"epoch,omitempty"`
	End        string      `json:"end,omitempty"`
	RandomBits int         `json:"random_bits"`
	Order      string      `json:"order"`
	ReadOnly   bool        `json:"read_only"`
	Nodes      int         `json:"nodes,omitempty"`
	Rate       float64     `json:"rate,omitempty"`
}

type fieldJSON struct {
	Name string `json:"name"`
	Bits int    `json:"bits"`
}

func describeFormat(spec idkit.Spec) formatJSON {
	info := spec.Info()
	format := formatJSON{
		Spec: spec.String(), Bits: info.Bits, TextLength: info.TextLength, RandomBits: info.RandomBits,
		Order: info.Order.String(), ReadOnly: info.ReadOnly, Nodes: info.Nodes, Rate: info.Rate,
	}
	for _, f := range info.Fields {
		format.Fields = append(format.Fields, fieldJSON{f.Name, f.Bits})
	}
	if info.Tick > 0 {
		format.TickMs = float64(info.Tick) / float64(time.Millisecond)
		format.Epoch, format.End = spectext.FormatTime(info.Epoch), spectext.FormatTime(info.End)
	}
	return format
}

func newFormatsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "formats [SPEC...]",
		Short: "List the formats and their facts",
		Long: `List every format, or the given specs: bits, characters of text, tick, the last
date on which IDs can be made, the random bits that keep generators apart, the
order of one generator's IDs, nodes, and the most IDs a second on one node.`,
		Example: `  idkit formats
  idkit formats --json snowflake:epoch=2025-01-01 nanoid:length=12`,
		ValidArgsFunction: cobra.FixedCompletions(specNames(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			specs, err := specArguments(args, idkit.Formats())
			if err != nil {
				return err
			}
			if !asJSON {
				return formatsTable(specs, terminal.StyleFor(cmd.OutOrStdout())).Write(cmd.OutOrStdout())
			}
			for _, spec := range specs {
				if err := printJSON(cmd.OutOrStdout(), describeFormat(spec)); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

func formatsTable(specs []idkit.Spec, style terminal.Style) *terminal.Table {
	table := &terminal.Table{Right: []int{1, 2, 3, 4, 5, 7, 8}}
	header := []string{"FORMAT", "BITS", "TEXT", "TICK", "LAST DATE", "RANDOM", "ORDER", "NODES", "IDS/S"}
	for i := range header {
		header[i] = style.Paint(terminal.Bold, header[i])
	}
	table.Row(header...)
	for _, spec := range specs {
		info := spec.Info()
		var tick, end, nodes, rate string
		random, order := strconv.Itoa(info.RandomBits), info.Order.String()
		if info.Tick > 0 {
			tick, end = info.Tick.String(), info.End.Format(time.DateOnly)
		}
		if info.Nodes > 0 {
			nodes, rate = terminal.Grouped(float64(info.Nodes)), terminal.Grouped(info.Rate)
		}
		if info.ReadOnly {
			random, order = "-", "(reads)"
		}
		table.Row(spec.String(), strconv.Itoa(info.Bits), strconv.Itoa(info.TextLength),
			cmp.Or(tick, "-"), cmp.Or(end, "-"), random, order, cmp.Or(nodes, "-"), cmp.Or(rate, "-"))
	}
	return table
}
