// Writes what @pydantic/genai-prices itself charges for many requests. The tests of internal/history/cost must agree.
import { writeFileSync } from "node:fs";
import { calcPrice, findProvider, waitForUpdate } from "@pydantic/genai-prices";
import { knownPrices } from "./known.mjs";

let seed = 1;
function below(n) {
  seed = (seed * 48271) % 2147483647;
  return seed % n;
}
const pick = (list) => list[below(list.length)];
const day = 86_400_000;

// Names that a rule accepts, or nearly does.
function names(match) {
  if (match.or || match.and) return (match.or ?? match.and).flatMap(names);
  if (match.regex) return [];
  return Object.values(match);
}

// Times on either side of each change of a model's price.
function times(m) {
  const periods = Array.isArray(m.prices) ? m.prices : [];
  const today = Date.parse("2026-11-02");
  const changes = periods.flatMap(({ constraint: c }) => {
    if (!c) return [];
    if (c.start_date) return [Date.parse(c.start_date)];
    return [c.start_time, c.end_time].flatMap((time) =>
      ["2026-01-05", "2026-11-02"].map((d) => Date.parse(`${d}T${time}`)),
    );
  });
  return [today + below(day), ...changes.flatMap((at) => [at - 1, at])];
}

// Sizes on either side of each of a model's tiers.
function sizes(m) {
  const edges = new Set(JSON.stringify(m.prices).match(/(?<="start":)\d+/g));
  return [1000 + below(600_000), ...[...edges].flatMap((edge) => [+edge, +edge + 1])];
}

const lines = [];

// ours is the name that an agent would record. The package is told the provider apart from the name.
function add(ours, name, options, at, size) {
  const dated = { ...options, timestamp: new Date(at) };
  let [read, write, output] = [below(size >> 1), below(size >> 2), below(9000)];
  let hour = below(write + 1);
  // The package would guess at the kinds of token that we leave unpriced, so a case has none.
  const listed = calcPrice({}, name, dated);
  const known = listed ? knownPrices(listed.model.id, listed.model_price) : {};
  if (known.read === undefined) read = 0;
  if (known.hour === undefined) hour = 0;
  if (known.write === undefined) write = hour;
  const usage = { input_tokens: size, output_tokens: output, cache_read_tokens: read };
  Object.assign(usage, { cache_write_tokens: write, cache_write_1h_tokens: hour });
  const price = calcPrice(usage, name, dated);
  // We leave out fees by the request, which the package adds for a few search models.
  const fee = (price?.model_price.requests_kcount ?? 0) / 1000;
  const usd = price ? +(price.total_price - fee).toFixed(10) : "unknown";
  lines.push([ours, at, size - read - write, output, read, write, hour, usd].join("\t"));
}

const anyTime = () => Date.parse("2025-01-01") + below(800) * day;
const spellings = (name) => [name.toUpperCase(), `${name}-20260115`, `${name}-2026-01-15`, `${name}-tts`, `${name}x`];

for (const p of await waitForUpdate()) {
  for (const m of p.models) {
    const known = [...new Set([m.id, ...names(m.match)])];
    const own = known.filter((name) => findProvider({ modelId: name.toLowerCase() }) === p && !/[/@]/.test(name));
    for (const name of own) add(name, name, {}, anyTime(), pick(sizes(m)));
    for (const name of own.length ? spellings(pick(own)) : []) add(name, name, {}, anyTime(), pick(sizes(m)));

    const options = { providerId: p.id };
    const name = known.find((name) => calcPrice({}, name, options));
    if (!name) continue;
    for (const at of times(m)) for (const size of sizes(m)) add(`${p.id}/${name}`, name, options, at, size);

    if (p.id === "aws") {
      const forms = known.filter((name) => /^[a-z-]+\./.test(name) && calcPrice({}, name, options));
      for (const form of forms) add(form, form, options, anyTime(), pick(sizes(m)));
    }
    if (p.id === "google" && name.startsWith("claude")) {
      add(`${name}@20260115`, `${name}@20260115`, options, anyTime(), pick(sizes(m)));
    }
    for (const { when, constraint } of m.price_variants ?? []) {
      if (!["fast", "flex"].includes(when.service_tier)) continue;
      const at = Date.parse(constraint?.start_date ?? "2026-11-02") + below(90) * day;
      const atSpeed = { ...options, priceContext: when };
      for (const size of sizes(m)) add(`${p.id}/${name} (${when.service_tier})`, name, atSpeed, at, size);
    }
  }
}

const header = "model\tat\tinput\toutput\tcache_read\tcache_write\tcache_write_1h\tusd";
writeFileSync("../../internal/history/cost/testdata/cases.tsv", `${[header, ...lines].join("\n")}\n`);
