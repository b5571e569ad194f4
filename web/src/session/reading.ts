import { createContext } from "preact";

/** The session whose steps are shown, and the folder that their paths are relative to. */
export const Reading = createContext({ sessionId: "", root: "" });
