// Makes DPoP keys and proofs (RFC 9449).

import * as oauth from "oauth4webapi";

const ES256 = { name: "ECDSA", namedCurve: "P-256" };

/** A JWK, because whichever isolate reads the grant must be able to sign. */
export async function createDpopKey(): Promise<JsonWebKey> {
  const { privateKey } = await crypto.subtle.generateKey(ES256, true, ["sign"]);
  const { kty, crv, x, y, d } = await crypto.subtle.exportKey("jwk", privateKey);
  return { kty, crv, x, y, d };
}

export async function importDpopKey(key: JsonWebKey): Promise<CryptoKeyPair> {
  const { kty, crv, x, y } = key;
  return {
    privateKey: await crypto.subtle.importKey("jwk", key, ES256, false, ["sign"]),
    publicKey: await crypto.subtle.importKey("jwk", { kty, crv, x, y }, ES256, true, ["verify"]),
  };
}

/** What oauth4webapi signs proofs with. */
export const dpopSigner = (keys: CryptoKeyPair, nonce?: string) =>
  oauth.DPoP({}, keys, {
    [oauth.modifyAssertion]: (_header, payload) => {
      payload.nonce = nonce;
    },
  });

/** The headers that present a bound token on one request. */
export async function dpopHeaders(
  keys: CryptoKeyPair,
  { token, method, url, nonce }: { token: string; method: string; url: string; nonce?: string },
): Promise<Record<string, string>> {
  let proof = "";
  // oauth4webapi signs only requests that it makes itself, so it makes one that goes nowhere.
  await oauth.protectedResourceRequest(token, method, new URL(url), undefined, undefined, {
    DPoP: dpopSigner(keys, nonce),
    [oauth.allowInsecureRequests]: true,
    [oauth.customFetch]: (_url, { headers }) => {
      proof = headers.dpop as string;
      return Promise.resolve(new Response());
    },
  });
  return { authorization: `DPoP ${token}`, dpop: proof };
}
