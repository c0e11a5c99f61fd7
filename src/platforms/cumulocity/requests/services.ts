import type { Catalog } from "../../../catalog/mod.ts";
import type { Reading } from "../../platform.ts";

/** The lower-case `<x>` of `/service/<x>/...`. */
export function serviceOf(reading: Reading): string | undefined {
  return reading[0]?.toLowerCase() === "service" ? reading[1]?.toLowerCase() : undefined;
}

/** The tenant serves a microservice under its name as well as its context path. */
function otherNames(service: string, catalog: Catalog): string[] {
  const names = catalog.documents
    .filter(({ family }) => family !== "core")
    .map(({ family, aliases = [] }) => [family, ...aliases])
    .filter((known) => known.some((name) => name.toLowerCase() === service));
  return [...new Set(names.flat())].filter((name) => name.toLowerCase() !== service);
}

export function familiesOf(reading: Reading, catalog: Catalog): string[] {
  const service = serviceOf(reading);
  return service ? [service, ...otherNames(service, catalog).map((name) => name.toLowerCase())] : ["core"];
}

export function aliasesOf(reading: Reading, catalog: Catalog): Reading[] {
  const service = serviceOf(reading);
  return service ? otherNames(service, catalog).map((name) => reading.with(1, name)) : [];
}
