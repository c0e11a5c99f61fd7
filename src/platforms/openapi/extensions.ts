/** What a document tells us with `x-mc8yp-*` fields. A slip in one could expose an operation, so each is checked. */
import { Failure, isObject, isSafeMethod, type JsonObject, METHODS, type Risk, RISKS } from "../../core/mod.ts";
import { splitPath } from "../../core/mod.ts";
import { type ApiDocument, basePathOf, type Operation } from "../../catalog/mod.ts";
import { listAt, objectAt } from "../shared/values.ts";
import type { Classification } from "../platform.ts";
import { type PagingRule, readPagingRule } from "./paging_rule.ts";
import { saysItActs, saysItGivesSecret } from "./purposes.ts";
import { namesSecret } from "./secrets.ts";

interface Extensions {
  risk?: Risk;
  exclude?: boolean;
  secret?: boolean;
  paging?: PagingRule;
  /** The keys that lead to the account's name in the answer; empty when it only shows that a credential is good. */
  identity?: string[];
}

const PREFIX = "x-mc8yp-";

function readFlag(value: unknown): boolean {
  const text = String(value).trim().toLowerCase();
  if (text !== "true" && text !== "false") throw new SyntaxError("must be true or false");
  return text === "true";
}

const READERS: { [Name in keyof Extensions]-?: (value: unknown) => Extensions[Name] } = {
  risk(value) {
    const risk = RISKS.find((each) => each === String(value).trim().toLowerCase());
    if (!risk) throw new SyntaxError("must be low, medium or high");
    return risk;
  },
  exclude: readFlag,
  secret: readFlag,
  paging: readPagingRule,
  identity(value) {
    if (!isObject(value)) return readFlag(value) ? [] : undefined;
    if (typeof value.user !== "string" || !value.user) throw new SyntaxError('must be true, or name a field as "user"');
    return value.user.split(".");
  },
};

const isOurs = (key: string): boolean => key.toLowerCase().startsWith(PREFIX);

function readExtensions(holder: JsonObject): Extensions {
  return Object.fromEntries(
    Object.keys(holder).filter(isOurs).map((key) => {
      const name = key.toLowerCase().slice(PREFIX.length);
      try {
        if (!Object.hasOwn(READERS, name)) {
          throw new SyntaxError(`is none of ${Object.keys(READERS).map((each) => PREFIX + each).join(", ")}`);
        }
        return [name, READERS[name as keyof Extensions](holder[key])];
      } catch (error) {
        throw new SyntaxError(`${key} ${(error as Error).message}`);
      }
    }),
  );
}

const pathItemOf = ({ document, path }: Operation): JsonObject => objectAt(document.spec, "paths", path);

/** Those of the operation, and of its path where the operation has none. */
export function extensionsOf(operation: Operation): Extensions {
  return { ...readExtensions(pathItemOf(operation)), ...readExtensions(operation.raw) };
}

/** Throws `INVALID`, with the place, for an extension that is misspelt, misplaced or has a wrong value. */
export function checkExtensions({ spec }: ApiDocument, source: string): void {
  const refuse = (place: string, problem: string) =>
    new Failure("INVALID", `Cannot use the OpenAPI document ${source}: at ${place}, ${problem}`);
  const misplaced = Object.keys(spec).find(isOurs);
  if (misplaced) throw refuse("the top", `${misplaced} has no effect; put it on an operation or a path`);
  for (const [path, item] of Object.entries(objectAt(spec, "paths"))) {
    const methods = Object.keys(objectAt(item)).filter((key) => METHODS.some((each) => each === key.toUpperCase()));
    for (const keys of [[], ...methods.map((method) => [method])]) {
      try {
        readExtensions(objectAt(item, ...keys));
      } catch (error) {
        throw refuse(["paths", path, ...keys].join(" > "), (error as Error).message);
      }
    }
  }
}

function refusalOf(operation: Operation): string | undefined {
  if (extensionsOf(operation).exclude) return "the API's document excludes this operation (x-mc8yp-exclude)";
  if (operation.fault) return `the API's document does not say what this operation takes, since ${operation.fault}`;
  const servers = listAt(operation.raw, "servers") ?? listAt(pathItemOf(operation), "servers");
  const isElsewhere = servers?.length && basePathOf({ servers }) !== basePathOf(operation.document.spec);
  return isElsewhere
    ? "the API's document gives this operation a server of its own, with another base path"
    : undefined;
}

export const isExcluded = (operation: Operation): boolean => refusalOf(operation) !== undefined;

/** For a platform that judges calls by itself, and that a document can only make stricter. */
export function restrictionsOf(operation: Operation): Classification {
  const { risk = "low", secret } = extensionsOf(operation);
  return { risk, secret, refusal: refusalOf(operation) };
}

export function classificationOf(operation: Operation): Classification {
  const { method, path } = operation;
  const names = splitPath(path).filter((segment) => !segment.startsWith("{"));
  const {
    risk = isSafeMethod(method) && !(method === "GET" && saysItActs(operation)) ? "low" : "high",
    secret = namesSecret(method, names) || saysItGivesSecret(operation),
  } = extensionsOf(operation);
  return { risk, secret, refusal: refusalOf(operation) };
}
