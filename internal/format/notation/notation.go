// Package notation tells the module's own packages how a format's text is written,
// which is no part of the public API.
package notation

// A Notation says how an ID's text is written.
type Notation int

const (
	// Padded is a fixed number of digits, as in a ULID.
	Padded Notation = iota + 1
	// Unpadded is a number without leading zeros, as in a Snowflake. Such
	// texts do not sort as their IDs do.
	Unpadded
	// UUID is hex digits in five groups.
	UUID
	// Prefixed is the name of a type and then a UUID in base32, as in a TypeID.
	Prefixed
	// Characters is text that spells no number, as in a NanoID. The ID's
	// bytes are those of its text.
	Characters
)

func (n Notation) notation() Notation { return n }

// Of returns the notation of an idkit.Info, which embeds one.
func Of(info interface{ notation() Notation }) Notation { return info.notation() }
