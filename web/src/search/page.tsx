import "./search.css";
import { useViewName } from "../shell/tab";
import { queryInAddress } from "./api";
import { Filters } from "./filters";
import { Results } from "./results";

const SYNTAX = [
  ["vat rounding", "Both words, in any order. All words must be in one message."],
  ['"exit code 1"', "A phrase."],
  ["migrat* table", "A prefix. The last word is one by itself, from three letters on."],
  ["parse_config src/cart.ts", "Identifiers and paths, as they are written."],
  ["resume", "Also Résumé: case and accents do not matter."],
  ["数据库", "Chinese, Japanese and Korean need no spaces."],
];

export function SearchPage() {
  const query = queryInAddress();
  const words = query.q.trim();
  useViewName(words ? `${words} · Search` : "Search");
  return (
    <>
      <div class="page-head search-head">
        <h1>Search</h1>
        <Filters />
      </div>
      {words ? <Results query={query} /> : <Syntax />}
    </>
  );
}

function Syntax() {
  return (
    <section class="card syntax">
      <h2>Find words in any session</h2>
      <p class="quiet">Prompts, replies, titles, tool input and tool output are all searched.</p>
      <dl>
        {SYNTAX.map(([example, meaning]) => (
          <div key={example}>
            <dt>
              <code>{example}</code>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
      <p class="keys note">
        <kbd>/</kbd> search <kbd>↓</kbd> <kbd>↑</kbd> choose <kbd>Enter</kbd> open <kbd>→</kbd>{" "}
        other matches <kbd>Esc</kbd> leave
      </p>
    </section>
  );
}
