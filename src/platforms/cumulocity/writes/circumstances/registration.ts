/** The rows of a bulk registration, and the devices whose passwords it would replace. */
import { type ApiRequest, type Binary, counted, grouped, jsonBody } from "../../../../core/mod.ts";
import type { Circumstances, Read } from "../../../platform.ts";
import { listAt, textAt } from "../../routes.ts";

type Row = Record<string, string | undefined>;

const IDS_PER_SEARCH = 500;
const MAX_LISTED_ROWS = 5000;

async function rowsIn(text: string): Promise<Row[]> {
  const { parse } = await import("csv-parse/sync");
  const delimiter = /^[^\r\n]*?([\t;,])/.exec(text)?.[1] ?? ",";
  const options = { delimiter, skip_empty_lines: true, relax_column_count: true, relax_quotes: true };
  return parse<Row>(text, { ...options, columns: true, skip_records_with_error: true });
}

/** `undefined` when the tenant does not say. */
async function registeredAmong(rows: Row[], read: Read): Promise<string[] | undefined> {
  const wanted = rows.flatMap(({ ID, IDTYPE }) => ID ? { type: IDTYPE || "c8y_Serial", externalId: ID } : []);
  const found: string[] = [];
  for (let start = 0; start < wanted.length; start += IDS_PER_SEARCH) {
    const body = jsonBody({ externalIds: wanted.slice(start, start + IDS_PER_SEARCH) });
    const ids = listAt(await read({ method: "POST", path: "/identity/search", body }), "externalIds");
    if (!ids) return undefined;
    found.push(...ids.flatMap((id) => textAt(id, "externalId") ?? []));
  }
  return found;
}

/** The plan's text also goes to the agent's model, which need not have seen the passwords. A person reads the file. */
const lineOf = (row: Row): string =>
  Object.entries(row).filter(([, cell]) => cell).map(([column, cell]) =>
    `${column}=${/^credentials$/i.test(column.trim()) ? `(${counted(cell!.length, "character")})` : cell}`
  ).join(", ");

export async function registration(
  { body }: ApiRequest,
  read: Read,
  textOf: (file: Binary) => Promise<string | undefined>,
): Promise<Circumstances> {
  const part = body?.kind === "form" ? body.parts.find(({ name }) => name === "file") : undefined;
  const text = part && ("text" in part ? part.text : await textOf(part));
  const rows = text ? await rowsIn(text) : [];
  if (!rows[0] || !("ID" in rows[0])) return { cautions: ["No rows with an ID could be read from its file"] };
  const known = await registeredAmong(rows, read);
  const byId = Map.groupBy(rows.filter(({ ID }) => ID), ({ ID }) => ID);
  const repeated = [...byId].filter(([, same]) => same.length > 1).map(([id]) => id);
  const unlisted = rows.length - MAX_LISTED_ROWS;
  return {
    reach: { devices: byId.size },
    cautions: [
      ...known ? [] : ["The tenant did not say which of its rows are registered already"],
      ...known?.length ? ["It replaces the passwords of devices that are registered already"] : [],
      ...repeated.length ? ["Its file has an ID more than once"] : [],
    ],
    facts: [
      ...known?.length ? [`registered already (${grouped(known.length)}): ${known.join(", ")}`] : [],
      ...repeated.length ? [`repeated (${grouped(repeated.length)}): ${repeated.join(", ")}`] : [],
      ...rows.slice(0, MAX_LISTED_ROWS).map((row, index) => `row ${index + 1}: ${lineOf(row)}`),
      ...unlisted > 0 ? [`and ${counted(unlisted, "more row")}`] : [],
    ],
  };
}
