package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// takesIDs is the annotation of a command whose arguments are IDs.
const takesIDs = "takes IDs"

// flagLike matches a flag, known or mistyped. It is too short or too plain for a push ID, a
// NanoID or base64url. A negative number deserves an ID's error, so it does not match.
var flagLike = regexp.MustCompile(`^--?([A-Za-z]{0,5}|[A-Za-z][a-z_-]{0,15})(=.*)?$`)

func isDashedID(arg string) bool { return strings.HasPrefix(arg, "-") && !flagLike.MatchString(arg) }

// protectIDs moves a command's arguments after "--" if one would pass for a flag.
func protectIDs(root *cobra.Command, args []string) []string {
	if !slices.ContainsFunc(args, isDashedID) {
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
		case !strings.HasPrefix(arg, "-") || isDashedID(arg):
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
