package idkit_test

import (
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/ulid"
)

func ExampleNew() {
	g, err := idkit.New("typeid:prefix=user") // from a flag or a configuration file
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()

	ids := make([]idkit.ID, 2)
	if _, err := g.Fill(ids); err == nil {
		fmt.Println(ids[0].Spec(), ids[0].Compare(ids[1]))
	}
	// Output: typeid:prefix=user -1
}

func ExampleParse() {
	id, err := idkit.Parse("discord", "175928847299117063")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id.Time())
	// Output: 2016-04-30 11:18:25.796 +0000 UTC true
}

func ExampleDetect() {
	for _, id := range idkit.Detect("9m4e2mr0ui3e8a215n4g") {
		t, _ := id.Time()
		fmt.Println(id.Spec(), t.Year())
	}
	// Output:
	// xid 2011
	// pushid 3472
}

// One field can hold an old format and a new one.
func ExampleID_UnmarshalJSON() {
	var ids []idkit.ID
	data := `["919108f7-52d1-4320-9bac-f847db4148a8", "01FWHE4YDGFK1SHH6W1G60EECF", 175928847299117063]`
	if err := json.Unmarshal([]byte(data), &ids); err != nil {
		log.Fatal(err)
	}
	for _, id := range ids {
		fmt.Println(id.Spec().Name())
	}
	// Output:
	// uuidv4
	// ulid
	// number
}

func ExampleSpec_Bounds() {
	from := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	lowest, highest, err := idkit.MustParseSpec("ulid").Bounds(from, from.Add(time.Hour))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(lowest, highest)
	// Output: 01JGFJJZ000000000000000000 01JGFP0TM0ZZZZZZZZZZZZZZZZ
}

func ExampleSpec_FromBytes() {
	typed := ulid.MustParse("01FWHE4YDGFK1SHH6W1G60EECF")
	id, err := idkit.MustParseSpec("uuid").FromBytes(typed.Bytes())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id)
	// Output: 017f22e2-79b0-7cc3-98c4-dc0c0c07398f
}

func ExamplePinned() {
	row := idkit.Pinned{Spec: idkit.MustParseSpec("tsid")}
	if err := row.Scan(int64(284042217914388478)); err != nil { // as rows.Scan(&row) does
		log.Fatal(err)
	}
	fmt.Println(row.ID)
	// Output: 07W8YWHP00KZY
}

func ExampleBinary() {
	column := idkit.Binary[ulid.ID]{ID: ulid.MustParse("01FWHE4YDGFK1SHH6W1G60EECF")}
	value, _ := column.Value() // as db.Exec(query, column) does
	fmt.Printf("%x\n", value)
	// Output: 017f22e279b07cc398c4dc0c0c07398f
}

func ExampleUUID() {
	column := idkit.UUID[ulid.ID]{ID: ulid.MustParse("01FWHE4YDGFK1SHH6W1G60EECF")}
	fmt.Println(column.Value())
	// Output: 017f22e2-79b0-7cc3-98c4-dc0c0c07398f <nil>
}
