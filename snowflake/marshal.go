package snowflake

import "github.com/idkit/idkit/internal/format/marshal"

//go:generate go run github.com/idkit/idkit/internal/format/marshal/gen -number -scans "an integer or its digits"

var decode = marshal.Type[ID]{
	Name: name, Parse: Parse, IsColumnText: ID.isColumnText, FromBytes: FromBytes,
	FromNumber: func(n uint64) ID { return ID(n) },
}
