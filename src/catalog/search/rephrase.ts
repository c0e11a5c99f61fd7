import type { Vocabulary } from "./vocabulary.ts";
import { stem, tellingTerms } from "./words.ts";

/** A span of time is a filter's value, and names no operation. */
const PERIOD =
  /\b(?:last|past|previous|this|next) (?:\w+ )?(?:minute|hour|day|night|week|weekend|month|quarter|year)s?\b/gi;
/** A verb that stands apart from its particle, as in "take the sensor out". */
const SPLIT_VERB =
  /\b(take|throw|call|roll|log|sign|shut|clear|turn|switch|lock|kick|bring|hand)((?: [\w'-]+){1,4}?) (out|away|off|down|back|on$)\b/gi;
/** "Give the pump a new name" is about a name. */
const GIVE_IT = /^give ((?:an?|the|this) (?:\w+ ){1,2})an? (?:new|different|\w+er) (\w+)[.!]?$/i;
const GET_GOING = /^get((?: [\w'-]+){1,4}?) (?:going|started|moving)\b/i;
const GET_ONTO = /^get((?: [\w'.-]+){1,4}? onto)\b/i;
const PUT_NEW = /^(?:put|bring|get)(?= a new )/i;
const AGAIN = /^(?:try|run|start)((?: [\w'-]+){1,6}?) again\b/i;
/** Whatever was done, the question is about who did it. */
const WHO_DID = /\bwho (?:has |last )?(?=\w+ed\b)/gi;
/** "Make the project public" and "make logins expire" change what is there. "Make the lamp blink" is a command. */
const MAKE_SO =
  /\bmake(?= (?!(?:an?|new|another|the) )\w+ \w| (?:the|an?) \w.* (?:public|private|default|only|runs?|\w+(?:ble|ive|ed))\b)/gi;
/** "Make Li an operator" gives a role, which may be the word for a link, as "owner" is. */
const MAKE_ONE = /^make ((?:an? |the |this )?\w+) (?:an?|the) (?!default)(?=\w+(?:er|or|admin)\b|admin)/i;
/** The means is the order: "free space by deleting a file". */
const BY_DOING = /\bby (creat|delet|remov|updat|chang|disabl|enabl|renam)ing\b/gi;
const GIVEN_NAME = /\b(?:called|named|titled) (?:"[^"]*"|\S+)/g;
/** "A device's token" is one name, as "device token" is. */
const POSSESSIVE = /(?<!\b(?:what|who|where|how|it|that|there|let))['’]s\b/gi;
const EMAIL = /\b[\w.+-]+@[\w.-]*\w/g;
/** A capitalised word where a person would stand: "what can Jane see", "give Tom a role", "Anna's password". */
const PERSON = /(?<=\b(?:can|may|does|did|[Gg]ive|[Gg]rant|[Ll]et) )[A-Z][a-z]+(?= [a-z])|\b[A-Z][a-z]+(?=['’]s )/g;
/** Equipment goes by labels such as "GW-07". */
const LABEL = /\b[A-Z]{1,4}-\d+\b/g;
const IP_ADDRESS = /\b\d{1,3}(?:\.\d{1,3}){3}\b/g;

/** Puts a question in the plain form that `readQuestion` expects: the verb whole and first, and no names or dates. */
export function rephrase(typed: string, vocabulary: Vocabulary, respell: (word: string) => string): string {
  return explainNames(typed, vocabulary)
    .replace(/\b[a-z]+\b(?!['’]t)/gi, respell)
    .replace(PERIOD, "")
    .replace(BY_DOING, ", $1e")
    .replace(SPLIT_VERB, "$1 $3$2")
    .replace(GIVE_IT, "change $2 of $1")
    .replace(GET_GOING, "start$1")
    .replace(GET_ONTO, "install$1")
    .replace(PUT_NEW, "add")
    .replace(AGAIN, "retry$1")
    .replace(WHO_DID, "who did ")
    .replace(MAKE_ONE, "assign $1 role as ")
    .replace(MAKE_SO, "edit")
    .replace(POSSESSIVE, "");
}

/** A name says nothing to the documents, but its kind does. */
function explainNames(text: string, vocabulary: Vocabulary): string {
  const isOrdinary = (word: string) =>
    tellingTerms(word).length === 0 || vocabulary.meanings.has(stem(word.toLowerCase()));
  return text.replace(GIVEN_NAME, "by name").replace(EMAIL, "someone").replace(
    PERSON,
    (name) => isOrdinary(name) ? name : `${name} someone`,
  )
    .replace(LABEL, "$& equipment").replace(IP_ADDRESS, "ip");
}
