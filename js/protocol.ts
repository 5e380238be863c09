// The shapes that MCP puts on the wire. Unknown fields pass through, so most types stay open.

/** A revision of the protocol that this client speaks. */
export type Revision = "2026-07-28" | "2025-11-25" | "2025-06-18" | "2025-03-26" | "2024-11-05";

/** Metadata that the protocol carries beside params and results. */
export type Meta = Record<string, unknown>;

/** A JSON Schema, exactly as the server wrote it. */
export type JsonSchema = Record<string, unknown>;

interface WithMeta {
  _meta?: Meta;
}

interface Named extends WithMeta {
  name: string;
  title?: string;
  description?: string;
  icons?: { src: string; mimeType?: string; sizes?: string[]; theme?: "light" | "dark" }[];
}

/** The name and version of a client or a server. */
export interface Implementation extends Named {
  version: string;
  websiteUrl?: string;
}

export interface Tool extends Named {
  inputSchema: JsonSchema & { type: "object" };
  outputSchema?: JsonSchema;
  /** The server's own claims. The client never acts on them. */
  annotations?: {
    title?: string;
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
  };
  execution?: { taskSupport?: "forbidden" | "optional" | "required" };
}

interface Annotated extends WithMeta {
  annotations?: { audience?: Role[]; priority?: number; lastModified?: string };
}

export type Role = "user" | "assistant";

export interface Resource extends Named, Annotated {
  uri: string;
  mimeType?: string;
  size?: number;
}

export interface ResourceTemplate extends Named, Annotated {
  uriTemplate: string;
  mimeType?: string;
}

/** One part of a resource: text, or Base64 in `blob`. */
export type ResourceContents = WithMeta & { uri: string; mimeType?: string } & ({ text: string } | { blob: string });

/** The content types of the specification. A type that a server adds is passed on as it is. */
export type Content = Annotated &
  (
    | { type: "text"; text: string }
    | { type: "image"; data: string; mimeType: string }
    | { type: "audio"; data: string; mimeType: string }
    | ({ type: "resource_link" } & Resource)
    | { type: "resource"; resource: ResourceContents }
  );

export interface Prompt extends Named {
  arguments?: { name: string; title?: string; description?: string; required?: boolean }[];
}

export interface CallToolParams extends WithMeta {
  name: string;
  arguments?: object;
}

export interface CallToolResult extends WithMeta {
  content: Content[];
  structuredContent?: unknown;
  /** The tool ran and failed. The call still resolves, because this is meant for the model. */
  isError?: boolean;
}

export interface ListToolsResult extends WithMeta {
  tools: Tool[];
  /** Tools that the 2026 revision makes a client leave out, each with the reason. Absent when there are none. */
  dropped?: { name: string; reason: string }[];
}

export interface ReadResourceResult extends WithMeta {
  contents: ResourceContents[];
}

export interface GetPromptResult extends WithMeta {
  description?: string;
  messages: { role: Role; content: Content }[];
}

export interface CompleteParams extends WithMeta {
  ref: { type: "ref/prompt"; name: string } | { type: "ref/resource"; uri: string };
  argument: { name: string; value: string };
  context?: { arguments?: Record<string, string> };
}

export interface CompleteResult extends WithMeta {
  completion: { values: string[]; total?: number; hasMore?: boolean };
}

export interface ServerCapabilities {
  tools?: { listChanged?: boolean };
  resources?: { subscribe?: boolean; listChanged?: boolean };
  prompts?: { listChanged?: boolean };
  completions?: object;
  logging?: object;
  experimental?: Record<string, object>;
  extensions?: Record<string, object>;
}

export interface ClientCapabilities {
  elicitation?: { form?: object; url?: object };
  sampling?: { context?: object; tools?: object };
  roots?: object;
  experimental?: Record<string, object>;
  extensions?: Record<string, object>;
}

