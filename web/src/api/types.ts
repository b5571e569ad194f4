import type { components } from "./schema";

export type Schemas = components["schemas"];

export type Act = Schemas["Act"];
export type AnswerRequest = Schemas["AnswerRequest"];
export type Ask = Schemas["Ask"];
export type AskOption = Schemas["AskOption"];
export type AskQuestion = Schemas["AskQuestion"];
export type Channel = Schemas["NotifyChannel"];
export type Check = Schemas["Check"];
export type Client = Schemas["Client"];
export type ClientTotal = Schemas["ClientTotal"];
export type Device = Schemas["Device"];
export type Digest = Schemas["Digest"];
export type Ending = Schemas["Ending"];
export type Entry = Schemas["Entry"];
export type FileEdit = Schemas["FileEdit"];
export type Gap = Schemas["Gap"];
export type Gaps = Schemas["Gaps"];
export type Group = Schemas["Group"];
export type Hiding = Schemas["Hiding"];
export type Hit = Schemas["Hit"];
export type Live = Schemas["Live"];
export type LiveChange = Schemas["LiveChange"];
export type LiveView = Schemas["LiveView"];
export type LogEntry = Schemas["NotifyLogEntry"];
export type LogPage = Schemas["NotifyLogPage"];
export type Message = Schemas["Message"];
export type MessagePage = Schemas["MessagePage"];
export type Notifications = Schemas["Notifications"];
export type Pairing = Schemas["Pairing"];
export type PartialSpan = Schemas["PartialSpan"];
export type Resumption = Schemas["Resume"];
export type Retention = Schemas["Keeping"];
export type Session = Schemas["Session"];
export type SessionEdit = Schemas["SessionEdit"];
export type SessionPage = Schemas["SessionPage"];
export type Source = Schemas["Source"];
export type Spent = Schemas["Spent"];
export type Stats = Schemas["Stats"];
export type TestResult = Schemas["NotifyResult"];
export type TimelinePage = Schemas["TimelinePage"];
export type Tokens = Schemas["Tokens"];
export type Transcript = Schemas["Transcript"];
export type TurnChange = Schemas["TurnChange"];
export type Version = Schemas["Version"];
export type Workspace = Schemas["Workspace"];

export type Status = Entry["to"];
export type Outcome = NonNullable<Live["outcome"]>;
export type Role = Device["role"];
export type Format = "md" | "json" | "html" | "original" | "zip";

export interface MessageQuery {
  order: "oldest" | "newest";
  /** The cursor, which is a message's id: only what follows it in that order. */
  before?: number;
  after?: number;
  from?: number;
  until?: number;
  limit?: number;
}
