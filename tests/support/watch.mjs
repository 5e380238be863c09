// One test's own view of a real server: a URL that names the test, and what the server saw under it.

import { eventually } from "./wait.mjs";

export const textOf = (result) => result.content[0].text;
export const tool = (name, args = {}) => ({ name, arguments: args });

/** `settings` are those of tests/servers/: pageSize, ttl, scope, badTool and revision. */
export function watch(serverUrl, settings = {}) {
  const id = crypto.randomUUID();
  const url = `${serverUrl}?${new URLSearchParams({ test: id, ...settings })}`;
  const log = async () => (await fetch(new URL(`/log?test=${id}`, url))).json();
  const nameOf = ({ message, httpMethod }) => (message ? (message.method ?? "answer") : httpMethod);
  const requests = async (name) => (await log()).requests.filter((each) => !name || nameOf(each) === name);
  let reported = 0;
  return {
    id,
    url,
    log,
    /** The recorded requests, or those of one MCP or HTTP method. */
    requests,
    count: async (name) => (await requests(name)).length,
    noted: (note) => eventually(async () => (await log()).notes.includes(note)),

    /** The names of the requests since the last look. */
    async sent() {
      const names = (await requests()).map(nameOf).slice(reported);
      reported += names.length;
      return names;
    },

    /** Waits until no stream and no session is open. */
    idle: () =>
      eventually(async () => {
        const { requests, sessions } = await log();
        return sessions.length === 0 && !requests.some(({ open }) => open);
      }),
  };
}
