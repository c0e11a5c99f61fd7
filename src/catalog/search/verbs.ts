import { tellingTerms } from "./words.ts";

export type Action = "read" | "create" | "update" | "delete";

const VERBS: [Action[], string][] = [
  [
    ["read"],
    "get list show find retrieve fetch read search query view see display look lookup check count tell " +
    "download export browse inspect compare plot chart graph return summarize summarise calculate identify " +
    "pull trace sum total rank sort filter review analyze analyse describe explain print dump enumerate obtain",
  ],
  [
    ["create"],
    "create add new make post insert upload register send submit generate define issue import assign " +
    "attach link bind connect grant copy clone duplicate start run execute trigger schedule publish subscribe invite " +
    "simulate backfill declare produce provide enter build",
  ],
  [
    ["update"],
    "update change edit modify patch rename replace overwrite adjust correct fix mark reset enable disable " +
    "activate deactivate toggle lock unlock block unblock suspend increase decrease extend reduce reschedule " +
    "alter amend tweak shorten lengthen lower tighten loosen bump resize reword rewrite",
  ],
  [["create", "update"], "set put write save store configure move place give turn enforce allow let keep require"],
  [
    ["delete"],
    "delete remove drop purge erase wipe destroy discard clean prune unassign detach unlink unbind " +
    "revoke dispose uninstall unsubscribe unregister deregister unset strip break sever dissolve trash dismantle eliminate",
  ],
  [["read", "create"], "load"],
  [["update", "delete"], "cancel stop abort clear reject withdraw end terminate"],
];
export const ACTIONS = new Map(
  VERBS.flatMap(([actions, verbs]) => verbs.split(" ").map((verb) => [verb, actions] as const)),
);

const PLAIN =
  /^(get|list|retrieve|return|read|fetch|show|find|create|add|save|set|put|post|update|patch|change|delete|remove)s?$/;

const ENDING = new Set(tellingTerms(
  "stop cancel abort disable deactivate pause suspend deny reject revoke invalidate expire unassign unset block",
));

/** The actions that a verb stands for, as in "delete" or "removes". */
export function actionsOf(verb = ""): Action[] | undefined {
  return ACTIONS.get(verb) ?? ACTIONS.get(verb.replace(/s$/, ""));
}

/** It says no more than a method does. */
export function isPlainVerb(word: string): boolean {
  return PLAIN.test(word);
}

/** Whether a verb's term is one for making something stop. */
export function isEnding(term: string): boolean {
  return ENDING.has(term);
}
