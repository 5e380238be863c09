// A `fetch` that tells how much of each body the client has taken.

/** Awaits `onRead(bytes)` before handing each chunk over. It reads no further ahead than the client does. */
export const meteredFetch = (onRead) => async (url, init) => {
  const response = await fetch(url, init);
  const reader = response.body.getReader();
  async function pull(stream) {
    const { done, value } = await reader.read();
    if (done) return stream.close();
    await onRead(value.length);
    stream.enqueue(value);
  }
  const source = { pull, cancel: (reason) => reader.cancel(reason) };
  return new Response(new ReadableStream(source, { highWaterMark: 0 }), response);
};
