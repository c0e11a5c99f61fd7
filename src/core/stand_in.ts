/**
 * A stand-in is what a script gets for a value that a held write has not given yet: the id of what it creates, such as
 * `new_mc8yp_5f0c1a_2`, or a field of its answer, such as `new_mc8yp_5f0c1a_text.owner.login-of_2`.
 */

/** With the product's name in it, so that no real id or name has this shape. */
const STAND_IN = /new_mc8yp_[\da-f]{6}_(?:(?:text|number)(?:\.[\w*]*)*-of_)?\d+/g;
/** One that JSON is to hold as a number, with the quotes that it has meanwhile. */
export const NUMBER_STAND_IN = /"(new_mc8yp_[\da-f]{6}_number(?:\.[\w*]*)*-of_\d+)"/g;

/** Gives the stand-ins of one run, by step number. */
export function standInMaker(): (step: number) => string {
  const run = crypto.getRandomValues(new Uint8Array(3)).toHex();
  return (step) => `new_mc8yp_${run}_${step}`;
}

/** For what `keys` lead to in the answer of the step whose id is `standIn`. No encoding changes its characters. */
export function fieldStandIn(standIn: string, keys: readonly string[], type: "text" | "number"): string {
  const escape = (key: string) => key.replace(/\W/g, (character) => `*${character.charCodeAt(0)}*`);
  return standIn.replace(/\d+$/, `${[type, ...keys.map(escape)].join(".")}-of_$&`);
}

/** The keys that a field's stand-in was made with; `undefined` for that of an id. */
export function keysOfStandIn(standIn: string): string[] | undefined {
  const unescape = (key: string) => key.replace(/\*(\d+)\*/g, (_, code) => String.fromCharCode(code));
  return /_(?:text|number)((?:\..*)?)-of_/.exec(standIn)?.[1]?.split(".").slice(1).map(unescape);
}

/** For a number that the script has made part of a text. */
export const textStandInFor = (standIn: string): string => standIn.replace("_number", "_text");

export const standInsIn = (value: unknown): string[] => JSON.stringify(value)?.match(STAND_IN) ?? [];

export const standInInText = (text: string): string | undefined => text.match(STAND_IN)?.[0];

export const replaceStandIns = (text: string, by: (standIn: string) => string): string => text.replace(STAND_IN, by);

export const isStandIn = (id: string | undefined): boolean => id !== undefined && standInInText(id) === id;

/** The number of the step that will give it. */
export const stepOfStandIn = (standIn: string): number => Number(standIn.split("_").at(-1));
