import type { AgentGuide } from "../platform.ts";

const execute = "`api.request({method, path, params, query, body})` gives the parsed answer; paths are those that " +
  'search shows: `await api.request({path: "/things/{id}", params: {id}})`. ' +
  "`await api.paginate({path, query, limit: 100}).toArray()` reads a paged list.";

const guide = `## This API

All that is known of it comes from its OpenAPI documents: find an operation with \`search\`, and read \`describe\` before
calling it. Give paths as they are shown there; the server adds the base path and the credential.

- \`api.paginate\` works out the paging by itself, and throws where it cannot be sure of the whole list. Then read the
  pages with \`api.request\`, as the operation's parameters describe.
- Give parameters as plain lists and objects: each is written in its declared style. Cookies are \`headers: { cookie: { name: value } }\`.
- An integer too large for a JavaScript number arrives as a string. Pass it on as that string, or as a BigInt.
- Every write is high risk unless the document says otherwise. Only an update of an object that can be read can be undone.
- A held write answers in its declared shape: what you sent, and a stand-in for each other text or number. Pass those to
  later writes as they are, and do not compute or decide with them. Reading a list or a flag that you did not send throws.
- Secret fields are masked. Sent back unchanged in an update of the same object, they keep their real values.
`;

export const AGENT_GUIDE: AgentGuide = { execute, search: "list open orders", guide };
