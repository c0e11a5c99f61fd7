import { counted, log } from "../../core/mod.ts";
import { changeKey } from "../../store/change_key.ts";
import { openStore } from "../../app/app.ts";
import type { Invocation } from "../../app/invocation.ts";

export async function change(invocation: Invocation<{ skipUnreadable?: boolean }>): Promise<void> {
  await using store = openStore(invocation);
  log(`Changing the key of ${store.location}. If this is cut short, run it again.`);
  const count = await changeKey(store, invocation.flags);
  const { secret, home } = store.keySource;
  const next = secret ? "MC8YP_OLD_SECRET_KEY is no longer needed" : `The new key is secret.key in ${home}`;
  log(`Encrypted ${counted(count, "value")} anew. ${next}.`);
}
