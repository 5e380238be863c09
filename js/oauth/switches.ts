// Finds the switches that apply to one issuer and one MCP server.

import type { IssuerSwitches } from "./options.js";
import { serverId } from "./place.js";
import type { Reach } from "./url-guard.js";

export function switchesFor({ options: { issuers = {} }, server }: Reach, issuer: string): IssuerSwitches {
  const switches = (Object.hasOwn(issuers, issuer) && issuers[issuer]) || {};
  if (switches.server && serverId(switches.server) === server) return switches;
  return { assumePkce: switches.assumePkce, metadataIssuer: switches.metadataIssuer };
}
