import { REMEMBERED_ITEMS } from "../../../core/mod.ts";
import type { CollectionPage } from "../../platform.ts";
import { scanOverlap } from "./page_passes.ts";
import type { Position } from "./page_position.ts";

const MAX_PASSES = 4;

/**
 * A scan can stop among documents that the user cannot see. No item then shows whether the next page joins it, and
 * deletions may have moved some past its start. So the list is read again, until a pass finds nothing new, and
 * the list has shrunk during it by less than two pages overlap.
 */
export class ScanCheck {
  #passes = 0;
  #items = 0;
  #wasCutShort = false;
  #mayHaveGap = false;
  #hasNew = false;
  /** Where the last page ended, in this pass and in the one before. */
  #end = 0;
  #earlierEnd = Infinity;
  #overlap = 0;

  note({ length, current, next = current, isCutShort }: Position, { joins, repeats = 0 }: CollectionPage): void {
    this.#mayHaveGap ||= this.#wasCutShort && !joins;
    this.#wasCutShort = isCutShort;
    this.#end = next;
    if (isCutShort) this.#overlap = scanOverlap(next - current);
    this.#items += length - repeats;
    // What is new on the first page has mostly just arrived, and would never let a busy list end.
    this.#hasNew ||= length > repeats && current > 1;
  }

  endPass(): "whole" | "again" | "in doubt" {
    const isWhole = !this.#mayHaveGap || (!this.#hasNew && this.#earlierEnd - this.#end < this.#overlap - 1);
    this.#earlierEnd = this.#end;
    this.#wasCutShort = this.#mayHaveGap = this.#hasNew = false;
    if (isWhole) return "whole";
    // Another pass would give again the items that have been forgotten.
    return ++this.#passes < MAX_PASSES && this.#items <= REMEMBERED_ITEMS ? "again" : "in doubt";
  }
}
