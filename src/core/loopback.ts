/** Whether an address, or a host name as it is given to a listener, can only be this machine. */
export function isLoopback(address: URL | string): boolean {
  return /^(localhost|127(\.\d+){3}|::1|\[::1\])$/i.test(typeof address === "string" ? address : address.hostname);
}

/** Whether a secret can be sent there without crossing a network in the clear. */
export const isConfidential = (url: URL): boolean => url.protocol === "https:" || isLoopback(url);
