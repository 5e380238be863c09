// The modules that scripts/build.mjs supplies.

/** The glue that wasm-bindgen writes for src/bindings.rs. */
declare module "mayfly:wasm" {
  type Fields = import("./error.js").ErrorFields;
  type Returned<T> = { value: T; failure?: Fields };

  /** Records that Rust keeps its state in. The facade reads only what is declared here. */
  export interface ClientRecord {
    name: string;
  }
  export interface ScopeRecord {
    name: string;
  }
  export interface JobRecord {
    /** Rejects with the fields of an error. */
    promise: Promise<unknown>;
    method: string;
    mayHaveRun?: boolean;
    accepted?: boolean;
  }
  export interface HubRecord<Server> {
    servers: Server[];
    filter: unknown;
    routes: Map<string, unknown>;
  }

  export function client(options: object): Returned<ClientRecord>;
  export function open(client: ClientRecord, options?: object): Returned<ScopeRecord>;
  export function start(scope: ScopeRecord, name: string, params: unknown, options?: object): Returned<JobRecord>;
  export function abort(job: JobRecord, reason: unknown): Returned<void>;
  export function take(job: JobRecord): Returned<import("./protocol.js").Change | undefined>;
  export function leave(job: JobRecord): Returned<void>;
  export function detach(scope: ScopeRecord): Returned<import("./protocol.js").SessionHandle>;
  export function close(scope: ScopeRecord): Returned<Promise<unknown> | undefined>;
  export function merge<Server>(
    hub: HubRecord<Server>,
    outcomes: { server: Server; value?: unknown; reason?: unknown }[],
    tolerant: boolean,
  ): Returned<{ tools: import("./api.js").HubTool[]; failures: Fields[] }>;
  export function route<Server>(
    hub: HubRecord<Server>,
    name: unknown,
    justListed: boolean,
  ): Returned<{ server: Server; tool?: string }>;
  export function poll(task: number): void;
  export function discard(task: number): void;
  export function initSync(options: { module: WebAssembly.Module }): void;
  export function __wbg_reset_state(): void;
}

/** One of js/loaders/, by export condition. */
declare module "mayfly:loader" {
  export function load(): WebAssembly.Module;
}

declare module "mayfly:base64" {
  const text: string;
  export default text;
}

declare module "mayfly:module" {
  const module: WebAssembly.Module;
  export default module;
}
