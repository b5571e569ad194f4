// What the pane loads on demand, and together: a chunk for each would be several requests.
export { About } from "./about";
export { SessionTask } from "./takeout";
