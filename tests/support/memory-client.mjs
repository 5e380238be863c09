// Clients of a server in memory, each pinned to one era so that no request goes to finding it.

import { createClient } from "mayfly-mcp";
import { MEMORY_URL } from "../servers/memory.mjs";
import { MODERN, OLDER } from "./protocol.mjs";

const pinnedTo = (protocol) => (fetch, options) => createClient({ url: MEMORY_URL, protocol, fetch, ...options });

export const modernClient = pinnedTo(MODERN);
export const olderClient = pinnedTo(OLDER);
