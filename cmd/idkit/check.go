package main

import "github.com/spf13/cobra"

func newCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "check",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return wrongCallf("check is not available yet") },
	}
}
