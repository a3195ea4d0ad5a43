// The library takes machine 0 for machine 1.
const Snowflake = require("snowflake-id").default;
Date.now = () => 1700000000000;
const [a, b] = [0, 1].map((mid) => new Snowflake({ mid }).generate());
console.log(a === b ? "duplicate" : "different");
// Output: duplicate
