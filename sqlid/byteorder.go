package sqlid

// Byte i of the other order is byte order[i] of the ID.
var (
	dotNetOrder = [16]uint8{3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15}
	// SQL Server compares the five groups of a UUID's text from the last to the
	// first, and within the first three, the bytes from right to left.
	sqlServerOrder = [16]uint8{15, 14, 13, 12, 11, 10, 9, 8, 6, 7, 0, 1, 2, 3, 4, 5}
)

// ToDotNet returns the bytes that .NET's Guid.ToByteArray gives for the same UUID,
// in which the first three groups are little-endian. SQL Server sends a
// uniqueidentifier, and casts it to binary(16), in that order too.
func ToDotNet(id [16]byte) [16]byte { return gather(id, &dotNetOrder) }

// FromDotNet undoes [ToDotNet].
func FromDotNet(b [16]byte) [16]byte { return scatter(b, &dotNetOrder) }

// ToSQLServer returns another UUID, which as a uniqueidentifier sorts in SQL Server
// as id does everywhere else. Store its text, or its [ToDotNet] bytes. It is no
// longer a valid UUID of id's version, so convert it back on reading.
func ToSQLServer(id [16]byte) [16]byte { return gather(id, &sqlServerOrder) }

// FromSQLServer undoes [ToSQLServer].
func FromSQLServer(stored [16]byte) [16]byte { return scatter(stored, &sqlServerOrder) }

func gather(src [16]byte, order *[16]uint8) (dst [16]byte) {
	for i, from := range order {
		dst[i] = src[from]
	}
	return dst
}

func scatter(src [16]byte, order *[16]uint8) (dst [16]byte) {
	for i, to := range order {
		dst[to] = src[i]
	}
	return dst
}
