// These random bytes seed the counter just below a carry, which uuid 10 loses.
require("node:crypto").randomFillSync = (bytes) => bytes.fill(0xff).fill(0, 6, 7).fill(0xf0, 10, 11);
Date.now = () => 1700000000000;
const { typeid } = require("typeid-js");
const [first, second] = [typeid("user"), typeid("user")].map(String);
console.log("the second is lower:", second < first);
// Output: the second is lower: true
