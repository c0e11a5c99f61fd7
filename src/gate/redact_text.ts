/** Secrets by their names, and inside free text such as a configuration, a shell command or a URL. */

export const REDACTED = "[redacted]";
/** So that nobody approves a command without knowing that part of it is out of sight. */
const REDACTED_WORDS = "[redacted, and it holds spaces or shell syntax]";

const SECRET_NAME =
  /pass(w|phrase|code)|(^|[^a-z])pass$|pwd|secret|token|credential|authorization|bearer|cookie|(api|access|private|host|signing)[-_. ]?key|tfa[-_]?code|^(pin|otp)$/i;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name) || /[a-z]Pass$/.test(name);

const URL_PASSWORD = /(:\/\/[^\s/:@]{0,200}:)([^\s/@]{1,200})(?=@)/g;
/** A name, and what parts it from its value. */
const LABEL = /(?<![\w.-])([\w.-]{1,80})["']?(?:[ \t]{0,20}([=:])[ \t]{0,20}|[ \t]{1,20})/g;
const QUOTED = /"[^"\n]*"|'[^'\n]*'/y;
const REST_OF_LINE = /[^\r\n]+/y;
const WORD = /\S+/y;

/** What was taken out is added to `found`. */
export function redactText(given: string, found?: Set<string>): string {
  const text = given.replace(URL_PASSWORD, (_match, start, password) => (found?.add(password), start + REDACTED));
  let [result, copied] = ["", 0];
  for (const { 0: label, 1: name = "", 2: sign, index } of text.matchAll(LABEL)) {
    // With only a space between them, most names are words of a sentence.
    if (index < copied || !(sign || /^(-.*|passw(or)?d|bearer)$/i.test(name)) || !isSecretName(name)) continue;
    const start = index + label.length;
    const valueBy = (pattern: RegExp): string | undefined => (pattern.lastIndex = start, pattern.exec(text)?.[0]);
    const secret = valueBy(QUOTED) ?? valueBy(sign ? REST_OF_LINE : WORD);
    if (!secret) continue;
    found?.add(secret);
    result += text.slice(copied, start) + (/[\s;|&`$<>]/.test(secret) ? REDACTED_WORDS : REDACTED);
    copied = start + secret.length;
  }
  return result + text.slice(copied);
}

export function withoutSecrets(text: string, secrets: Iterable<string>): string {
  // Anything shorter would match by chance, and could be guessed anyway.
  for (const secret of secrets) if (secret.length >= 4) text = text.replaceAll(secret, REDACTED);
  return text;
}

const LITERAL = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`(?:\\[^]|[^`\\])*`?/g;
const HARMLESS_LITERAL = /^.(GET|POST|PUT|PATCH|DELETE|(\/[\w.{}$-]+){2,}).$/;

/** The script with every text and comment taken out, but for its methods and paths. They are added to `found`. */
export function withoutLiterals(code: string, found?: Set<string>): string {
  return code.replace(LITERAL, (text) => {
    if (HARMLESS_LITERAL.test(text)) return text;
    found?.add(text.slice(1, -1));
    return text[0] === "/" ? "" : `"${REDACTED}"`;
  });
}

/**
 * A secret can be put together in ways that no pattern follows, so a script that so much as speaks of one, or that
 * sent one, loses its literals. They are added to `secrets`.
 */
export function redactScript(code: string, secrets: Set<string>): string {
  const plain = withoutSecrets(code, secrets);
  const isSuspect = plain !== code || plain.match(/[\w-]+/g)?.some(isSecretName) || code.search(URL_PASSWORD) >= 0;
  return isSuspect ? withoutLiterals(plain, secrets) : code;
}
