// Sends the circles of the example packed.mjs both ways, and prints the CPU seconds of each.
import assert from "node:assert";
import { pipeline } from "node:stream";
import { connect, millionCircles, solve } from "../../../docs/examples/packed.mjs";

const service = connect(process.argv[2]);
const [sizes, counts] = millionCircles();
const seconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;

function* requests() {
  let end = 0;
  for (let first = 0; first < sizes.length; first += 5000) {
    const cases = sizes.slice(first, first + 5000).map((size) => ({ candies: Array.from(counts.subarray(end, (end += size))) }));
    yield { cases, giftsOnly: true };
  }
}

const began = seconds();
const gifts = await solve(service, sizes, counts);
const between = seconds();
let answered = 0;
for await (const { results } of pipeline(requests(), service.solveBatch(), () => {})) {
  for (const { solution } of results) assert(solution.gifts === gifts[answered++]);
}
assert(answered === gifts.length);
console.log(between - began, seconds() - between);
