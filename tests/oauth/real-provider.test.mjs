// The flows against oidc-provider, from Node.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { after, test } from "node:test";
import { createClient } from "mayfly-mcp";
import { authorizationCode, clientCredentials, memoryStore } from "mayfly-mcp/oauth";
import { failure } from "./mock-world.mjs";
import { consent, startRealServers } from "./real-servers.mjs";

const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 });
const keys = {
  ES256: generateKeyPairSync("ec", { namedCurve: "P-256" }),
  RS256: rsa,
  PS256: rsa,
  Ed25519: generateKeyPairSync("ed25519"),
};
const secret = "a secret: 100% +odd/&";
const service = { grant_types: ["client_credentials"], response_types: [], redirect_uris: [] };
const real = await startRealServers({
  clients: [
    { ...service, client_id: "with-secret", client_secret: secret },
    ...Object.entries(keys).map(([algorithm, { publicKey }]) => ({
      ...service,
      client_id: algorithm,
      token_endpoint_auth_method: "private_key_jwt",
      jwks: { keys: [{ ...publicKey.export({ format: "jwk" }), kid: "one" }] },
    })),
  ],
});
after(real.close);

const { url, issuer, state } = real;
const client = createClient({ url });
const whoami = async (auth) =>
  (await client.session((mcp) => mcp.callTool({ name: "whoami" }), { auth })).content[0].text;

test("client credentials with a secret", async () => {
  assert.equal(await whoami(clientCredentials({ issuer, client: { id: "with-secret", secret } })), "with-secret");
  const wrong = clientCredentials({ issuer, client: { id: "with-secret", secret: "wrong" } });
  await assert.rejects(whoami(wrong), { kind: "auth", message: /invalid_client/ });
});

for (const [algorithm, pair] of Object.entries(keys)) {
  test(`client credentials with a JWT signed by ${algorithm}`, async () => {
    const privateKey = pair.privateKey.export({ type: "pkcs8", format: "pem" });
    const auth = clientCredentials({ issuer, client: { id: algorithm, privateKey, algorithm, keyId: "one" } });
    assert.equal(await whoami(auth), algorithm);
  });
}

test("a DPoP grant with nonces is issued, refreshed and revoked", async () => {
  const options = { user: "ann", store: memoryStore(), redirectUri: "http://127.0.0.1/callback", dpop: true };
  const auth = () => authorizationCode(options);
  state.grants.length = 0;
  await auth().finish(await consent((await failure(whoami(auth()))).authorizationUrl, "ann"));
  state.refused.add(state.issued.at(-1).access_token);
  assert.equal(await whoami(auth()), "ann");
  assert.deepEqual(state.grants, [
    "authorization_code use_dpop_nonce",
    "authorization_code ok",
    "refresh_token use_dpop_nonce",
    "refresh_token ok",
  ]);
  assert.equal(state.issued.at(-1).token_type, "DPoP");
  assert.deepEqual(await auth().signOut(url), { revoked: true });
  assert.equal(await real.provider.AccessToken.find(state.issued.at(-1).access_token), undefined);
});
