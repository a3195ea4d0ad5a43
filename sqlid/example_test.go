package sqlid_test

import (
	"fmt"
	"log"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/sqlid"
	"github.com/idkit/idkit/uuidv7"
)

func ExampleSchema() {
	schema, err := sqlid.Schema(idkit.MustParseSpec("ksuid"), sqlid.MySQL, &sqlid.SchemaOptions{Table: "orders"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(schema)
	// Output:
	// CREATE TABLE `orders` (
	//   `id` char(27) CHARACTER SET ascii COLLATE ascii_bin NOT NULL PRIMARY KEY
	// );
}

func ExampleToSQLServer() {
	stored := sqlid.ToSQLServer(uuidv7.MustParse("017f22e2-79b0-7cc3-98c4-dc0c0c07398f"))
	fmt.Printf("%x\n", stored)
	fmt.Println(uuidv7.ID(sqlid.FromSQLServer(stored)))
	// Output:
	// 8f39070c0cdcc4987cc3017f22e279b0
	// 017f22e2-79b0-7cc3-98c4-dc0c0c07398f
}
