/** Workbooks that openpyxl writes and reads, so that ours are checked against a program that we did not write. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";

const PYTHON = "/usr/bin/python3";

export const openpyxl = {
  missing: spawnSync(PYTHON, ["-c", "import openpyxl"]).status === 0 ? undefined : "python3-openpyxl is not installed",
};

/** Runs Python in a folder, and gives what it prints. */
export function python(cwd, code) {
  const prelude = "import csv, datetime, json, openpyxl\n";
  const { status, stdout, stderr } = spawnSync(PYTHON, ["-c", prelude + code], { cwd, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stdout;
}
