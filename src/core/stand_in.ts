/** A stand-in is the id that a script gets for something that a held write has not created yet. */

/** With the product's name in it, so that no real id or name has this shape. */
const STAND_IN = /new_mc8yp_[\da-f]{6}_\d+/g;

/** Gives the stand-ins of one run, by step number. */
export function standInMaker(): (step: number) => string {
  const run = crypto.getRandomValues(new Uint8Array(3)).toHex();
  return (step) => `new_mc8yp_${run}_${step}`;
}

export const standInsIn = (value: unknown): string[] => JSON.stringify(value)?.match(STAND_IN) ?? [];

export const replaceStandIns = (text: string, by: (standIn: string) => string): string => text.replace(STAND_IN, by);

export const isStandIn = (id: string | undefined): boolean => id !== undefined && standInsIn(id)[0] === id;

/** The number of the step that will create it. */
export const stepOfStandIn = (standIn: string): number => Number(standIn.split("_").at(-1));
