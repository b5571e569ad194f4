// Writes the price table of internal/history/cost, and its licence, from @pydantic/genai-prices.
import { execSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { waitForUpdate } from "@pydantic/genai-prices";
import { knownPrices } from "./known.mjs";

const out = "../../internal/history/cost";
const source = "@pydantic/genai-prices";
const { version } = JSON.parse(readFileSync(`node_modules/${source}/package.json`));
const date = JSON.parse(execSync(`npm view ${source}@${version} time --json`))[version].slice(0, 10);

// Go's regular expressions cannot look ahead, so ^(?!A)B becomes "not ^A, and ^B".
function rule(match) {
  if (!match) return undefined;
  const [[kind, value]] = Object.entries(match);
  if (Array.isArray(value)) return { [kind]: value.map(rule) };
  if (kind !== "regex") return { [kind]: value.toLowerCase() };
  const [, unwanted, rest] = value.match(/^\^\(\?!((?:[^()]|\([^()]*\))*)\)(.*)$/) ?? [];
  return unwanted ? { and: [{ not: { regex: `^(?:${unwanted})` } }, { regex: `^${rest}` }] } : match;
}

function when(constraint) {
  const ms = (time) => Date.parse(`1970-01-01T${time}`);
  if (!constraint) return {};
  if (constraint.type === "start_date") return { from: Date.parse(constraint.start_date) };
  if (constraint.type === "time_of_date") return { daily: [ms(constraint.start_time), ms(constraint.end_time)] };
  throw new Error(`unknown constraint ${JSON.stringify(constraint)}`);
}

// A period gives one rate for each size at which any of its prices changes.
function rates(id, { constraint, prices }) {
  const { input, output, read, write, hour } = knownPrices(id, prices);
  const kinds = [input, output, read, write, hour];
  const edges = new Set(kinds.flatMap((price) => price?.tiers?.map((tier) => tier.start) ?? []));
  return [0, ...edges]
    .sort((a, b) => a - b)
    .map((above) => ({
      ...when(constraint),
      above: above || undefined,
      usd: kinds.map((price) => price?.tiers?.findLast((tier) => tier.start <= above)?.price ?? price?.base ?? price),
    }));
}

function model(m) {
  const ratesOf = (period) => rates(m.id, period);
  const speeds = {};
  for (const speed of ["fast", "flex"]) {
    // The source takes the first variant that applies, and we the last rate.
    const variants = m.price_variants?.filter((v) => v.when.service_tier === speed).reverse();
    if (variants?.length) speeds[speed] = variants.flatMap(ratesOf);
  }
  return {
    id: m.id.toLowerCase(),
    match: rule(m.match),
    rates: (Array.isArray(m.prices) ? m.prices : [{ prices: m.prices }]).flatMap(ratesOf),
    speeds: Object.keys(speeds).length ? speeds : undefined,
  };
}

// Each model has a line, so that a new table can be read as a diff.
const withList = (object, key, items) => `${JSON.stringify(object).slice(0, -1)},"${key}":[\n${items.join(",\n")}\n]}`;

function provider(p) {
  const head = { id: p.id, names: rule(p.provider_match), owns: rule(p.model_match), also: p.fallback_model_providers };
  const models = p.models.map((m) => JSON.stringify(model(m)));
  return withList(head, "models", models);
}

const providers = await waitForUpdate(); // what the package holds: nothing is fetched
writeFileSync(`${out}/table.json`, `${withList({ source, version, date }, "providers", providers.map(provider))}\n`);
copyFileSync(`node_modules/${source}/LICENSE`, `${out}/table.LICENSE`);
console.log(`The prices are those of ${source} ${version}, of ${date}`);