export interface DiscoverResult {
  protocolVersion: Revision;
  capabilities: ServerCapabilities;
  serverInfo: Implementation | undefined;
  instructions: string | undefined;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

export type LogLevel = "debug" | "info" | "notice" | "warning" | "error" | "critical" | "alert" | "emergency";

export interface LogMessage extends WithMeta {
  level: LogLevel;
  logger?: string;
  data: unknown;
}

/** A form to fill in, or a URL for the user to visit. Show the whole URL, and open it only with consent. */
export type ElicitParams = WithMeta & { message: string } & (
    | {
        mode?: "form";
        requestedSchema: { type: "object"; properties: Record<string, JsonSchema>; required?: string[] };
      }
    | { mode: "url"; url: string; elicitationId?: string }
  );

export interface ElicitResult extends WithMeta {
  action: "accept" | "decline" | "cancel";
  /** Fields left out of an accepted form get the schema's defaults. */
  content?: Record<string, string | number | boolean | string[]>;
}

export type SamplingContent =
  | Content
  | { type: "tool_use"; id: string; name: string; input: Record<string, unknown> }
  | ({ type: "tool_result"; toolUseId: string } & CallToolResult);

export interface SamplingMessage extends WithMeta {
  role: Role;
  content: SamplingContent | SamplingContent[];
}

export interface SampleParams extends WithMeta {
  messages: SamplingMessage[];
  maxTokens: number;
  systemPrompt?: string;
  temperature?: number;
  stopSequences?: string[];
  includeContext?: "none" | "thisServer" | "allServers";
  modelPreferences?: {
    hints?: { name?: string }[];
    costPriority?: number;
    speedPriority?: number;
    intelligencePriority?: number;
  };
  metadata?: object;
  tools?: Tool[];
  toolChoice?: { mode?: "auto" | "required" | "none" };
}

export interface SampleResult extends SamplingMessage {
  model: string;
  stopReason?: string;
}

export interface RootsResult {
  roots: (WithMeta & { uri: string; name?: string })[];
}

/** What a server asks for, under keys of its own choosing. */
export type InputRequests = Record<
  string,
  | { method: "elicitation/create"; params: ElicitParams }
  | { method: "sampling/createMessage"; params: SampleParams }
  | { method: "roots/list"; params?: WithMeta }
>;

/** The answers to `InputRequests`, under the same keys. */
export type InputResponses = Record<string, ElicitResult | SampleResult | RootsResult>;

/** The state of a tool call that the server runs as a task. */
export interface Task extends WithMeta {
  taskId: string;
  status: "working" | "input_required" | "completed" | "failed" | "cancelled";
  statusMessage?: string;
  createdAt: string;
  lastUpdatedAt: string;
  /** The task's life from `createdAt`; null is unlimited. */
  ttlMs?: number | null;
  pollIntervalMs?: number;
  inputRequests?: InputRequests;
  result?: CallToolResult;
  error?: { code: number; message: string; data?: unknown };
}

export interface SubscriptionFilter {
  toolsListChanged?: boolean;
  promptsListChanged?: boolean;
  resourcesListChanged?: boolean;
  resourceSubscriptions?: string[];
  taskIds?: string[];
}

/** A change notification, such as `notifications/tools/list_changed`. */
export interface Change {
  method: string;
  params?: Record<string, unknown>;
}

/** A parsed `WWW-Authenticate` header: its Bearer challenge, else its DPoP one, else its first. */
export interface Challenge {
  /** As the server spelled it. */
  scheme: string;
  error?: string;
  errorDescription?: string;
  scope?: string;
  resourceMetadata?: string;
  /** Every parameter by its lower-case name, with those of a DPoP challenge beside it. */
  params: Record<string, string>;
  /** Every scheme that the header offers, in lower case. */
  schemes: string[];
}

/** A call that waits for input. Plain JSON: keep it, and give it to `answer` in any later session. */
export interface PendingInput {
  version: 1;
  inputRequests: InputRequests;
  [opaque: string]: unknown;
}

/** A server's session, as `detach` returns it. Plain JSON with no token, but guard it like a cookie. */
export interface SessionHandle {
  version: 1;
  [opaque: string]: unknown;
}
