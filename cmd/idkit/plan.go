package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/cmd/idkit/internal/plan"
	"github.com/idkit/idkit/internal/terminal"
)

type planner struct {
	needs plan.Needs
	fleet plan.Fleet
	rate  string
	epoch timeFlag
	years int
	json  bool
}

type planJSON struct {
	Recommendation *plan.Advice `json:"recommendation,omitempty"`
	Layout         *formatJSON  `json:"layout,omitempty"`
	Collisions     []oddsJSON   `json:"collisions,omitempty"`
}

type oddsJSON struct {
	Spec        string   `json:"spec"`
	Probability *float64 `json:"probability"` // null for a format that has no odds
}

func newPlanCommand() *cobra.Command {
	var p planner
	cmd := &cobra.Command{
		Use:   "plan [SPEC...]",
		Short: "Choose a format and a layout from your needs",
		Long: `Recommend a format for the needs that the flags state, and say why.

Given --datacenters, --workers, --tenants or --epoch, print a Snowflake layout
for that fleet with its ceiling and last date, or exit 1 if it cannot fit.
--rate is then the peak of one worker.

Otherwise --rate is that of the whole system, and gives the odds of a duplicate
for the formats that rely on random bits, or for the given specs.`,
		Example: `  idkit plan --ordered --opaque
  idkit plan --64-bit --registry
  idkit plan --datacenters 200 --workers 50 --rate 500/ms --epoch 2025-01-01
  idkit plan nanoid:length=10 uuidv4 --rate 1000/s --years 5`,
		ValidArgsFunction: cobra.FixedCompletions(specNames(), cobra.ShellCompDirectiveNoFileComp),
		RunE:              p.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&p.needs.Bits64, "64-bit", false, "IDs must fit a BIGINT")
	flags.BoolVar(&p.needs.Registry, "registry", false, "a database, etcd or ZooKeeper can hand out nodes or numbers")
	flags.BoolVar(&p.needs.Ordered, "ordered", false, "IDs should sort by time")
	flags.BoolVar(&p.needs.Strict, "strict", false, "each ID must be above all earlier ones, across machines")
	flags.BoolVar(&p.needs.Opaque, "opaque", false, "IDs must not show when or how many")
	flags.IntVar(&p.fleet.Datacenters, "datacenters", 1, "the layout must hold `N` datacenters")
	flags.IntVar(&p.fleet.Workers, "workers", 1, "the layout must hold `N` workers in each datacenter")
	flags.IntVar(&p.fleet.Tenants, "tenants", 1, "the layout must hold `N` tenants")
	flags.StringVar(&p.rate, "rate", "", "the `RATE` of IDs, as in 500/ms, 10000/s or 1e6/d")
	flags.Var(&p.epoch, "epoch", "the layout's first instant (default: the start of this year)")
	flags.IntVar(&p.years, "years", 10, "plan for `N` years from now")
	flags.BoolVar(&p.json, "json", false, "print a JSON object")
	return cmd
}

func (p *planner) run(cmd *cobra.Command, args []string) error {
	p.needs.Fleet = slices.ContainsFunc([]string{"datacenters", "workers", "tenants", "epoch"}, cmd.Flags().Changed)
	if err := p.check(args, time.Now().UTC()); err != nil {
		return wrongCall(err)
	}
	result, err := p.plan(args)
	switch {
	case err != nil:
		return err
	case p.json:
		return printJSON(cmd.OutOrStdout(), result)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), p.render(result, terminal.StyleFor(cmd.OutOrStdout())))
	return err
}

// check refuses flags that make no sense, and completes the fleet from the rest.
func (p *planner) check(args []string, now time.Time) (err error) {
	p.fleet.Epoch, p.fleet.Until = time.Date(now.Year(), 1, 1, 0, 0, 0, 0, time.UTC), now.AddDate(p.years, 0, 0)
	if p.epoch.isSet {
		p.fleet.Epoch = p.epoch.Truncate(time.Millisecond)
	}
	switch {
	case min(p.fleet.Datacenters, p.fleet.Workers, p.fleet.Tenants, p.years) < 1 || p.years > 1000:
		return errors.New("counts must be 1 or more, and years from 1 to 1000")
	case p.fleet.Epoch.After(now):
		return errors.New("the epoch is in the future, so no ID could be made yet")
	case len(args) > 0 && (p.rate == "" || p.needs != plan.Needs{}):
		return errors.New("a spec asks for the odds of a duplicate, which take --rate and --years alone")
	case p.needs.Fleet && p.needs.Strict:
		return errors.New("a strict sequence comes from one counter, so it has no layout")
	case p.rate != "":
		p.fleet.Rate, err = plan.ParseRate(p.rate)
	}
	return err
}

func (p *planner) plan(args []string) (result planJSON, err error) {
	if len(args) > 0 {
		return result, p.addOdds(&result, args)
	}
	advice, err := plan.Recommend(p.needs)
	result.Recommendation = &advice
	switch {
	case err != nil:
	case advice.Format == "snowflake":
		var spec idkit.Spec
		if spec, err = plan.Layout(p.fleet); err == nil {
			result.Layout = new(describeFormat(spec))
		}
	case advice.Format == "tsid":
		result.Layout = new(describeFormat(idkit.MustParseSpec(advice.Format)))
	case p.rate != "" && strings.HasPrefix(advice.Format, "uuid"):
		err = p.addOdds(&result, plan.RandomFormats())
	}
	return result, err
}

func (p *planner) addOdds(result *planJSON, specs []string) error {
	for _, text := range specs {
		spec, err := specArgument(text)
		if err != nil {
			return err
		}
		row := oddsJSON{Spec: spec.String()}
		if odds, ok := plan.Odds(spec, p.fleet.Rate, float64(p.years)); ok {
			row.Probability = &odds
		}
		result.Collisions = append(result.Collisions, row)
	}
	return nil
}

func (p *planner) render(result planJSON, style terminal.Style) string {
	var sections []string
	if advice := result.Recommendation; advice != nil {
		title := "Use " + advice.Format
		if advice.Masked {
			title += ", masked"
		}
		sections = append(sections, style.Paint(terminal.Bold, title+".")+"\n"+indent+strings.Join(advice.Why, "\n"+indent)+"\n")
	}
	if layout := result.Layout; layout != nil {
		var fields []string
		for _, f := range layout.Fields {
			fields = append(fields, fmt.Sprint(f.Name, " ", f.Bits))
		}
		end, _, _ := strings.Cut(layout.End, "T")
		table := terminal.Table{Indent: indent}
		table.Row("bits", strings.Join(fields, ", "))
		table.Row("nodes", terminal.Grouped(float64(layout.Nodes)))
		table.Row("ceiling", fmt.Sprintf("%s IDs a second on each node (%s a millisecond)", terminal.Grouped(layout.Rate), terminal.Grouped(layout.Rate/1000)))
		table.Row("last date", end)
		sections = append(sections, style.Paint(terminal.Bold, layout.Spec)+"\n"+table.String())
	}
	if result.Collisions != nil {
		table, note := terminal.Table{Indent: indent}, ""
		for _, odds := range result.Collisions {
			if odds.Probability == nil {
				table.Row(odds.Spec, plan.NoOdds)
				note = plan.WhyNoOdds + "\n"
			} else {
				table.Row(odds.Spec, plan.SpellOdds(*odds.Probability))
			}
		}
		title := fmt.Sprintf("Odds of a duplicate at %s for %s, at worst:", p.rate, terminal.Plural(p.years, "year"))
		sections = append(sections, style.Paint(terminal.Bold, title)+"\n"+table.String()+note)
	}
	return strings.Join(sections, "\n")
}
