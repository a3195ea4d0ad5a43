// Package sqlid helps to keep IDs in SQL databases. It imports no driver.
//
//   - [ColumnType] and [Schema] give a column in which IDs keep their order and
//     stay distinct, functions between an ID and its time, partitions by time,
//     and for PostgreSQL a function that makes Snowflakes.
//   - [Insert] tries again with a fresh ID after a unique violation.
//   - [ToDotNet] and [ToSQLServer] convert to those systems' byte orders.
//
// Every ID type is a sql.Scanner and a driver.Valuer by itself. [idkit.Text],
// [idkit.Binary], [idkit.UUID] and [idkit.GUID] store one as text, as bytes, in a uuid
// column or in SQL Server's uniqueidentifier.
package sqlid
