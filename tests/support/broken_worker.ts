/** In place of the Worker's module: runs each script in the Worker's own realm, with the channel in its hands. */
export const BROKEN_WORKER = `
import vm from "node:vm";
import * as channel from "./channel.ts";
for (;;) {
  const { message } = channel.receive();
  if (message.token) channel.post({ type: "echo", token: message.token });
  if (message.type === "leave") break;
  if (message.type !== "run") continue;
  postMessage(true);
  const value = await vm.runInThisContext(message.code)(channel);
  channel.post({ type: "done", calls: [] }, new TextEncoder().encode(JSON.stringify(value)));
}
close();`;
