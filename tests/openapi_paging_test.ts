import assert from "node:assert/strict";
import { connect } from "./support/agent.ts";
import { bodyText, documentOf, integer, json, listOf, object, startApi, text } from "./support/small_api.ts";

const ROWS = Array.from({ length: 23 }, (_, index) => ({ id: `r${index}` }));
const SIZE = 10;
const slice = (start, size = SIZE) => ROWS.slice(Number(start), Number(start) + Math.min(size, SIZE));
const after = (start) => Number(start) + SIZE < ROWS.length ? String(Number(start) + SIZE) : undefined;
const withHeaders = (body, headers) => Response.json(body, { headers });
const refusal = (status) => Response.json({ message: "No such page" }, { status });

/** Each has its parameters (names, or whole), what the server answers to a query, and perhaps the documented answer. */
const WHOLE = {
  "count, next and results": [["page"], ({ page = 1 }, path) =>
    page > 3 ? refusal(404) : {
      count: 23,
      next: page < 3 ? `${path}?page=${Number(page) + 1}` : null,
      results: slice((page - 1) * SIZE),
    }],
  "a required page from 0, with hasNext": [
    [{ name: "pageSize", required: true }, { name: "page", required: true, description: "Starting from 0" }],
    ({ page, pageSize }) => page && pageSize ? { data: slice(page * SIZE), hasNext: page < 2 } : refusal(400),
  ],
  "a page from 0 that nothing explains": [["page"], ({ page = 0 }) => slice(page * SIZE)],
  "a page from 1 that nothing explains": [["page"], ({ page = 1 }) => slice((page - 1) * SIZE)],
  "a default of 0 that is taken for 1": [
    [{ name: "page", schema: { default: 0 } }],
    ({ page }) => slice(Math.max(page - 1, 0) * SIZE),
  ],
  "everything at once without a page number": [["page"], ({ page }) => page ? slice((page - 1) * SIZE) : ROWS],
  "the same where pages count from 1": [
    [{ name: "page", description: "1-based" }],
    ({ page }) => page ? slice((page - 1) * SIZE) : ROWS,
  ],
  "a required page that takes 0 for 1": [
    [{ name: "page", required: true }],
    ({ page }) => slice(Math.max(page - 1, 0) * SIZE),
  ],
  "Spring's pages": [["page", "size"], ({ page = 0 }) => ({
    _embedded: { things: slice(page * SIZE) },
    page: { number: Number(page), totalPages: 3 },
  })],
  "a count of pages, and an error beyond them": [
    [{ name: "page", schema: { minimum: 1 } }],
    ({ page = 1 }) => page > 3 ? refusal(404) : { items: slice((page - 1) * SIZE), meta: { total_pages: 3 } },
  ],
  "an offset with a total, and a smaller page than was asked for": [
    ["offset", "limit"],
    ({ offset = 0 }) => ({ content: slice(offset, 7), total: 23, size: 7 }),
  ],
  "no items without a limit, and the total as text": [
    ["offset", "limit"],
    ({ offset = 0, limit = 0 }) => ({ result: slice(offset, limit), totalCount: "23" }),
  ],
  "a count that is the page's own": [["skip"], ({ skip = 0 }) => ({ rows: slice(skip), count: slice(skip).length })],
  "a total that is the page's own": [["skip"], ({ skip = 0 }) => ({ rows: slice(skip), total: slice(skip).length })],
  "null for an empty page": [["offset"], ({ offset = 0 }) => ({ data: offset < 23 ? slice(offset) : null })],
  "an index from 1": [
    [{ name: "startIndex", description: "The 1-based index" }, "count"],
    ({ startIndex = 1 }) => ({ schemas: ["list"], Resources: slice(startIndex - 1), totalResults: 23 }),
  ],
  "a total in a header": [
    [{ name: "page", description: "1-based" }],
    ({ page = 1 }) => page > 3 ? refusal(404) : withHeaders(slice((page - 1) * SIZE), { "x-total-count": "23" }),
  ],
  "a token, past an empty page": [
    ["pageToken"],
    ({ pageToken = 0 }) =>
      pageToken === "10" ? { nextPageToken: "1e1" } : { things: slice(pageToken), nextPageToken: after(pageToken) },
  ],
  "a nested cursor": [["cursor"], ({ cursor = 0 }) => ({
    result: slice(cursor),
    paging_metadata: { cursor: after(cursor) },
  })],
  "the last id, with has_more": [["starting_after"], ({ starting_after: id = "r-1" }) => {
    const start = Number(id.slice(1)) + 1;
    return { data: slice(start), has_more: !!after(start) };
  }],
  "HAL's link": [[], ({ at = 0 }, path) => ({
    items: slice(at),
    _links: { next: after(at) && { href: `${path}?at=${after(at)}` } },
  })],
  "OData's link": [
    ["$top"],
    ({ at = 0 }) => ({ value: slice(at), "@odata.nextLink": after(at) && `?at=${after(at)}` }),
  ],
  "a link under the server's public name": [
    ["offset"],
    ({ offset = 0 }, path) =>
      withHeaders(
        slice(offset),
        after(offset) && { link: `<https://a.example${path}?offset=${after(offset)}>; rel=next` },
      ),
  ],
  "a page inside a deep object": [
    [{ name: "page", style: "deepObject", schema: object({ offset: integer, limit: integer }) }],
    (query) => ({ data: slice(query["page[offset]"] ?? 0), included: [{ id: "other" }] }),
  ],
  "one page that the document gives a cursor": [
    ["cursor"],
    () => ({ items: ROWS }),
    object({ items: listOf(), nextCursor: text }),
  ],
  "no parameters at all": [[], () => ({ things: ROWS })],
};

