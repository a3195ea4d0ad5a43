package metrics_test

import (
	"fmt"
	"log"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idkit/idkit/cluster/metrics"
	"github.com/idkit/idkit/snowflake"
)

func Example() {
	collector, registry := metrics.NewCollector(), prometheus.NewRegistry()
	registry.MustRegister(collector)

	probe := collector.Probe("orders")
	g, err := snowflake.NewGenerator(snowflake.Twitter(), 7, &snowflake.Options{Observer: probe.Observe})
	if err != nil {
		log.Fatal(err)
	}
	orders := metrics.Wrap(probe, g)
	defer orders.Close()

	n, _ := orders.Fill(make([]snowflake.ID, 3))
	families, _ := registry.Gather()
	for _, family := range families {
		if family.GetName() == "idkit_ids_issued_total" {
			fmt.Println(n, "made,", family.GetMetric()[0].GetCounter().GetValue(), "counted")
		}
	}
	// Output: 3 made, 3 counted
}
