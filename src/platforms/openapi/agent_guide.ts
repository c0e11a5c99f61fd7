import type { AgentGuide } from "../platform.ts";

const execute = "`api.request({method, path, params, query, body})` gives the parsed answer; paths are those that " +
  'search shows: `await api.request({path: "/things/{id}", params: {id}})`. ' +
  "`await api.paginate({path, query, limit: 100}).toArray()` reads a paged list.";

const guide = `## This API

All that is known of it comes from its OpenAPI documents: find an operation with \`search\`, and read \`describe\` before
calling it. Give paths as they are shown there; the server adds the base path and the credential.

- \`api.paginate\` follows \`Link\` headers, or the paging that the document declares. Where there is neither it refuses:
  read the pages with \`api.request\`, as the operation's parameters describe.
- An integer too large for a JavaScript number arrives as a string. Pass it on as that string, or as a BigInt.
- Every write is high risk unless the document says otherwise, and none can be undone.
- A held POST answers with its own body and a stand-in \`id\`. Nothing else of the real answer is known until it is applied.
`;

export const AGENT_GUIDE: AgentGuide = { execute, search: "list open orders", guide };
