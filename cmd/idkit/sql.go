package main

import "github.com/spf13/cobra"

func newSQLCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "sql",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return wrongCallf("sql is not available yet") },
	}
}