const REFUSED = {
  "only a limit": [["limit"], () => slice(0), /neither the answer nor the document/],
  "a page that is ignored": [["page"], () => slice(0), /same page again/],
  "an offset that is ignored, under a total": [["offset"], () => ({ data: slice(0), total: 20 }), /same page again/],
  "fewer than its total": [
    ["offset"],
    ({ offset = 0 }) => ({ data: slice(offset), total: 30 }),
    /30 items, of which 23/,
  ],
  "has_more with no way on": [[], () => ({ data: slice(0), has_more: true }), /says that there is more/],
  "a cursor that nothing takes": [[], () => ({ data: slice(0), next_cursor: "a" }), /whether there is more/],
  "a cursor under an unknown name": [["cursor"], () => ({ data: slice(0), resume: "a" }), /whether there is more/],
  "an error in place of a later page": [
    ["offset"],
    ({ offset }) => offset ? { error: "Slow down" } : { data: slice(0) },
    /no list at data/,
  ],
  "a map in place of the documented list": [
    [],
    () => ({ byId: { a: {} } }),
    /no list at data/,
    object({ data: listOf() }),
  ],
  "more, by a header": [[], () => withHeaders(slice(0), { "x-has-more": "true" }), /says that there is more/],
  "a list for each device": [
    ["offset"],
    ({ offset }) => offset ? { pump: [{ v: 2 }], fan: [{ v: 3 }] } : { pump: [{ v: 1 }] },
    /which of pump, fan/,
  ],
};

const OTHERS = {
  readings: [
    ["offset"],
    ({ offset = 0 }) => offset < 6 ? ["pump", "fan"].map((id) => ({ id, at: Number(offset) })) : [],
  ],
  growing: [["offset"], ({ offset }) => slice(offset ? offset - 1 : 0)],
  nothing: [["offset"], () => ({ total: 0 }), object({ result: listOf(), total: integer })],
  short: [["page", "limit"], () => withHeaders(ROWS.slice(0, 2), { "x-total-count": "2" })],
};

