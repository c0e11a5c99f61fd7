import assert from "node:assert/strict";
import { shellLine } from "./command.ts";

Deno.test("a printed command reaches a POSIX shell's program word for word", () => {
  const words = ["a b", "Ann's", "back\\slash", "$HOME", "", "http://[::1]:3000/mcp?a&b", "~", "*"];
  const line = shellLine(["sh", "-c", 'printf "%s\\n" "$DIR" "$@"', "sh", ...words], { DIR: "/o'ne two" }, "posix");
  const { stdout } = new Deno.Command("sh", { args: ["-c", line] }).outputSync();
  assert.deepEqual(new TextDecoder().decode(stdout).split("\n"), ["/o'ne two", ...words, ""]);
});

Deno.test("a command for PowerShell expands nothing, and calls a quoted program", () => {
  assert.equal(
    shellLine(["C:\\Ann’s $tools\\deno.exe", "C:\\main.ts", "@all"], { DIR: "C:\\o'ne" }, "powershell"),
    "$env:DIR='C:\\o''ne'; & 'C:\\Ann’’s $tools\\deno.exe' C:\\main.ts '@all'",
  );
});
