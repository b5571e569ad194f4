export { chooseNextWaiting as moveOn } from "../now/selection";
