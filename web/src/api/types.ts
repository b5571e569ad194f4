import type { components } from "./schema";

type Schemas = components["schemas"];

export type Act = Schemas["Act"];
export type Action = Schemas["Action"];
export type ActPage = Schemas["ActPage"];
export type AnswerRequest = Schemas["AnswerRequest"];
export type Ask = Schemas["Ask"];
export type AskOption = Schemas["AskOption"];
export type AskQuestion = Schemas["AskQuestion"];
export type Check = Schemas["Check"];
export type Client = Schemas["Client"];
export type ClientTotal = Schemas["ClientTotal"];
export type Digest = Schemas["Digest"];
export type Ending = Schemas["Ending"];
export type Entry = Schemas["Entry"];
export type FileEdit = Schemas["FileEdit"];
export type HostedAgent = Schemas["HostedAgent"];
export type Hosting = Schemas["Hosting"];
export type Live = Schemas["Live"];
export type LiveChange = Schemas["LiveChange"];
export type LiveView = Schemas["LiveView"];
export type Message = Schemas["Message"];
export type MessagePage = Schemas["MessagePage"];
export type QueuedPrompt = Schemas["QueuedPrompt"];
export type Report = Schemas["Report"];
export type Session = Schemas["Session"];
export type SessionPage = Schemas["SessionPage"];
export type Source = Schemas["Source"];
export type Started = Schemas["Started"];
export type TimelinePage = Schemas["TimelinePage"];
export type Tokens = Schemas["Tokens"];
export type TurnChange = Schemas["TurnChange"];
export type Version = Schemas["Version"];
export type Workspace = Schemas["Workspace"];

export type Status = Entry["to"];
export type Outcome = NonNullable<Live["outcome"]>;
