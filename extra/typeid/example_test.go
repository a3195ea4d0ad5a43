package typeid_test

import (
	"encoding/json"
	"fmt"

	"github.com/idkit/idkit/extra/typeid"
)

type User struct{}

func (User) Prefix() string { return "user" }

type UserID = typeid.Typed[User]

func ExampleTyped() {
	var request struct{ Owner UserID }
	err := json.Unmarshal([]byte(`{"Owner": "user_01fwhe4ydgfk1shh6w1g60eecf"}`), &request)
	fmt.Println(request.Owner.UUID(), err)

	err = json.Unmarshal([]byte(`{"Owner": "order_01fwhe4ydgfk1shh6w1g60eecf"}`), &request)
	fmt.Println(err)
	// Output:
	// 017f22e2-79b0-7cc3-98c4-dc0c0c07398f <nil>
	// typeid: parse "order_01fwhe4ydgfk1shh6w1g60eecf": the prefix is "order", want "user"
}

func ExampleParse() {
	id, err := typeid.Parse("line_item_01fwhe4ydgfk1shh6w1g60eecf")
	fmt.Println(id.Prefix(), id.UUID(), err)
	// Output: line_item 017f22e2-79b0-7cc3-98c4-dc0c0c07398f <nil>
}
