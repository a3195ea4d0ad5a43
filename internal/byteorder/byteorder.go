// Package byteorder names the orders in which platforms keep a UUID's 16 bytes.
package byteorder

// An Order gives, for each stored byte, its place in the UUID as RFC 9562 writes it.
type Order [16]uint8

var (
	// DotNet is that of Guid.ToByteArray, and of a uniqueidentifier cast to binary(16).
	DotNet = Order{3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15}
	// Java is that of the legacy UUIDs of MongoDB's Java driver: each half is little-endian.
	Java = Order{7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8}
	// SQLServer makes a UUID sort there as it does elsewhere. SQL Server compares the five
	// groups of the text from the last to the first, and the first three from right to left.
	SQLServer = Order{15, 14, 13, 12, 11, 10, 9, 8, 6, 7, 0, 1, 2, 3, 4, 5}
	// MySQLSwap is that of UUID_TO_BIN(uuid, 1), which exchanges the first and third groups.
	MySQLSwap = Order{6, 7, 4, 5, 0, 1, 2, 3, 8, 9, 10, 11, 12, 13, 14, 15}
)

// Named has the orders by the names that users give them.
var Named = map[string]*Order{"dotnet": &DotNet, "java": &Java, "sqlserver": &SQLServer, "mysql-swap": &MySQLSwap}

// Apply returns the bytes that are stored for id.
func (o *Order) Apply(id [16]byte) (stored [16]byte) {
	for i, from := range o {
		stored[i] = id[from]
	}
	return stored
}

// Undo reverses Apply.
func (o *Order) Undo(stored [16]byte) (id [16]byte) {
	for i, to := range o {
		id[to] = stored[i]
	}
	return id
}
