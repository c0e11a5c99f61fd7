import { counted, log } from "../../core/mod.ts";
import { changeKey } from "../../store/change_key.ts";
import { openStore } from "../../app/app.ts";
import type { Invocation } from "../../app/invocation.ts";

export async function change(invocation: Invocation<{ skipUnreadable?: boolean }>): Promise<void> {
  await using store = openStore(invocation);
  log(`Changing the key of ${store.location}. If this is cut short, run it again.`);
  const { count, retired } = await changeKey(store, invocation.flags);
  const next = retired
    ? `The new key is secret.key in ${store.keySource.home}. The earlier key is kept in ${retired} until you delete it: backups need it, and so does any other database that was used with this folder`
    : count
    ? "MC8YP_OLD_SECRET_KEY is now needed only for backups"
    : "The key in MC8YP_SECRET_KEY was in use already: if that is a surprise, the two variables are swapped";
  log(`Encrypted ${counted(count, "value")} anew. ${next}.`);
}
