export interface Target {
  /** In file names and after `--target`. */
  name: string;
  /** As `deno compile` and `Deno.build.target` have it. */
  triple: string;
  /** As npm has them. */
  os: string;
  arch: string;
  /** The end of the name of the keyring's native package. */
  keyring: string;
}

export const TARGETS: Target[] = [
  { name: "linux-x64", triple: "x86_64-unknown-linux-gnu", os: "linux", arch: "x64", keyring: "linux-x64-gnu" },
  { name: "linux-arm64", triple: "aarch64-unknown-linux-gnu", os: "linux", arch: "arm64", keyring: "linux-arm64-gnu" },
  { name: "macos-arm64", triple: "aarch64-apple-darwin", os: "darwin", arch: "arm64", keyring: "darwin-arm64" },
  { name: "macos-x64", triple: "x86_64-apple-darwin", os: "darwin", arch: "x64", keyring: "darwin-x64" },
  { name: "windows-x64", triple: "x86_64-pc-windows-msvc", os: "win32", arch: "x64", keyring: "win32-x64-msvc" },
  { name: "windows-arm64", triple: "aarch64-pc-windows-msvc", os: "win32", arch: "arm64", keyring: "win32-arm64-msvc" },
];

/** The name under which `bundle/keyring.ts` looks for the native part. */
export const keyringFile = ({ triple }: Target): string => `keyring.${triple}.node`;
