// The client that the conformance suite's auth/ scenarios drive. It uses the public API only.

import assert from "node:assert/strict";
import { createClient, McpError } from "mayfly-mcp";
import {
  authorizationCode,
  clientCredentials,
  enterpriseManaged,
  memoryStore,
  workloadIdentity,
} from "mayfly-mcp/oauth";

/** Far more than the suite allows, so that it is the library's own bound that passes. */
const MAX_SIGN_INS = 20;

/** The scenarios whose point is a refusal. The suite would take any crash for one, so the reason is checked here. */
const REFUSALS = {
  "auth/scope-retry-limit": /new consents within an hour/,
  "auth/resource-mismatch": /not this server/,
  "auth/metadata-issuer-mismatch": /states another issuer/,
  "auth/iss-supported-missing": /has no iss/,
  "auth/iss-wrong-issuer": /the callback is from/,
  "auth/iss-unexpected": /the callback is from/,
  "auth/iss-normalized": /the callback is from/,
};

function providerFor(scenario, context) {
  const client = { id: context.client_id, secret: context.client_secret };
  // Most scenarios give credentials without saying whose they are.
  const issuer = context.issuer ?? "unsafe-first-seen";
  const user = { user: "tester", store: memoryStore(), redirectUri: "http://localhost/callback" };
  switch (scenario) {
    case "auth/client-credentials-basic":
      return clientCredentials({ issuer, client });
    case "auth/client-credentials-jwt":
      return clientCredentials({
        issuer,
        client: { id: client.id, privateKey: context.private_key_pem, algorithm: context.signing_algorithm },
      });
    case "auth/enterprise-managed-authorization":
      return enterpriseManaged({
        issuer,
        client,
        user: "tester",
        assertion: context.idp_id_token,
        identityProvider: { tokenEndpoint: context.idp_token_endpoint, client: { id: context.idp_client_id } },
      });
    case "auth/wif-jwt-bearer":
      return workloadIdentity({ issuer, assertion: context.valid_jwt });
    case "auth/pre-registration":
      return authorizationCode({ ...user, issuer, client });
    case "auth/basic-cimd":
      return authorizationCode({ ...user, clientMetadataUrl: "https://conformance-test.local/client-metadata.json" });
    default:
      return authorizationCode(user);
  }
}

/** Stands in for the user's browser: the suite's authorization servers consent at once. */
async function visit(authorizationUrl) {
  const response = await fetch(authorizationUrl, { redirect: "manual" });
  await response.body?.cancel();
  return response.headers.get("location");
}

async function signInAndCall({ scenario, url, context, protocol }) {
  const auth = providerFor(scenario, context ?? {});
  const client = createClient({ url, protocol, auth });
  for (let signIns = 0; ; signIns++) {
    try {
      return await client.session(async (mcp) => {
        const { tools } = await mcp.listTools();
        return mcp.callTool({ name: tools[0].name, arguments: {} });
      });
    } catch (error) {
      const authorizationUrl = McpError.from(error)?.authorizationUrl;
      if (!authorizationUrl || signIns === MAX_SIGN_INS) throw error;
      await auth.finish(await visit(authorizationUrl));
    }
  }
}

export function runAuthScenario(run) {
  const reason = REFUSALS[run.scenario];
  return reason ? assert.rejects(signInAndCall(run), { kind: "auth", reason }) : signInAndCall(run);
}
