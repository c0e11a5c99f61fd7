/**
 * All that scripts see. Each installer's source text is evaluated inside the script's context, so an installer may
 * import types only, and reaches the others through the `Guest` that it is given.
 */
import { outlineOf, parseJson } from "../../core/json.ts";
import { installClient } from "./client.ts";
import { installClone } from "./clone.ts";
import { installConsole } from "./console.ts";
import { installHelpers } from "./helpers.ts";
import { installPaging } from "./paging.ts";
import { installRuntime } from "./runtime.ts";
import { installSpecs } from "./specs.ts";
import { installText } from "./text.ts";
import { installUrl } from "./url.ts";
import { installValues } from "./values.ts";

const INSTALLERS = [
  installValues,
  installConsole,
  installText,
  installUrl,
  installClone,
  installHelpers,
  installSpecs,
  installClient,
  installPaging,
];

/** Evaluates to a function that takes the bridge and returns the guest's entrances. */
export const GUEST_SOURCE = `"use strict"; (bridge) => {
  const { guest, entrances } = (${installRuntime})(bridge);
  guest.parseJson = ${parseJson};
  guest.outlineOf = ${outlineOf};
  ${INSTALLERS.map((installer) => `(${installer})(guest);`).join("\n")}
  return entrances;
}`;
