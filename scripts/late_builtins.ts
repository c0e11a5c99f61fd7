/** Each of the runtime's larger modules takes 10 to 30 ms to load, and opening a connection calls none of them. */

/** The functions that may load their module when they are first called. Anything else is imported as written. */
const FUNCTIONS: Record<string, string[]> = {
  "node:module": ["createRequire"],
  "node:util": ["stripVTControlCharacters", "isDeepStrictEqual"],
  "node:crypto": ["hash"],
  "node:fs": ["existsSync"],
  "node:fs/promises": ["mkdir", "readdir", "readFile", "rename", "rm", "stat", "writeFile"],
};

const loaded = (module: string): string => `globalThis.process.getBuiltinModule("${module}")`;

function lateFunction(module: string, name: string): string {
  // The bundler calls this at once, for CommonJS packages that require the runtime's modules.
  return name === "createRequire"
    ? "()=>globalThis.process.getBuiltinModule"
    : `(...a)=>${loaded(module)}.${name}(...a)`;
}

/** A chunk of the bundle, with such imports put off until they are used. */
export function withLateBuiltins(code: string): string {
  return code
    .replace(/import ([\w$]+) from ?"(node:(?:fs|child_process))";/g, (_statement, local, module) => {
      return `var ${local}=new Proxy({},{get:(_,key)=>${loaded(module)}[key]});`;
    })
    .replace(/import ?\{([^}]*)\} ?from ?"(node:[\w/]+)";/g, (statement, list: string, module) => {
      const imports = list.split(",").map((each) => each.trim().split(" as "));
      if (!imports.every(([name]) => FUNCTIONS[module]?.includes(name!))) return statement;
      return imports.map(([name, local = name]) => `var ${local}=${lateFunction(module, name!)};`).join("");
    });
}
