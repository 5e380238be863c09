// A Worker whose requests share one buffer budget. It counts the bytes that unfinished calls have read.

import { createClient } from "mayfly-mcp";
import { meteredFetch } from "../support/metered-fetch.mjs";
import { serve } from "./routes.mjs";

let [held, mostHeld] = [0, 0];

export default serve({
  held: () => held,
  mostHeld: () => mostHeld,
  call({ url, name }) {
    let own = 0;
    const fetch = meteredFetch((bytes) => {
      own += bytes;
      held += bytes;
      mostHeld = Math.max(mostHeld, held);
    });
    const call = (mcp) => mcp.callTool({ name }).finally(() => (held -= own));
    return createClient({ url, fetch })
      .session(call)
      .then(
        ({ content }) => content[0].text.length,
        ({ kind, message }) => ({ kind, message }),
      );
  },
});
