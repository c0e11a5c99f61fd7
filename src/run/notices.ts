const MAX_NOTICES = 10;

/** What the agent should know beside the value. Each is said once, and there are never many. */
export class Notices {
  readonly #byTopic = new Map<string, string>();

  add(text: string, topic = text): void {
    this.#byTopic.set(topic, text);
  }

  withdraw(topic: string): void {
    this.#byTopic.delete(topic);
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