Deno.test("paginate reads the common forms of paging whole, and refuses what it cannot be sure of", async (t) => {
  const lists = Object.entries({ ...WHOLE, ...REFUSED, ...OTHERS });
  const pathOf = (name) => `/list${lists.findIndex(([each]) => each === name)}`;
  const paths = Object.fromEntries(lists.map(([name, [parameters, , ...rest]]) => [pathOf(name), {
    get: {
      parameters: parameters.map((each) => ({ in: "query", ...typeof each === "string" ? { name: each } : each })),
      responses: { 200: rest.at(-1)?.type ? json(rest.at(-1)) : {} },
    },
  }]));
  paths["/search"] = { post: { "x-mc8yp-risk": "low", requestBody: json(object({ from: integer, size: integer })) } };
  await using api = startApi(documentOf(paths), (request) => {
    const { path, query } = request;
    if (path !== "/search") return lists[path.slice(5)][1][1](Object.fromEntries(query), path);
    return { hits: { total: { value: 23 }, hits: slice(JSON.parse(bodyText(request)).from ?? 0) } };
  });
  await using agent = await connect({ args: api.args });
  const walk = (name, more) =>
    `return await api.paginate(${JSON.stringify({ path: pathOf(name), ...more })}).toArray()`;

  for (const name of Object.keys(WHOLE)) {
    await t.step(name, async () => assert.deepEqual(await agent.value(walk(name)), ROWS));
  }
  for (const [name, [, , reason]] of Object.entries(REFUSED)) {
    await t.step(`${name} is refused`, async () => {
      const { isError, text } = await agent.execute(walk(name));
      assert.ok(isError && reason.test(text), text);
    });
  }
  await t.step("the call that describe prints begins at the first page", async () => {
    const { text } = await agent.query(`describe("GET ${pathOf("a required page from 0, with hasNext")}")`);
    assert.deepEqual(await agent.value(`return ${/^Call: (.*)/m.exec(text)[1]}`), ROWS);
  });
  await t.step("an offset in the body", async () => {
    assert.deepEqual(await agent.value(walk("", { method: "POST", path: "/search", body: {} })), ROWS);
  });
  await t.step(
    "rows that share a device's id are all kept, and a row that a new one pushed along is not doubled",
    async () => {
      assert.deepEqual((await agent.value(walk("readings"))).map(({ at }) => at), [0, 0, 2, 2, 4, 4]);
      assert.deepEqual(await agent.value(walk("growing", { limit: 21 })), ROWS.slice(0, 21));
    },
  );
  await t.step("an empty list that is left out, and a list of one page, take one request each", async () => {
    const before = api.requests.length;
    assert.deepEqual([await agent.value(walk("nothing")), await agent.value(walk("short"))], [[], ROWS.slice(0, 2)]);
    assert.equal(api.requests.length, before + 2);
  });
  await t.step("a walk can begin at a later page", async () => {
    assert.deepEqual(
      await agent.value(walk("a page from 1 that nothing explains", { query: { page: 2 } })),
      ROWS.slice(10),
    );
    assert.deepEqual(
      await agent.value(walk("a count of pages, and an error beyond them", { query: { page: 2 } })),
      ROWS.slice(10),
    );
  });
  await t.step("a single page with more behind it gets a notice, and a whole list gets none", async () => {
    const read = async (name) => (await agent.execute(`api.request({ path: "${pathOf(name)}" })`)).all;
    for (const name of ["count, next and results", "no items without a limit, and the total as text", "HAL's link"]) {
      assert.match(await read(name), /more may exist/);
    }
    for (const name of ["short", "no parameters at all"]) assert.doesNotMatch(await read(name), /more may exist/);
  });
});

