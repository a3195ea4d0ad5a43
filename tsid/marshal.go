package tsid

import "github.com/idkit/idkit/internal/format/marshal"

//go:generate go run github.com/idkit/idkit/internal/format/marshal/gen -number -scans "an integer, or its digits unless they are 13, which may be a TSID's text"

var decode = marshal.Type[ID]{
	Name: name, Parse: Parse, ParseColumn: parseColumn, IsColumnText: ID.isColumnText, FromBytes: FromBytes,
	FromNumber: func(n uint64) ID { return ID(n) }, DigitsSize: textSize,
}
