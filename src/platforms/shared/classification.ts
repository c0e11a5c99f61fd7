import { type ApiRequest, METHODS, RISKS } from "../../core/mod.ts";
import type { Catalog, Operation } from "../../catalog/mod.ts";
import type { Classification, Reading } from "../platform.ts";

/** The operations that might serve a request, whether or not the platform minds letter case. HEAD is also a GET. */
export function candidatesFor({ method }: Pick<ApiRequest, "method">, reading: Reading, catalog: Catalog): Operation[] {
  return (method === "HEAD" ? [method, "GET"] : [method]).flatMap((each) =>
    [false, true].flatMap((ignoreCase) => catalog.match(each, reading, { ignoreCase }) ?? [])
  );
}

/** The same for every method. */
export function operationsAt(reading: Reading, catalog: Catalog): Operation[] {
  return METHODS.flatMap((method) => candidatesFor({ method }, reading, catalog));
}

export function worstOf(classifications: readonly Classification[]): Classification {
  const refusal = classifications.find((each) => each.refusal)?.refusal;
  return {
    risk: RISKS.findLast((risk) => classifications.some((each) => each.risk === risk)) ?? "high",
    ...(classifications.some((each) => each.secret) && { secret: true }),
    ...(refusal && { refusal }),
  };
}
