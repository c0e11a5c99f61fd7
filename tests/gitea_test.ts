import assert from "node:assert/strict";
import { approve, connect } from "./support/agent.ts";
import { startGitea } from "./support/gitea.ts";
import { program, testWith } from "./support/needs.ts";
import { basic, cli, startServer } from "./support/program.ts";

const REPO = "/repos/ada/plant";
const write = (method, path, body) => `await api.request({ method: "${method}", path: \`${path}\`, body: ${body} })`;

testWith(program("gitea"), "a real Gitea, with its document as it serves it", async (t) => {
  await using gitea = await startGitea();
  const { url, call, accounts: { ada, bob } } = gitea;
  const args = ["--platform", "openapi", "--url", url, "--openapi", `${url}/swagger.v1.json`];
  const env = { MC8YP_TOKEN: ada.token };
  await call("POST", "/user/repos", { name: "plant", private: true });
  const names = Array.from({ length: 65 }, (_, index) => `line-${String(index).padStart(2, "0")}`);
  for (const name of names) await call("POST", `${REPO}/labels`, { name, color: "#00aabb" });
  let answer = approve;
  await using agent = await connect({ args, env, elicit: (question) => answer(question) });
  const list = (path) => agent.value(`return api.paginate({ path: "${path}" }).toArray()`);
  const undo = ({ run }) => agent.execute(`api.undo("${run}")`);

  await t.step("lists are read whole: of several pages, of one, of none and inside an object", async () => {
    assert.match((await agent.call("query", { search: "list a repository's labels" })).text, /GET \/repos\/.*\/labels/);
    assert.deepEqual((await list(`${REPO}/labels`)).map(({ name }) => name), names);
    assert.deepEqual((await list("/admin/users")).map(({ login }) => login), ["ada", "bob"]);
    assert.deepEqual(await list(`${REPO}/issues`), []);
    assert.deepEqual((await list("/repos/search")).map(({ name }) => name), ["plant"]);
    assert.match((await agent.execute(`api.request({ path: "${REPO}/labels" })`)).all, /more may exist/);
  });

  await t.step(
    "a plan builds on numbers that only its earlier steps will give, and sends nothing unapproved",
    async () => {
      const script = `const label = ${write("POST", `${REPO}/labels`, '{ name: "leak", color: "#ff0000" }')};
      const issue = ${write("POST", `${REPO}/issues`, '{ title: "Pump 7 leaks" }')};
      ${write("POST", `${REPO}/issues/\${issue.number}/labels`, "{ labels: [label.id] }")};
      ${
        write("POST", `${REPO}/issues/\${issue.number}/comments`, "{ body: `#${issue.number} by ${issue.user.login}` }")
      };
      return { number: issue.number, by: issue.user.login };`;
      assert.match((await agent.execute(script, { dryRun: true })).all, /NOT DONE/);
      assert.deepEqual(await call("GET", `${REPO}/issues`), []);
      const { isError, all } = await agent.execute(script);
      assert.ok(!isError, all);
      assert.match(all, /The script's value.*\nnumber: 1\nby: ada/);
      assert.deepEqual((await call("GET", `${REPO}/issues/1`)).labels.map(({ name }) => name), ["leak"]);
      assert.deepEqual((await call("GET", `${REPO}/issues/1/comments`)).map(({ body }) => body), ["#1 by ada"]);
    },
  );

  await t.step("an update is shown with its old values, and is undone", async () => {
    let shown;
    answer = ({ message }) => (shown ??= message, approve());
    const before = await call("GET", `${REPO}/labels/1`);
    const changed = await agent.execute(write("PATCH", `${REPO}/labels/1`, '{ name: "first", color: "#112233" }'));
    assert.match(shown, /line-00.*first/);
    assert.equal((await call("GET", `${REPO}/labels/1`)).color, "112233");
    const { all } = await undo(changed);
    assert.deepEqual(await call("GET", `${REPO}/labels/1`), before, all);
  });

  await t.step("someone else's change is overwritten neither by a plan nor by its undo", async () => {
    const rename = (title) => call("PATCH", `${REPO}/issues/1`, { title });
    const title = async () => (await call("GET", `${REPO}/issues/1`)).title;
    answer = () => rename("Theirs").then(approve);
    const conflict = await agent.execute(write("PATCH", `${REPO}/issues/1`, '{ title: "Ours" }'));
    assert.match(conflict.all, /conflict[^]*Theirs/);
    assert.equal(await title(), "Theirs");

    answer = approve;
    const beside = await agent.execute(write("PATCH", `${REPO}/issues/1`, '{ title: "Theirs", body: "Ours" }'));
    await rename("Theirs still");
    await undo(beside);
    assert.deepEqual([await title(), (await call("GET", `${REPO}/issues/1`)).body], ["Theirs still", ""]);
    const changed = await agent.execute(write("PATCH", `${REPO}/issues/1`, '{ title: "Ours after all" }'));
    await rename("Theirs again");
    assert.match((await undo(changed)).all, /title changed since/);
    assert.equal(await title(), "Theirs again");
  });

  await t.step("a step that had nothing to change still gives its values to the next", async () => {
    const { all } = await agent.execute(`const issue = ${write("PATCH", `${REPO}/issues/1`, '{ state: "open" }')};
      ${write("POST", `${REPO}/issues/\${issue.number}/comments`, '{ body: "Still open" }')}`);
    assert.match(all, /1 unchanged/);
    assert.equal((await call("GET", `${REPO}/issues/1/comments`)).at(-1).body, "Still open");
  });

  await t.step("a rename and a file's change are undone", async () => {
    await undo(await agent.execute(write("PATCH", REPO, '{ name: "works" }')));
    assert.equal((await call("GET", REPO)).name, "plant");
    const file = `${REPO}/contents/docs/a.txt`;
    const { content: { sha } } = await call("POST", file, { content: btoa("old") });
    await call("POST", `${REPO}/branches`, { new_branch_name: "new/a" });
    await undo(await agent.execute(write("PATCH", `${REPO}/branches/new/a`, '{ name: "new/b" }')));
    for (const [ref, more] of [["main", 'message: "Mend"'], ["new/a", 'branch: "new/a"']]) {
      const content = async () => atob((await call("GET", `${file}?ref=${ref}`)).content);
      const changed = await agent.execute(write("PUT", file, `{ content: btoa("new"), sha: "${sha}", ${more} }`));
      assert.equal(await content(), "new", changed.all);
      const { all } = await undo(changed);
      assert.equal(await content(), "old", all);
    }
  });

  await t.step("assignees and a due date are undone, and a first milestone is said to stay", async () => {
    const issue = `${REPO}/issues/1`;
    await call("PUT", `${REPO}/collaborators/bob`, { permission: "write" });
    const { id } = await call("POST", `${REPO}/milestones`, { title: "Spring" });
    async function state() {
      const { assignees, due_date, milestone } = await call("GET", issue);
      return [assignees?.map(({ login }) => login).sort().join(), due_date?.slice(0, 4), milestone?.id];
    }
    const first = await agent.execute(
      `${write("PATCH", issue, '{ assignees: ["ada"], due_date: "2040-05-01T10:00:00Z" }')};
      ${write("PATCH", issue, '{ assignees: ["bob", "ada"] }')}`,
    );
    assert.deepEqual(await state(), ["ada,bob", "2040", undefined], first.all);
    // Now, since Gitea stores assignees in another order at each write, and that would count as a later change.
    const { all } = await undo(first);
    assert.deepEqual(await state(), [undefined, undefined, undefined], all);

    await call("PATCH", issue, { assignees: ["bob", "ada"], due_date: "2040-05-01T10:00:00Z" });
    let shown;
    answer = ({ message }) => (shown ??= message, approve());
    const second = await agent.execute(`await api.request({ path: "${issue}" });
      ${write("PATCH", issue, `{ assignees: [], unset_due_date: true, milestone: ${id} }`)}`);
    assert.match(shown, /IRREVERSIBLE[^]*old value of milestone cannot/);
    assert.deepEqual(await state(), [undefined, undefined, id], second.all);
    assert.match((await undo(second)).all, /value of milestone stays/);
    assert.deepEqual(await state(), ["ada,bob", "2040", id]);
    await call("PATCH", issue, { assignees: [], unset_due_date: true });
    await call("DELETE", `${REPO}/collaborators/bob`);
  });

  await t.step(
    "what the API ignores or empties is said, and an undo leaves out nothing that the update sent",
    async () => {
      const { id } = await call("POST", `${REPO}/releases`, { tag_name: "v1", name: "One", body: "Notes" });
      const ignored = await agent.execute(write("PATCH", `${REPO}/releases/${id}`, '{ body: "" }'));
      assert.match(ignored.all, /1 sent[^]*still shows the old value of body/);

      const config = { url, content_type: "json" };
      await call("POST", `${REPO}/hooks`, { type: "gitea", config, authorization_header: "a", branch_filter: "main" });
      const emptied = await agent.execute(write("PATCH", `${REPO}/hooks/1`, '{ events: ["create"] }'));
      assert.match(emptied.all, /also emptied branch_filter, authorization_header/);
      assert.match((await undo(emptied)).all, /value of authorization_header stays/);
      assert.equal((await call("GET", `${REPO}/hooks/1`)).branch_filter, "main");

      await call("PATCH", `${REPO}/hooks/1`, { events: ["create"], branch_filter: "main" });
      const reset = await agent.execute(write("PATCH", `${REPO}/hooks/1`, '{ branch_filter: "dev" }'));
      assert.match(reset.all, /also changed events/);
      await undo(reset);
      assert.deepEqual((await call("GET", `${REPO}/hooks/1`)).events, ["create"]);

      const page = `${REPO}/wiki/page/Home`;
      await call("POST", `${REPO}/wiki/new`, { title: "Home", content_base64: btoa("old") });
      await undo(await agent.execute(write("PATCH", page, '{ title: "Home", content_base64: btoa("new") }')));
      assert.equal(atob((await call("GET", page)).content_base64), "old");
    },
  );

  await t.step("what is shown in another form than it is set in is undone", async () => {
    const [issue, variable] = [`${REPO}/issues/1`, `${REPO}/actions/variables/MODE`];
    await call("POST", variable, { value: "old" });
    async function state() {
      const { labels, assignee } = await call("GET", issue);
      return [labels.map(({ name }) => name).join(), assignee?.login, (await call("GET", variable)).data];
    }
    const changed = await agent.execute(`${write("PUT", `${issue}/labels`, '{ labels: ["line-02"] }')};
      ${write("PATCH", issue, '{ assignee: "ada" }')};
      ${write("PUT", variable, '{ value: "new" }')}`);
    assert.deepEqual(await state(), ["line-02", "ada", "new"], changed.all);
    const { all } = await undo(changed);
    assert.deepEqual(await state(), ["leak", undefined, "old"], all);
  });

  await t.step("an issue that the script has listed is not taken for the one whose number is its id", async () => {
    await call("POST", "/user/repos", { name: "yard" });
    const issues = "/repos/ada/yard/issues";
    const { id } = await call("POST", issues, { title: "Wanted" });
    assert.equal((await call("POST", issues, { title: "Other" })).number, id);
    const { all } = await agent.execute(`await api.request({ path: "${issues}" });
      ${write("PATCH", `${issues}/${id}`, '{ title: "Wanted" }')}`);
    assert.equal((await call("GET", `${issues}/${id}`)).title, "Wanted", all);
  });

  await t.step("a flag that a held write cannot know is not taken for false", async () => {
    const { isError, all } = await agent.execute(`const issue = ${write("POST", `${REPO}/issues`, '{ title: "A" }')};
      ${write("PATCH", `${REPO}/issues/1`, '{ title: issue.is_locked ? "Locked" : "Open" }')}`);
    assert.ok(isError && /is_locked.*not known/.test(all), all);
    assert.equal((await call("GET", `${REPO}/issues`)).length, 1);
  });

  await t.step("the runners' token is not given, and a script cannot act as someone else", async () => {
    const read = async (request) => (await agent.execute(`api.request(${JSON.stringify(request)})`)).all;
    assert.match(await read({ path: "/admin/runners/registration-token" }), /^Request blocked[^]*--allow-secrets/);
    assert.match(await read({ path: "/user", query: { sudo: "bob" } }), /Nothing was sent/);
    assert.match(await read({ path: "/user", headers: { sudo: "bob" } }), /Nothing was sent/);
  });

  await t.step("doctor names the account, and fails a wrong token", async () => {
    const [good, wrong] = [
      await cli(["doctor", ...args], { env }),
      await cli(["doctor", ...args], { env: { MC8YP_TOKEN: "0".repeat(40) } }),
    ];
    assert.deepEqual([good.code, wrong.code], [0, 3], good.stdout + wrong.stdout);
    assert.match(good.stdout, /accepts ada \(1\)/);
  });

  await t.step("under serve each caller has their own rights, and is one person by token or by password", async () => {
    await using server = await startServer({ args, env });
    const as = (authorization) => connect({ url: `${server.url}/mcp`, headers: { authorization } });
    await using byToken = await as(`Bearer ${ada.token}`);
    await using byPassword = await as(basic(ada));
    await using other = await as(`token ${bob.token}`);
    await using stranger = await as("Bearer wrong");
    await assert.rejects(stranger.execute("1"), { code: 401 });
    assert.match((await other.execute(`api.request({ path: "${REPO}" })`)).text, /failed with 404/);
    const { plan } = await byToken.execute(write("DELETE", `${REPO}/labels/2`));
    assert.match((await byPassword.execute(`result("${plan}")`)).all, /labels\/2/);
    assert.ok((await other.execute(`result("${plan}")`)).isError);
    assert.equal((await call("GET", `${REPO}/labels/2`)).name, "line-01");
  });
});
