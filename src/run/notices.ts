const MAX_NOTICES = 10;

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

  list(): string[] {
    // The same notice about many ids would crowd out the others.
    const alike = Map.groupBy(this.#byTopic.values(), (text) => text.replace(/\d+/g, ""));
    const lines = [...alike.values()].map(([first, ...rest]) =>
      rest.length ? `${first} (and ${rest.length} more like it)` : first!
    );
    return lines.length > MAX_NOTICES
      ? [...lines.slice(0, MAX_NOTICES), `and ${lines.length - MAX_NOTICES} more notices`]
      : lines;
  }
}
