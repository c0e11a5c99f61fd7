import { type ApiRequest, responseJson } from "../../../core/mod.ts";
import type { Alarms } from "../../platform.ts";
import { pagesOf } from "../../shared/pages.ts";
import { textAt } from "../../shared/values.ts";
import { pager } from "../requests/paging.ts";

const SEVERITIES = ["CRITICAL", "MAJOR", "MINOR", "WARNING"];

export const alarms: Alarms = {
  severities: SEVERITIES,

  timeOf(response) {
    const answer = responseJson(response);
    const time = textAt(answer, "lastUpdated") ?? textAt(answer, "creationTime") ?? response.headers.get("date");
    return Date.parse(time ?? "") || undefined;
  },

  async raisedSince(time, severity, send) {
    // By when the tenant stored it: an alarm's `time` is the device's, and moves when the alarm recurs.
    const query: ApiRequest["query"] = [
      ["createdFrom", new Date(time).toISOString()],
      ["severity", SEVERITIES.slice(0, SEVERITIES.indexOf(severity) + 1).join(",")],
    ];
    const walk = pager({ method: "GET", path: "/alarm/alarms", query, headers: {} }, undefined);
    return (await Array.fromAsync(pagesOf(walk, send))).flat().map((alarm) => ({
      deviceId: textAt(alarm, "source", "id") ?? "",
      at: Date.parse(textAt(alarm, "creationTime") ?? ""),
      severity: textAt(alarm, "severity") ?? severity,
      text: textAt(alarm, "text") ?? "",
    }));
  },
};
