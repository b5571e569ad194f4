// Loaded on demand, as one chunk.
export { Palette } from "./palette";
export { Sheet } from "./sheet";
