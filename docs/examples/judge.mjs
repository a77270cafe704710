// Fetches a suite from a candyd, answers it with a wrong program, and asks what went wrong.
const server = process.argv[2] ?? "http://127.0.0.1:8080";

/**
 * @param {string} method
 * @param {object} request
 */
async function call(method, request) {
  const response = await fetch(`${server}/candy.v1.JudgeService/${method}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  });
  if (!response.ok) {
    throw new Error(`${method}: ${response.status} ${await response.text()}`);
  }
  return response.json();
}

/**
 * This program also tests for equality before the top-up, which is a mistake.
 * @param {string} input
 * @returns {string}
 */
function contestant(input) {
  let held = input.trim().split(/\s+/).slice(1).map(Number);
  let gifts = 0;
  const allEqual = () => new Set(held).size === 1;
  while (!allEqual()) {
    held = held.map((count, i) => (count + held[(i + 1) % held.length]) / 2);
    if (allEqual()) break;
    gifts += held.filter((count) => count % 2 === 1).length;
    held = held.map((count) => count + (count % 2));
  }
  return `${gifts}\n`;
}

const { tests } = await call("GenerateSuite", { seed: 1 });
const attempts = tests.map((test) => ({ id: test.name, input: test.input, output: contestant(test.input) }));
// JSON leaves out a list that is empty.
const { accepted, likelyMistakes = [] } = await call("Check", { attempts });
console.log(`${accepted} of ${tests.length} accepted`);
for (const mistake of likelyMistakes) {
  console.log(`${mistake.name}: ${mistake.explanation}`);
}
