/** What the guest needs of the Worker. */

type TextService = "encode" | "decode" | "atob" | "btoa" | "parseQuery" | "formatQuery" | "url";
export type Service = TextService | "log" | "ask" | "document" | "piece" | "now" | "uuid" | "item" | "enterItem";

/** A string is the answer; a failure is `undefined`, and asking for `failure` then gives its message. */
export type Bridge = (service: Service | "failure", first?: string, second?: string) => string | undefined;

/** The key to fill, the piece that fills it, and the reference that led there. */
export type Link = [key: string, piece: number, reference?: string];

/** A part of an OpenAPI document. */
export interface Piece {
  value: Record<string, unknown>;
  links: Link[];
}
