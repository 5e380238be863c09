// Answers the tool calls of one model turn. Each API's file gives only its shapes.

import { McpError, type CallToolResult } from "mayfly-mcp";
import { callback, checkOptions, serverOf, signal, USAGE } from "../shape.js";
import { partsOf, type Part } from "./parts.js";
import { offerTools, type OfferedTool, type ToolOptions, type ToolSource } from "./toolbox.js";

export interface RunOptions {
  signal?: AbortSignal;
  /** Sees each failed call, of which the model is also told. Throw to make `run` reject. */
  onError?(error: McpError): unknown;
}

/** The tools of a session or a hub, for one model API. They work while the session lives. */
export interface ModelTools<Definition, Result> {
  /** For the request's `tools`. */
  tools: Definition[];
  /** The optional servers and the tools that are missing from `tools`, and why. */
  failures: McpError[];
  /**
   * Runs the tool calls among `items` at once, and gives one result for each, in order. A call that fails gets an error
   * result, so the others are not lost. A call rejects it only with kind `aborted` or `closed`.
   */
  run(items: readonly { type: string }[] | null | undefined, options?: RunOptions): Promise<Result[]>;
}

/** `input` throws if the model wrote no JSON. */
export interface ModelCall {
  id: string;
  name: string;
  input(): unknown;
}

export interface Answer {
  id: string;
  parts: Part[];
  isError: boolean;
}

export interface ModelApi<Definition, Result> {
  define(tool: OfferedTool): Definition;
  /** Nothing, for an item that is not a call of one of our tools. */
  readCall(item: { type: string }): ModelCall | undefined;
  writeResult(answer: Answer): Result;
}

const RUN_OPTIONS = { signal, onError: callback };

const badCall = (reason: string, server?: string) => new McpError({ ...USAGE, server, method: "tools/call", reason });

function readInput(call: ModelCall, server?: string): unknown {
  try {
    return call.input();
  } catch {
    throw badCall(`the arguments for ${call.name} are not JSON`, server);
  }
}

/** The server chose the result's shape and depth, and one that is unreadable must not lose the other calls' answers. */
function readResult(result: CallToolResult, server?: string): Part[] {
  try {
    return partsOf(result);
  } catch (cause) {
    const reason = "the result is malformed or nests too deeply to show to a model";
    throw new McpError({ kind: "protocol", server, method: "tools/call", reason, mayHaveRun: true, cause });
  }
}

async function answer(
  mcp: ToolSource,
  tool: OfferedTool | undefined,
  call: ModelCall,
  options: RunOptions,
): Promise<Answer> {
  try {
    if (!tool) throw badCall(`there is no tool named ${JSON.stringify(call.name)}`, serverOf(mcp));
    const result = await tool.call(call.id, readInput(call, tool.server), options.signal);
    return { id: call.id, parts: readResult(result, tool.server), isError: !!result.isError };
  } catch (thrown) {
    const error = McpError.from(thrown);
    if (!error || error.kind === "aborted" || error.kind === "closed") throw thrown;
    await options.onError?.(error);
    // A model that is not told will simply call again.
    const warning = error.mayHaveRun === false ? "" : " The tool may have run.";
    return { id: call.id, parts: [{ text: error.message + warning }], isError: true };
  }
}

export async function modelTools<Definition, Result>(
  api: ModelApi<Definition, Result>,
  mcp: ToolSource,
  options?: ToolOptions,
): Promise<ModelTools<Definition, Result>> {
  const { offered, failures } = await offerTools(mcp, options);
  return {
    tools: Array.from(offered.values(), api.define),
    failures,
    async run(items, runOptions = {}) {
      const refuse = (reason: string) => badCall(reason, serverOf(mcp));
      const checked: RunOptions = checkOptions(runOptions, RUN_OPTIONS, refuse);
      if (items && !Array.isArray(items)) throw refuse("run takes the array that holds the model's tool calls");
      const calls = (items ?? []).flatMap((item) => api.readCall(item) ?? []);
      const answers = await Promise.all(calls.map((call) => answer(mcp, offered.get(call.name), call, checked)));
      return answers.map(api.writeResult);
    },
  };
}
