/** The rows of a bulk registration, and the devices whose passwords it would replace. */
import { type ApiRequest, type Binary, counted, grouped, jsonBody } from "../../../../core/mod.ts";
import type { Circumstances, Read } from "../../../platform.ts";
import { listAt, textAt } from "../../routes.ts";

type Row = Record<string, string | undefined>;

const IDS_PER_SEARCH = 500;
const MAX_LISTED_ROWS = 5000;
/** Those that the tenant documents, without the two for passwords. Any other may hold a secret too. */
const PLAIN_COLUMN = /^(id|auth_type|tenant|type|name|iccid|idtype|path|shell|com_cumulocity_model_Agent\.active)$/i;

async function recordsIn(text: string): Promise<string[][]> {
  const { parse } = await import("csv-parse/sync");
  const delimiter = /^[^\r\n]*?([\t;,])/.exec(text)?.[1] ?? ",";
  const options = { delimiter, skip_empty_lines: true, relax_column_count: true, relax_quotes: true };
  return parse(text, { ...options, skip_records_with_error: true });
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
function lineOf(header: string[], cells: string[]): string {
  // A separator in a password pushes the rest of it under the next name.
  if (cells.length > header.length) return `it has ${cells.length} cells, and the header ${header.length}`;
  const shown = (column: string, cell: string): string =>
    `${column}=${PLAIN_COLUMN.test(column.trim()) ? cell : `(${counted(cell.length, "character")})`}`;
  return cells.flatMap((cell, at) => cell ? shown(header[at]!, cell) : []).join(", ");
}

export async function registration(
  { body }: ApiRequest,
  read: Read,
  textOf: (file: Binary) => Promise<string | undefined>,
): Promise<Circumstances> {
  const part = body?.kind === "form" ? body.parts.find(({ name }) => name === "file") : undefined;
  const text = part && ("text" in part ? part.text : await textOf(part));
  const [header = [], ...records] = text ? await recordsIn(text) : [];
  const rows = records.map((cells): Row => Object.fromEntries(header.map((column, at) => [column, cells[at]])));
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
      ...records.slice(0, MAX_LISTED_ROWS).map((cells, index) => `row ${index + 1}: ${lineOf(header, cells)}`),
      ...unlisted > 0 ? [`and ${counted(unlisted, "more row")}`] : [],
    ],
  };
}
