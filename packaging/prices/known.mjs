// The source charges a kind of input that has no price as the wider kind, which is mostly a guess.
// We do so in one case: where a cache has a price for reads alone, filling it costs what any input
// does. Claude's writes cost more than input, whoever sells them.
export function knownPrices(id, prices) {
  const { input_mtok: input, output_mtok: output, cache_read_mtok: read } = prices;
  const writesAsInput = read !== undefined && !/claude/i.test(id);
  const write = prices.cache_write_mtok ?? (writesAsInput ? input : undefined);
  return { input, output, read, write, hour: prices.cache_write_1h_mtok };
}
