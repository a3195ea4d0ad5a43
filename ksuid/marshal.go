package ksuid

import "github.com/idkit/idkit/internal/format/marshal"

//go:generate go run github.com/idkit/idkit/internal/format/marshal/gen -cased -stored "A text column needs a binary collation, or it will misorder and confuse KSUIDs."

var decode = marshal.Type[ID]{Name: name, Parse: Parse, IsColumnText: ID.isColumnText, FromBytes: FromBytes, RawSize: len(ID{})}