Deno.test("a list that changes between two pages is whole, or is said to be in doubt", async (t) => {
  const WAYS = {
    "/offset": ({ offset = 0 }) => rows.slice(offset).slice(0, SIZE),
    "/page": ({ page = 1 }) => rows.slice((page - 1) * SIZE).slice(0, SIZE),
    "/total": (query) => ({ total: rows.length, items: WAYS["/offset"](query) }),
    "/link": ({ at = 0 }) => ({
      items: WAYS["/offset"]({ offset: at }),
      next: Number(at) + SIZE < rows.length ? `?at=${Number(at) + SIZE}` : null,
    }),
  };
  const taking = (name, description) => ({ get: { parameters: [{ name, in: "query", description }] } });
  const paths = {
    "/offset": taking("offset"),
    "/page": taking("page", "1-based"),
    "/total": taking("offset"),
    "/link": { get: {} },
    "/total/{plate}": { get: {} },
  };
  let [rows, change] = [];
  await using api = startApi(documentOf(paths), ({ path, query }) => {
    const asked = Object.fromEntries(query);
    if (asked.page > 1 || asked.offset || asked.at) change = void change?.();
    return WAYS[path](asked);
  });
  await using agent = await connect({ args: api.args });
  const ALL = ROWS.map(({ id }) => id).join();
  async function walk(path, during, start = ROWS) {
    [rows, change] = [structuredClone(start), during];
    const script =
      `(await api.paginate({ path: "${path}" }).toArray()).map((row) => row.id ?? row.sha ?? row.n ?? row).join()`;
    return (await agent.execute(script)).all;
  }

  for (const path of Object.keys(WAYS)) {
    await t.step(`removals hide nothing: ${path}`, async () => {
      assert.equal(await walk(path, () => rows.splice(2, 3)), ALL);
      assert.equal(await walk(path, () => (rows.shift(), rows.push({ id: "new" }))), `${ALL},new`);
    });
  }
  await t.step("a changed value, and an arrival that the total shows, are no reason for doubt", async () => {
    assert.equal(await walk("/offset", () => rows[9].seen = true), ALL);
    assert.equal(await walk("/total", () => rows.unshift({ id: "new" })), ALL);
  });
  await t.step("an item that an arrival pushes along comes once, though it has changed or has no id", async () => {
    assert.equal(await walk("/total", () => (rows[9].seen = true, rows.unshift({ id: "new" }))), ALL);
    assert.equal(await walk("/total", () => rows.unshift({ sha: "new" }), ROWS.map(({ id }) => ({ sha: id }))), ALL);
  });
  await t.step("an item that has moved to a later page is said to have come twice", async () => {
    const move = () => rows.push(rows.shift());
    for (const field of ["id", "uuid", "key", "name", "plate"]) {
      const said = await walk("/total", move, ROWS.map((_, n) => ({ n, [field]: field === "id" ? { id: n } : n })));
      assert.match(said, new RegExp(`an item came twice \\(${field} .*0.*\\): it moved`));
    }
    assert.match(await walk("/total", move, ROWS.map((_, n) => ({ n }))), /or repeat an item/);
    assert.match(await walk("/offset", () => rows[20] = rows[0]), /an item came twice/);
  });
  await t.step("readings, which have their device's id or none, are neither dropped nor doubted", async () => {
    const numbers = ROWS.map((_, n) => n);
    const arrive = () => rows.unshift({ n: -1, deviceId: 9 });
    assert.equal(await walk("/total", arrive, numbers.map((n) => ({ n, deviceId: n % SIZE }))), numbers.join());
    assert.equal(await walk("/total", () => {}, numbers.map((n) => ({ n, deviceId: n % 12 }))), numbers.join());
    const twins = numbers.map((n) => n === SIZE ? n - 1 : n);
    assert.equal(
      (await walk("/total", () => rows[0].on = true, twins.map((n) => ({ n })))).split("\n")[0],
      twins.join(),
    );
  });
  await t.step("what reading again cannot find is said", async () => {
    const DOUBT = /changed between two of its pages, so it may be incomplete/;
    assert.match(await walk("/page", () => rows.splice(0, 12)), DOUBT);
    assert.match(await walk("/total", () => rows.unshift(rows.pop())), DOUBT);
    assert.match(await walk("/offset", () => rows.shift(), ALL.split(",")), DOUBT);
  });
});

Deno.test("a part of a list that only Content-Range tells of is not taken for the whole", async () => {
  const headers = { "content-range": "items 0-1/23" };
  await using api = startApi(documentOf({ "/rows": { get: {} } }), () => Response.json([1, 2], { headers }));
  await using agent = await connect({ args: api.args });
  assert.match((await agent.execute('api.paginate({ path: "/rows" }).toArray()')).all, /23 items, of which 2 came/);
});
