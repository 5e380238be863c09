// A whole life of a DPoP grant against the mock, for running on each runtime.

import { World } from "./mock-world.mjs";

/** Returns "ann,DPoP,1,true". */
export async function roundTrip(store) {
  const world = new World();
  const auth = () => world.provider({ store, dpop: true });
  await world.signIn(auth());
  world.accessTokens.clear();
  const [who] = await Promise.all([world.call(auth()), world.call(auth())]);
  const [scheme] = world.sentTo(world.url).at(-1).headers.authorization.split(" ");
  return [who, scheme, world.refreshes.length, (await auth().signOut(world.url)).revoked].join();
}
