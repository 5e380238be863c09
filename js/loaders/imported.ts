// The loader for runtimes that cannot compile from bytes during a request. They import the module ready-made.

import module from "mayfly:module";

export const load = () => module;
