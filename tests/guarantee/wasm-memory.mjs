// Watches the size of the client's wasm memory. Import it before the client.

let memory;
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, args) {
    const instance = new Instance(...args);
    // Node's own fetch is wasm too.
    if (!instance.exports.llhttp_alloc) memory = instance.exports.memory;
    return instance;
  },
});

export const wasmBytes = () => memory.buffer.byteLength;
