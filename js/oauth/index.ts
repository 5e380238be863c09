// `mayfly-mcp/oauth`: providers for the `auth` option, and the stores that they keep tokens in.

export { authorizationCode, type SignInProvider } from "./authorization-code.js";
export { clientCredentials, enterpriseManaged, workloadIdentity } from "./machine-flows.js";
export type * from "./options.js";
export { durableObjectStore, OAuthDurableObject } from "./stores/durable-object.js";
export { fileStore } from "./stores/file.js";
export { memoryStore } from "./stores/memory.js";
