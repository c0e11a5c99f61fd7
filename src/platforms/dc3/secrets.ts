/** A driver's settings for a device hold its password, in a row that does not say which setting it is. */
import { Buffer } from "node:buffer";
import { type ApiResponse, CREDENTIAL_MASK, isObject, parseJson, rawNumber, responseJson } from "../../core/mod.ts";
import { responseText } from "../../core/mod.ts";

const FIELD = "configValue";
/** The settings of points, commands and events are in rows of the same form, with one of these. */
const OTHER_OWNERS = ["pointId", "commandId", "eventId"];

export function maskSecrets(response: ApiResponse): ApiResponse {
  const { buffer, byteOffset, length } = response.body;
  if (!Buffer.from(buffer, byteOffset, length).includes(`"${FIELD}"`) || !responseJson(response)) return response;
  let isMasked = false;
  const text = JSON.stringify(parseJson(responseText(response), rawNumber), (_key, row) => {
    if (!isObject(row) || !row[FIELD] || OTHER_OWNERS.some((name) => row[name])) return row;
    isMasked = true;
    return { ...row, [FIELD]: CREDENTIAL_MASK };
  });
  return isMasked ? { ...response, masked: [FIELD], body: new TextEncoder().encode(text) } : response;
}
