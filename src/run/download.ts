import { outlineOf, responseJson } from "../core/mod.ts";
import { type Chunks, forSpreadsheets, isCsvName } from "../files/mod.ts";
import { answerFormat, formatOf } from "./reply.ts";
import type { Requests } from "./requests.ts";
import type { RunFiles, ShownFile, TableTally } from "./run_files.ts";

/** Saves a read's answer as a file, without the script or the server holding it. */
export async function download(
  requests: Requests,
  files: RunFiles,
  call: unknown,
  name: string,
  item?: number,
): Promise<ShownFile> {
  const { deps: { platform }, notices } = requests.call;
  const admission = await requests.admit(call, { readFor: "saveAs" });
  const { request, operation } = admission;
  // A table that the platform makes has devices' names in it. A file that it only keeps must stay as it is.
  const isExport = isCsvName(name.trim()) &&
    [request.headers.accept, operation?.responseTypes].join().toLowerCase().includes("text/csv");
  function save(body: Chunks): Promise<ShownFile> {
    const table: TableTally = { madeFrom: "text", guarded: 0 };
    return isExport ? files.save(name, forSpreadsheets(body, () => table.guarded++), table) : files.save(name, body);
  }
  let saved: ShownFile | undefined;
  const response = await requests.pass(admission, {
    item,
    divert: async (body) => saved = await save(body),
  });
  const { headers } = response;
  if (saved && formatOf({ ...response, body: Uint8Array.of(0) }) === "json") {
    notices.add(`"${saved.name}" is one answer, which may be one page. files.save takes a whole list from paginate`);
  } else if (answerFormat(platform, request, response) === "json") {
    notices.remark(platform.remarkOn({ request, headers, outline: outlineOf(responseJson(response)) }, operation));
  } else {
    // Without its type, since the rows of what was diverted cannot be counted.
    notices.remark(platform.remarkOnExport?.(request, saved ? { ...response, headers: new Headers() } : response));
  }
  return saved ?? await save([response.body]);
}
