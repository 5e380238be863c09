// The script of index.html. All that the server says goes into the page as text, never as HTML.

import { createClient } from "mayfly-mcp";

const { document } = globalThis;
const byId = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const pretty = (value) => JSON.stringify(value, null, 2);

let client;
let tools = [];
let running;

function showStatus(textContent, failed = false) {
  Object.assign(byId("status"), { textContent, className: failed ? "failed" : "" });
}

function showTool() {
  const { description = "", inputSchema } = tools[byId("tool").selectedIndex];
  byId("description").textContent = description;
  byId("schema").textContent = pretty(inputSchema);
  byId("arguments").value = pretty(Object.fromEntries((inputSchema.required ?? []).map((name) => [name, ""])));
}

function render(part) {
  if (part.type === "image") return element("img", { src: `data:${part.mimeType};base64,${part.data}`, alt: "Result" });
  return element("pre", { textContent: part.type === "text" ? part.text : pretty(part) });
}

async function listTools(signal) {
  byId("call").hidden = true;
  client = createClient({ url: byId("url").value });
  ({ tools } = await client.session((mcp) => mcp.listTools(), { signal }));
  byId("tool").replaceChildren(...tools.map(({ name }) => element("option", { textContent: name })));
  byId("call").hidden = tools.length === 0;
  if (tools.length > 0) showTool();
  showStatus(`Tools: ${tools.length}`);
}

async function callTool(signal) {
  const params = { name: tools[byId("tool").selectedIndex].name, arguments: JSON.parse(byId("arguments").value) };
  const onProgress = ({ progress, total, message }) => showStatus(message ?? `${progress} of ${total ?? "?"}`);
  const result = await client.session((mcp) => mcp.callTool(params, { onProgress }), { signal });
  byId("result").replaceChildren(...result.content.map(render));
  showStatus(result.isError ? "The tool failed" : "Done", result.isError);
}

/** One piece of work at a time, so that a double click cannot run a tool twice. */
const onSubmit = (work) => async (event) => {
  event.preventDefault();
  running = new AbortController();
  const setBusy = (busy) => {
    for (const button of document.querySelectorAll("button")) button.disabled = busy !== (button.id === "cancel");
  };
  setBusy(true);
  byId("result").replaceChildren();
  showStatus("Working…");
  await work(running.signal).catch((error) => showStatus(error.message, true));
  setBusy(false);
};

byId("server").onsubmit = onSubmit(listTools);
byId("call").onsubmit = onSubmit(callTool);
byId("tool").onchange = showTool;
byId("cancel").onclick = () => running.abort();
