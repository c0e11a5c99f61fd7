import { isObject, type JsonObject } from "../../core/mod.ts";
import type { Plant, Row } from "./plant.ts";

/**
 * A wraps answers in an envelope and numbers its pages, and follows what release 2026.8.19 was seen to do.
 * B sends bare resources and pages by offset, as the guides of release 2026.10 say.
 */
export type Generation = "A" | "B";

export interface Call {
  plant: Plant;
  generation: Generation;
  /** The query's parameters and the body's fields. */
  input: JsonObject;
  body: unknown;
}

/**
 * One operation: what it does, and what the simulator's document says of it. Shapes are written as
 * `name:type name:type`, where a type is `id`, a JSON type, or the name of another shape, with `[]` for a list.
 */
export interface Route {
  method: "GET" | "POST" | "DELETE";
  /** Below `/api/v3/`. */
  path: string;
  summary: string;
  risk: "LOW" | "MEDIUM" | "HIGH";
  /** The domain and action of the permission that guards it. */
  guard: string;
  query?: string;
  /** A shape, or a type. */
  body?: string;
  /** A type, or `page of` or `map of` one. */
  result: string;
  /** Of a success in generation B. */
  status?: number;
  answer(call: Call): unknown;
}

export class Refusal extends Error {
  constructor(readonly status: number, message: string) {
    super(message);
  }
}

export function find(rows: Row[], id: unknown, noun: string): Row {
  const found = rows.find((row) => String(row.id) === String(id));
  if (!found) throw new Refusal(404, `There is no ${noun} with the id ${id}`);
  return found;
}

const DEFAULT_PAGE_SIZE = 20;
const MAX_PAGE_SIZE = 100;

/** The asked-for page. Like DC3, it takes no notice of the other generation's paging fields. */
export function pageOf({ generation, input }: Call, all: unknown[], numbering = input.page): JsonObject {
  const asked: JsonObject = generation === "B" ? { size: input.limit } : isObject(numbering) ? numbering : {};
  const size = Math.min(Number(asked.size) || DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE);
  const total = all.length;
  if (generation === "B") {
    const offset = Number(input.offset) || 0;
    return { items: all.slice(offset, offset + size), offset, limit: size, total, hasNext: offset + size < total };
  }
  const current = Number(asked.current) || 1;
  const records = all.slice((current - 1) * size, current * size);
  // Rows that were made together keep their places only when a column that tells them apart is in the order.
  const isTied = numbering === input.page && !/"(point_)?id"/.test(JSON.stringify(asked.orders ?? []));
  if (isTied && current > 1 && records.length > 0) records[0] = all[(current - 1) * size - 1];
  return { records, total, size, current, pages: Math.ceil(total / size) };
}

/** The rows that match those filters of the shape that were given. A name matches in part. */
export function matching(rows: Row[], input: JsonObject, shape: string): Row[] {
  const names = shape.split(" ").map((field) => field.split(":")[0]!).filter((name) => input[name]);
  return rows.filter((row) =>
    names.every((name) =>
      name.endsWith("Name")
        ? String(row[name]).includes(String(input[name]))
        : String(row[name]) === String(input[name])
    )
  );
}
