// The clock steps back by a millisecond and returns.
let now = 1700000000000;
Date.now = () => now;
const g = new (require("nodejs-snowflake").Snowflake)({ custom_epoch: 1577836800000, instance_id: 1 });
const ids = [1, -1, 1].map((step) => ((now += step), g.getUniqueID()));
console.log(ids[0] === ids[2] ? "duplicate" : "different");
// Output: duplicate
