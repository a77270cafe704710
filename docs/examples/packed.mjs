// Solves a million circles from a Uint16Array, over gRPC. Run it at the top of a clone.
import { pipeline } from "node:stream";
import { pathToFileURL } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const casesEach = 5000; // Of the contest's circles, so many stay well under the 4 MiB of a request.

/** @param {string} address */
export function connect(address) {
  const definition = protoLoader.loadSync("candy/v1/candy.proto", { includeDirs: ["proto"], defaults: true });
  const { CandyService } = grpc.loadPackageDefinition(definition).candy.v1;
  return new CandyService(address, grpc.credentials.createInsecure());
}

/**
 * A Uint16Array has the byte order of its processor, which is little-endian on x86 and ARM.
 * @param {number[]} sizes
 * @param {Uint16Array} counts
 */
function* requests(sizes, counts) {
  let start = 0;
  for (let first = 0; first < sizes.length; first += casesEach) {
    const own = Array.from(sizes.slice(first, first + casesEach));
    const total = own.reduce((sum, size) => sum + size);
    const bytes = Buffer.from(counts.buffer, counts.byteOffset + 2 * start, 2 * total);
    yield { packed: { sizes: own, counts: bytes }, giftsOnly: true };
    start += total;
  }
}

/**
 * @param {grpc.Client} service
 * @param {number[]} sizes each circle's N
 * @param {Uint16Array} counts all their counts, one after another
 * @returns {Promise<Int32Array>}
 */
export async function solve(service, sizes, counts) {
  if (counts.length !== sizes.reduce((sum, size) => sum + size, 0)) throw new Error("the sizes do not add up to the counts");
  const gifts = new Int32Array(sizes.length);
  let answered = 0;
  for await (const { packed } of pipeline(requests(sizes, counts), service.solveBatch(), () => {})) {
    if (!packed) throw new Error("the server is too old to take packed cases");
    for (const { index, error } of packed.errors) throw new Error(`circle ${answered + index}: ${error.message}`);
    gifts.set(packed.gifts, answered);
    answered += packed.gifts.length;
  }
  return gifts;
}

/** @returns {[number[], Uint16Array]} */
export function millionCircles() {
  const sizes = Array.from({ length: 1_000_000 }, (_, i) => 3 + (i % 97));
  const counts = new Uint16Array(sizes.reduce((sum, size) => sum + size));
  for (let i = 0; i < counts.length; i++) counts[i] = 2 + 2 * ((i % 499) ** 2 % 499);
  return [sizes, counts];
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const answers = await solve(connect(process.argv[2]), ...millionCircles());
  console.log(`${answers.length} circles took ${answers.reduce((sum, gifts) => sum + gifts, 0)} gifts`);
}
