/** The documents' globals. References read as what they point to; one that closes a circle stays `{ $ref }`. */
import type { Piece } from "./types.ts";
import { ask, host } from "./host.ts";

interface Trail {
  piece: number;
  reference?: string;
  parent?: Trail;
}

function defineLazily(target: object, key: string, compute: () => unknown): void {
  const settle = (value: unknown): unknown => {
    Reflect.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
    return value;
  };
  Object.defineProperty(target, key, {
    get: () => settle(compute()),
    set: settle,
    enumerable: true,
    configurable: true,
  });
}

function closesCircle({ piece, reference, parent }: Trail): boolean {
  for (let at = parent; at; at = at.parent) if (at.piece === piece || at.reference === reference) return true;
  return false;
}

function load(trail: Trail): unknown {
  if (trail.reference && closesCircle(trail)) return { $ref: trail.reference };
  const { value, links }: Piece = JSON.parse(host("piece", String(trail.piece)));
  for (const [key, piece, reference] of links) {
    defineLazily(value, key, () => load({ piece, reference: reference ?? undefined, parent: trail }));
  }
  return value;
}

const loadDocument = (version: string): unknown => load({ piece: Number(host("document", version)) });

export function defineSpecs(specGlobals: Record<string, string>): void {
  for (const [family, name] of Object.entries(specGlobals)) {
    defineLazily(globalThis, name, () => {
      const version = ask<string | undefined>("spec", family);
      return version ? loadDocument(version) : { paths: {} };
    });
  }
  defineLazily(globalThis, "specsEnabled", () => ask("specsEnabled", null));
  defineLazily(globalThis, "serviceSpecs", () => {
    const specs = {};
    for (const [family, version] of ask<[string, string][]>("serviceSpecs", null)) {
      defineLazily(specs, family, () => loadDocument(version));
    }
    return specs;
  });
}
