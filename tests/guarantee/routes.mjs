// Makes a Worker of named functions. Each gets the query, `env` and `ctx`, and its value is the JSON answer.

export const serve = (routes) => ({
  async fetch(request, env, ctx) {
    const { pathname, searchParams } = new URL(request.url);
    try {
      return Response.json((await routes[pathname.slice(1)](Object.fromEntries(searchParams), env, ctx)) ?? null);
    } catch (error) {
      return new Response(String(error?.stack ?? error), { status: 500 });
    }
  },
});
