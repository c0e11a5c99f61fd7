/** What the Worker does for a script. Only strings cross the bridge, since any object would carry its realm along. */
import { AsyncLocalStorage } from "node:async_hooks";
import type { Bridge, Service } from "../guest/types.ts";
import { ask, post } from "./channel.ts";
import { documentPiece, pieceText } from "./spec_nodes.ts";

const URL_PARTS = "href origin protocol username password host hostname port pathname search hash".split(" ");

const item = new AsyncLocalStorage<string>();

const SERVICES: Record<Service, (first: string, second: string) => string> = {
  log(text: string): string {
    post({ type: "log", text });
    return "";
  },
  ask(name: string, input: string): string {
    const { message, content } = ask(name, JSON.parse(input));
    return content ? `{"value":${content}}` : JSON.stringify(message);
  },
  document: (version: string): string => String(documentPiece(version)),
  piece: (id: string): string => pieceText(Number(id)),
  encode: (text: string): string => new TextEncoder().encode(text).toBase64(),
  decode(base64: string, options: string): string {
    const { label, ...rest } = JSON.parse(options);
    return new TextDecoder(label, rest).decode(Uint8Array.fromBase64(base64));
  },
  atob: (text: string): string => atob(text),
  btoa: (text: string): string => btoa(text),
  parseQuery: (text: string): string => JSON.stringify([...new URLSearchParams(text)]),
  formatQuery: (pairs: string): string => String(new URLSearchParams(JSON.parse(pairs))),
  url(input: string, options: string): string {
    const { base, set } = JSON.parse(options);
    const url = Object.assign(new URL(input, base), set);
    return JSON.stringify(Object.fromEntries(URL_PARTS.map((part) => [part, url[part]])));
  },
  now: (): string => String(performance.now()),
  uuid: (): string => crypto.randomUUID(),
  item: (): string => item.getStore() ?? "",
  enterItem: (number: string): string => (item.enterWith(number), ""),
};

let failure = "";

export const bridge: Bridge = (service, first = "", second = "") => {
  if (typeof service !== "string" || typeof first !== "string" || typeof second !== "string") return undefined;
  if (service === "failure") return failure;
  try {
    return Object.hasOwn(SERVICES, service) ? SERVICES[service](first, second) : undefined;
  } catch (error) {
    failure = (error as Error).message;
    return undefined;
  }
};
