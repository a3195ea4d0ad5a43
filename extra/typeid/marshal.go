package typeid

import "github.com/idkit/idkit/internal/format/marshal"

//go:generate go run github.com/idkit/idkit/internal/format/marshal/gen -checked -bson text -size id.textSize()

var decode = marshal.Type[ID]{Name: name, Parse: Parse, IsColumnText: ID.isColumnText, FromBytes: FromBytes}
