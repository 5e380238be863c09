// A `fetch` that answers from memory, for exact control of chunks and for URLs that must never be contacted.

export const encode = (text) => new TextEncoder().encode(text);

/** Answers each request with `reply(message, init, url)`, and keeps the requests in `requests`. */
export function memoryFetch(reply) {
  const fetch = async (url, init) => {
    const message = init.body ? await new Response(init.body).json() : undefined;
    fetch.requests.push({ url: String(url), method: init.method, headers: new Headers(init.headers), message });
    return reply(message, init, String(url));
  };
  fetch.requests = [];
  return fetch;
}

export const resultFor = ({ id }, result) =>
  Response.json({ jsonrpc: "2.0", id, result: { resultType: "complete", ...result } });

/** A response whose body arrives in exactly these chunks. */
export function chunked(chunks, type, init = {}) {
  const remaining = chunks[Symbol.iterator]();
  const pull = (controller) => {
    const { done, value } = remaining.next();
    if (done) controller.close();
    else controller.enqueue(value);
  };
  return new Response(new ReadableStream({ pull }), { ...init, headers: { "content-type": type, ...init.headers } });
}
