package sqlid

import "github.com/idkit/idkit/internal/byteorder"

// ToDotNet returns the bytes that .NET's Guid.ToByteArray gives for the same UUID,
// in which the first three groups are little-endian. SQL Server sends a
// uniqueidentifier, and casts it to binary(16), in that order too.
func ToDotNet(id [16]byte) [16]byte { return byteorder.DotNet.Apply(id) }

// FromDotNet undoes [ToDotNet].
func FromDotNet(b [16]byte) [16]byte { return byteorder.DotNet.Undo(b) }

// ToSQLServer returns another UUID, which as a uniqueidentifier sorts in SQL Server
// as id does everywhere else. Store its text, or its [ToDotNet] bytes. It is no
// longer a valid UUID of id's version, so convert it back on reading.
func ToSQLServer(id [16]byte) [16]byte { return byteorder.SQLServer.Apply(id) }

// FromSQLServer undoes [ToSQLServer].
func FromSQLServer(stored [16]byte) [16]byte { return byteorder.SQLServer.Undo(stored) }
