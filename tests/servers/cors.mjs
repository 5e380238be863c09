// Lets any page call a test server, and keeps the browser from caching what it answers.

/** Returns true if the request was a preflight, which is then answered. */
export function allowOrigin(request, response) {
  response.setHeader("access-control-allow-origin", "*");
  response.setHeader("access-control-expose-headers", "*");
  response.setHeader("cache-control", "no-store");
  if (request.method !== "OPTIONS") return false;
  const allowed = request.headers["access-control-request-headers"] ?? "";
  response.writeHead(204, { "access-control-allow-methods": "*", "access-control-allow-headers": allowed }).end();
  return true;
}
