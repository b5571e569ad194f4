const folded = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * Keeps the items that have every word of a query, in any case and with or without accents. Those
 * whose name starts with the query come first, and the order is otherwise kept.
 */
export function matching<T extends { name: string; about?: string }>(items: T[], query: string) {
  const sought = folded(query).trim();
  const words = sought.split(/\s+/);
  const leads = ({ name }: T) => Number(folded(name).startsWith(sought));
  return items
    .filter(({ name, about = "" }) => {
      const text = folded(`${name} ${about}`);
      return words.every((word) => text.includes(word));
    })
    .sort((a, b) => leads(b) - leads(a));
}
