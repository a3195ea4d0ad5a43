package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// takesIDs is the annotation of a command whose arguments are IDs.
const takesIDs = "takes IDs"

// dashedID matches a push ID or a NanoID that starts with a hyphen, and a negative
// number, which deserves an ID's error rather than a flag's.
var dashedID = regexp.MustCompile(`^-(\d.*|[\w-]{19,20})$`)

// protectIDs moves a command's arguments after "--" if one would pass for a flag.
func protectIDs(root *cobra.Command, args []string) []string {
	if !slices.ContainsFunc(args, dashedID.MatchString) {
		return args
	}
	cmd, _, err := root.Find(args[:1])
	if err != nil || cmd.Annotations[takesIDs] == "" {
		return args
	}
	flags, ids := slices.Clone(args[:1]), []string{"--"}
	for i := 1; i < len(args); i++ {
		arg := args[i]
		switch flag := cmd.Flags().Lookup(strings.TrimPrefix(arg, "--")); {
		case arg == "--":
			return slices.Concat(flags, ids, args[i+1:])
		case !strings.HasPrefix(arg, "-") || flag == nil && dashedID.MatchString(arg):
			ids = append(ids, arg)
		case flag == nil || flag.NoOptDefVal != "":
			flags = append(flags, arg)
		case i+1 == len(args):
			return append(flags, arg) // cobra will say that its value is missing
		default:
			flags, i = append(flags, arg, args[i+1]), i+1
		}
	}
	return append(flags, ids...)
}
