/** Secrets by their names, and inside free text such as a configuration, a shell command or a URL. */

export const REDACTED = "[redacted]";

const SECRET_NAME =
  /pass(w|phrase|code)|(^|[^a-z])pass$|pwd|secret|token|credential|authorization|bearer|cookie|(api|access|private|host|signing|shared|master|session|encryption|aes|apps?|nwks?)[-_. ]?key|tfa[-_]?code|(otp|psk|puk)$|^(sim[-_. ]?)?pin$|^(snmp[-_. ]?)?community$/i;

const HARMLESS_NAME = /(low|high|band)[-_]?pass$|(max|min|total|num)[-_]?tokens$|bootp$/i;

export const isSecretName = (name: string): boolean =>
  (SECRET_NAME.test(name) || /[a-z]Pass$/.test(name)) && !HARMLESS_NAME.test(name);

const URL_PASSWORD = /(:\/\/[^\s/:@]{0,200}:)([^\s/@]{1,200})(?=@)/g;
/** A name that may be a secret's, and what parts it from its value. */
const LABEL =
  /(?<![\w.-]|<\/)(?=[\w.-]{0,60}?(?:pass|pwd|secret|token|cred|auth|bearer|cookie|key|code|pin|otp|psk|puk|community))([\w.-]{1,80})(?:\\?["'])?(?:[ \t]{0,20}([=:>])\s{0,20}|[ \t]{1,20})/gi;
/** With only a space after them, other names are words of a sentence. */
const TAKES_NEXT_WORD = /^(-.*|passw(or)?d|passphrase|pwd|secret|token|api[-_]?key|bearer)$/i;
/** A variable or an option, which is no secret. */
const NO_VALUE = /"?\$([({]|[A-Z_]+([\s";]|$))|-{1,2}[a-z]+(\s|$)/y;
/** Also as in JSON that is itself quoted. */
const QUOTED = /"(?:\\.|[^"\\\n])*"|\\"[^"\\\n]*\\"|'[^'\n]*'/y;
/** Up to the next command or closing tag. */
const REST_OF_LINE = /(?:(?!;\s|\s[&|]|<\/)[^\r\n])+/y;
const WORD = /\S+/y;

/** What was taken out is added to `found`. */
export function redactText(given: string, found?: Set<string>): string {
  const text = given.replace(URL_PASSWORD, (_match, start, password) => (found?.add(password), start + REDACTED));
  let [result, copied] = ["", 0];
  for (const { 0: label, 1: name = "", 2: sign, index } of text.matchAll(LABEL)) {
    if (index < copied || !(sign || TAKES_NEXT_WORD.test(name)) || !isSecretName(name)) continue;
    const start = index + label.length;
    const valueBy = (pattern: RegExp): string | undefined => (pattern.lastIndex = start, pattern.exec(text)?.[0]);
    const secret = valueBy(NO_VALUE) ? undefined : valueBy(QUOTED) ?? valueBy(sign ? REST_OF_LINE : WORD);
    if (!secret) continue;
    found?.add(secret);
    result += text.slice(copied, start) + REDACTED;
    copied = start + secret.length;
  }
  return result + text.slice(copied);
}

export function withoutSecrets(text: string, secrets: Iterable<string>, mask = REDACTED): string {
  // Anything shorter would match by chance, and could be guessed anyway.
  for (const secret of secrets) if (secret.length >= 4) text = text.replaceAll(secret, mask);
  return text;
}
