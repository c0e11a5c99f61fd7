const USUAL_NOTICES = 10;
const MAX_NOTICES = 30;

/** A notice without the names, values and paths that it is about. */
const kindOf = (text: string): string => text.replace(/"[^"]*"|\([^)]*\)|\/\S*|\d+/g, "");

/** What the agent should know beside the value. Each is said once, and there are never many. */
export class Notices {
  readonly #byTopic = new Map<string, string>();

  add(text: string): void {
    this.#byTopic.set(text, text);
  }

  /** Replaces an earlier remark on the topic, or withdraws it when there is no text. */
  remark(remark: { topic: string; text?: string } | undefined): void {
    if (remark?.text) this.#byTopic.set(remark.topic, remark.text);
    else if (remark) this.#byTopic.delete(remark.topic);
  }

  /** Where there are too many, each kind gets its share, so that those about many files or paths crowd out no other. */
  list(): string[] {
    const alikeBut = (
      part: RegExp,
    ) => [...Map.groupBy(this.#byTopic.values(), (text) => text.replace(part, "")).values()];
    let alike = alikeBut(/\d+/g);
    // Among many files, it is the one of which something else is said that matters.
    if (alike.length > USUAL_NOTICES) alike = alikeBut(/^(In )?"[^"]*"|\d+/g);
    const kinds = [...Map.groupBy(alike, ([text]) => kindOf(text!)).values()];
    const share = alike.length > USUAL_NOTICES ? Math.ceil(USUAL_NOTICES / kinds.length) : Infinity;
    const lines = kinds.flatMap((groups) =>
      groups.slice(0, share).map((group, place) => {
        const more = (place === share - 1 ? groups.slice(place).flat() : group).length - 1;
        return more ? `${group[0]} (and ${more} more like it)` : group[0]!;
      })
    );
    return lines.length > MAX_NOTICES
      ? [...lines.slice(0, MAX_NOTICES), `and ${lines.length - MAX_NOTICES} more notices`]
      : lines;
  }
}
