// Proves to a token endpoint which client is asking.

import * as oauth from "oauth4webapi";
import { usageError } from "./failures.js";
import type { OAuthClient, SigningAlgorithm } from "./options.js";
import type { Endpoints } from "./records.js";

function importParams(algorithm: SigningAlgorithm): Algorithm | EcKeyImportParams | RsaHashedImportParams {
  if (algorithm === "Ed25519") return { name: algorithm };
  const size = algorithm.slice(2);
  if (algorithm.startsWith("ES")) return { name: "ECDSA", namedCurve: size === "512" ? "P-521" : `P-${size}` };
  return { name: algorithm.startsWith("PS") ? "RSA-PSS" : "RSASSA-PKCS1-v1_5", hash: `SHA-${size}` };
}

async function importPem(pem: string, algorithm: SigningAlgorithm): Promise<CryptoKey> {
  try {
    const der = Uint8Array.from(atob(pem.replace(/-----[A-Z ]+-----/g, "")), (byte) => byte.charCodeAt(0));
    return await crypto.subtle.importKey("pkcs8", der, importParams(algorithm), false, ["sign"]);
  } catch {
    throw usageError(`client.privateKey is not a PKCS #8 key ("BEGIN PRIVATE KEY") for ${algorithm}`);
  }
}

/** oauth4webapi's own also escapes `-`, `_` and `.`, which fails at the many servers that do not decode. */
const basic =
  (secret: string): oauth.ClientAuth =>
  (_server, client, _body, headers) => {
    const credentials = `${encodeURIComponent(client.client_id)}:${encodeURIComponent(secret)}`;
    headers.set("authorization", `Basic ${btoa(credentials)}`);
  };

export async function authenticate(client: OAuthClient | undefined, endpoints: Endpoints): Promise<oauth.ClientAuth> {
  if (!client) return () => {};
  const { secret, privateKey, algorithm, keyId } = client;
  if (privateKey) {
    const key =
      typeof privateKey === "string" ? await importPem(privateKey, algorithm as SigningAlgorithm) : privateKey;
    return oauth.PrivateKeyJwt({ key, kid: keyId });
  }
  if (!secret) return oauth.None();
  const offered = endpoints.token_endpoint_auth_methods_supported;
  const method =
    client.secretMethod ??
    ["client_secret_basic", "client_secret_post", "none"].find((each) => offered?.includes(each));
  if (method === "none") return oauth.None();
  return method === "client_secret_post" ? oauth.ClientSecretPost(secret) : basic(secret);
}
