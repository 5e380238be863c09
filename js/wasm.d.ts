// The modules that scripts/build.mjs supplies.

/** The glue that wasm-bindgen writes for src/bindings.rs. */
declare module "mayfly:wasm" {
  type Fields = import("./error.js").ErrorFields;

  // The records that Rust keeps its state in. The facade uses only what is declared here.
  export interface Client {
    name: string;
  }
  export interface Scope {
    client: Client;
  }
  export interface Ticket {
    /** Rejects with the fields of an error. */
    outcome: Promise<unknown>;
    method: string;
    mayHaveRun?: boolean;
    listener?: Listener;
  }
  export interface Listener {
    accepted?: boolean;
    onEvent?(): void;
  }
  export interface Hub<Server> {
    servers: Server[];
    filter: unknown;
    routes: Map<string, unknown>;
  }

  export function client(options: object): Client;
  export function open(client: Client, options?: object): Scope;
  export function start(scope: Scope, name: string, params: unknown, options?: object): Ticket;
  export function abort(ticket: Ticket, reason: unknown): void;
  export function take(listener: Listener): import("./protocol.js").Change | undefined;
  export function leave(ticket: Ticket): void;
  export function detach(scope: Scope): import("./protocol.js").SessionHandle;
  export function close(scope: Scope): Promise<unknown> | undefined;
  export function merge<Server>(
    hub: Hub<Server>,
    outcomes: { server: Server; value?: unknown; reason?: unknown }[],
    tolerant: boolean,
  ): { tools: import("./api.js").HubTool[]; failures: Fields[] };
  export function route<Server>(
    hub: Hub<Server>,
    name: unknown,
    justListed: boolean,
  ): { server: Server; tool?: string };
  export function poll(future: number, wait: number, fulfilled: boolean, value: unknown): void;
  export function discard(future: number): void;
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
