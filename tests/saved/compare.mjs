// Usage: node compare.mjs MODULE.wasm NATIVE_ANSWER...
import assert from "node:assert";
import { readFileSync } from "node:fs";

const [path, ...answers] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(path));
assert.equal(answers.length, 2);
for (const [model, native] of answers.entries()) {
  const value = instance.exports.lower_bound_db(model);
  console.log(`model ${model}: ${value} dB on wasm32, ${native} natively`);
  assert(Math.abs(value - Number(native)) < 1e-6);
}
