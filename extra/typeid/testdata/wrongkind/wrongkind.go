// Package wrongkind must fail to compile on exactly the marked lines.
package wrongkind

import "github.com/idkit/idkit/extra/typeid"

type (
	User  struct{}
	Order struct{}
)

func (User) Prefix() string  { return "user" }
func (Order) Prefix() string { return "order" }

func ship(typeid.Typed[Order]) {}

func _(user typeid.Typed[User], order typeid.Typed[Order]) {
	ship(order)
	ship(typeid.NewTyped[Order]())
	ship(user)              // refused
	ship(order.Untyped())   // refused
	order = user            // refused
	_ = order == user       // refused
	_ = order.Compare(user) // refused
}
