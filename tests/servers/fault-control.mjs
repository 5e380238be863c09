// A test's handle on its own scripted server. Web APIs only, so that it runs on every runtime.

import { eventually } from "../support/wait.mjs";

/** Starts a server that follows `script`, which fault-stage.mjs describes. `origin` is the fault server's. */
export async function openStage(origin, script = {}) {
  async function control(method, path, body) {
    const response = await fetch(`${origin}/stages${path}`, { method, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  const { id, url } = await control("POST", "", script);

  async function record() {
    const seen = await control("GET", `/${id}`);
    const sent = (what) => seen.requests.filter((request) => request.what === what);
    return { ...seen, sent, trail: seen.requests.map(({ what }) => what) };
  }

  function until(check) {
    let seen;
    return eventually(
      async () => check((seen = await record())) && seen,
      () => `${check}; the server saw [${seen.trail}], with [${seen.open}] open and ${seen.sessions.length} sessions`,
    );
  }

  return {
    url,
    record,
    until,
    /** Waits until the server holds no unfinished reply and no session. */
    untilIdle: () => until(({ open, sessions }) => open.length + sessions.length === 0),
    change: (changes) => control("POST", `/${id}`, changes),
    close: () => control("POST", `/${id}`, { close: true }),
  };
}

export async function refusedUrl(origin) {
  return (await (await fetch(`${origin}/refused`)).json()).url;
}
