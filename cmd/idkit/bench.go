package main

import "github.com/spf13/cobra"

func newBenchCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "bench",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return wrongCallf("bench is not available yet") },
	}
}
