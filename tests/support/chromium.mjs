// Starts the machine's Chromium, headless and with no traffic of its own.

import { chromium } from "playwright-core";
import { findChromium } from "../../scripts/setup/programs.mjs";

export function launchChromium() {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  });
}
