package encoding_test

import (
	"errors"
	"fmt"

	"github.com/idkit/idkit/encoding"
)

// The same 128 bits as a UUID, a ULID and a TypeID's suffix.
func Example() {
	var id [16]byte
	if err := encoding.ParseUUID(&id, "{017F22E2-79B0-7CC3-98C4-DC0C0C07398F}"); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%s\n", encoding.AppendUUID(nil, &id))
	fmt.Printf("%s\n", encoding.AppendBase32(nil, &id))
	fmt.Printf("%s\n", encoding.AppendBase32Lower(nil, &id))
	// Output:
	// 017f22e2-79b0-7cc3-98c4-dc0c0c07398f
	// 01FWHE4YDGFK1SHH6W1G60EECF
	// 01fwhe4ydgfk1shh6w1g60eecf
}

func ExampleAppendBase32s() {
	ids := [][16]byte{{15: 1}, {15: 32}}
	fmt.Printf("%s", encoding.AppendBase32s(nil, ids, "\n"))
	// Output:
	// 00000000000000000000000001
	// 00000000000000000000000010
}

func ExampleParseBase32() {
	var id [16]byte
	err := encoding.ParseBase32(&id, "01FWH!4YDGFK1SHH6W1G60EECF")
	fmt.Println(err)
	fmt.Println(errors.Is(err, encoding.ErrInvalid))
	// Output:
	// base32: parse "01FWH!4YDGFK1SHH6W1G60EECF": byte 5 ("!") is not a base32 digit
	// true
}

func ExampleParseBase32Uint64() {
	v, err := encoding.ParseBase32Uint64("oooooooooool0")
	fmt.Println(v, err)
	fmt.Printf("%s\n", encoding.AppendBase32Uint64(nil, v))
	// Output:
	// 32 <nil>
	// 0000000000010
}

func ExampleParseBase62() {
	var id [20]byte
	if err := encoding.ParseBase62(&id, "0ujtsYcgvSTl8PAuAdqWYSMnLOv"); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%x\n", id)
	fmt.Printf("%s\n", encoding.AppendBase62(nil, &id))
	// Output:
	// 0669f7efb5a1cd34b5f99d1154fb6853345c9735
	// 0ujtsYcgvSTl8PAuAdqWYSMnLOv
}

func ExampleParseDecimal() {
	fmt.Println(encoding.ParseDecimal("175928847299117063"))
	fmt.Println(encoding.ParseDecimal("+5"))
	// Output:
	// 175928847299117063 <nil>
	// 0 decimal: parse "+5": byte 0 ("+") is not a decimal digit
}
