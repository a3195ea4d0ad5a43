//go:build integration

package scorecard

import "github.com/idkit/idkit/conformance"

// An entry is one way to make IDs with one library: a row of the scorecard. It
// claims only what the library documents.
type entry struct {
	id      string // starts with the language's name
	library string // its package, at a fixed version; or a built-in generator's runtime
	call    string // tells apart the rows of one library in one table
	sample  bool   // CI runs it

	subject conformance.Subject // for a Go library that this module links

	setup, next, parse string // for all others
	format             string // where the IDs cannot show it
	claims             conformance.Claims
	serial             bool
	env                []string
}

const (
	ordered         = conformance.Ordered
	throughRollback = conformance.OrderedThroughRollback

	requireRamsey  = `require "Ramsey/Uuid/autoload.php"`
	requireSymfony = `require "Symfony/Component/Uid/autoload.php"`
)

var foreignEntries = []entry{
	{id: "go-uuid-v7", library: "go", env: []string{"GOTOOLCHAIN=go1.27.3"}, claims: ordered, setup: `import "uuid"`, next: `uuid.NewV7()`, parse: `uuid.Parse(text)`},

	{id: "node-uuid-v7", library: "uuid", sample: true, setup: `const uuid = require("uuid")`, next: `uuid.v7()`, parse: `uuid.parse(text)`},
	{id: "node-uuid-v6", library: "uuid", call: "v6", setup: `const uuid = require("uuid")`, next: `uuid.v6()`, parse: `uuid.parse(text)`},
	{id: "node-uuid-v1", library: "uuid", call: "v1", setup: `const uuid = require("uuid")`, next: `uuid.v1()`, parse: `uuid.parse(text)`},
	{id: "node-uuidv7", library: "uuidv7", claims: ordered | throughRollback, setup: `const { uuidv7, UUID } = require("uuidv7")`, next: `uuidv7()`, parse: `UUID.parse(text)`},
	{id: "node-crypto", library: "node", setup: `const { randomUUID } = require("node:crypto")`, next: `randomUUID()`},
	{id: "node-ulid", library: "ulid", setup: `const { ulid, ulidToUUID } = require("ulid")`, next: `ulid()`, parse: `ulidToUUID(text).replaceAll("-", "")`},
	{id: "node-ulid-monotonic", library: "ulid", call: "monotonic", claims: ordered | throughRollback, setup: `const ulid = require("ulid").monotonicFactory()`, next: `ulid()`},
	{
		id: "node-ulidx", library: "ulidx", call: "monotonic", claims: ordered | throughRollback,
		setup: `const { monotonicFactory, ulidToUUID } = require("ulidx"), ulid = monotonicFactory()`, next: `ulid()`, parse: `ulidToUUID(text).replaceAll("-", "")`,
	},
	{id: "node-ksuid", library: "ksuid", setup: `const KSUID = require("ksuid")`, next: `KSUID.randomSync().string`, parse: `KSUID.parse(text).raw`},
	{id: "node-tsid-ts", library: "tsid-ts", setup: `const { getTsid, TSID } = require("tsid-ts")`, next: `getTsid()`, parse: `TSID.fromString(text)`},
	{id: "node-sapphire", library: "@sapphire/snowflake", format: "discord", setup: `const { DiscordSnowflake } = require("@sapphire/snowflake")`, next: `DiscordSnowflake.generate()`},
	{id: "node-snowflake-id", library: "snowflake-id", format: "snowflake", setup: `const g = new (require("snowflake-id").default)({ mid: node, offset: 1288834974657 })`, next: `g.generate()`},
	{id: "node-flake-idgen", library: "flake-idgen", format: "flake-idgen", setup: `const g = new (require("flake-idgen"))({ id: node })`, next: `g.next().readBigUInt64BE()`},
	{
		id: "node-nodejs-snowflake", library: "nodejs-snowflake", format: "snowflake:epoch=2020-01-01,layout=time42+instance12+sequence10",
		setup: `const g = new (require("nodejs-snowflake").Snowflake)({ custom_epoch: 1577836800000, instance_id: node })`, next: `g.getUniqueID()`,
	},
	{id: "node-typeid", library: "typeid-js", setup: `const { typeid, TypeID } = require("typeid-js")`, next: `typeid("user")`, parse: `TypeID.fromString(text, "user")`},
	{id: "node-bson", library: "bson", setup: `const { ObjectId } = require("bson")`, next: `new ObjectId()`, parse: `new ObjectId(text)`},
	{id: "node-nanoid", library: "nanoid", setup: `const { nanoid } = require("nanoid")`, next: `nanoid()`},
	{id: "node-cuid2", library: "@paralleldrive/cuid2", setup: `const { createId } = require("@paralleldrive/cuid2")`, next: `createId()`},

	{id: "python-uuid7", library: "python", sample: true, claims: ordered, setup: `import uuid`, next: `uuid.uuid7()`, parse: `uuid.UUID(text)`},
	{id: "python-uuid6", library: "uuid6", claims: ordered, serial: true, setup: `import uuid6`, next: `uuid6.uuid7()`},
	{id: "python-uuid-utils", library: "uuid-utils", setup: `import uuid_utils`, next: `uuid_utils.uuid7()`, parse: `uuid_utils.UUID(text)`},
	{id: "python-ulid", library: "python-ulid", setup: `from ulid import ULID`, next: `ULID()`, parse: `ULID.from_str(text)`},
	{id: "python-pymongo", library: "pymongo", setup: `from bson import ObjectId`, next: `ObjectId()`, parse: `ObjectId(text)`},

	{id: "ruby-uuid-v7", library: "ruby", setup: `require "securerandom"`, next: `SecureRandom.uuid_v7`},
	{id: "ruby-uuid-v7-12", library: "ruby", call: "12 extra bits", sample: true, setup: `require "securerandom"`, next: `SecureRandom.uuid_v7(extra_timestamp_bits: 12)`},

	{id: "php-ramsey", library: "php-ramsey-uuid", setup: requireRamsey, next: `Ramsey\Uuid\Uuid::uuid7()`, parse: `Ramsey\Uuid\Uuid::fromString($text)`},
	{id: "php-symfony-ulid", library: "php-symfony-uid", sample: true, setup: requireSymfony, next: `new Symfony\Component\Uid\Ulid()`, parse: `new Symfony\Component\Uid\Ulid($text)`},

	{id: "java-uuid", library: "java", next: `UUID.randomUUID()`, parse: `UUID.fromString(text)`},
	{id: "java-jug", library: "libjug-java", call: "v1", setup: `var g = com.fasterxml.uuid.Generators.timeBasedGenerator()`, next: `g.generate()`},
	{id: "java-bson", library: "libmongodb-java", sample: true, setup: `import org.bson.types.ObjectId`, next: `new ObjectId()`, parse: `new ObjectId(text)`},

	{id: "psql-uuidv7", library: "psql", sample: true, next: `uuidv7()`, parse: `text::uuid`},
	{id: "psql-uuidv4", library: "psql", next: `gen_random_uuid()`, parse: `text::uuid`},
}
