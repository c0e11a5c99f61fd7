/** `MC8YP_TEST_POSTGRES_URL` names a server on which the tests may create and drop databases. */
import { variable } from "./needs.ts";

export const postgres = variable("MC8YP_TEST_POSTGRES_URL");

/** An empty database, which is dropped afterwards. */
export async function freshDatabase() {
  const { default: pg } = await import("pg");
  const server = Deno.env.get("MC8YP_TEST_POSTGRES_URL");
  const name = `mc8yp_test_${crypto.randomUUID().replaceAll("-", "")}`;
  const command = async (statement, values) => {
    const client = new pg.Client(server);
    await client.connect();
    await client.query(statement, values).finally(() => client.end());
  };
  await command(`create database ${name}`);
  return {
    url: Object.assign(new URL(server), { pathname: name }).href,
    /** Ends every connection to it, as a restart of the server would. */
    disconnect: () =>
      command("select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = $1", [name]),
    [Symbol.asyncDispose]: () => command(`drop database ${name} with (force)`),
  };
}
