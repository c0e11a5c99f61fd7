import { Hono } from "hono";
import type { Front } from "./front.ts";

/** The pages for people. */
export function pageRoutes(_front: Front): Hono {
  return new Hono();
}
