import { hash, randomBytes } from "node:crypto";

/** 256 random bits, behind a prefix by which people and scanners can tell what it is. */
export const newSecret = (kind: string): string => `mc8yp_${kind}_${randomBytes(32).toString("base64url")}`;

/** What is stored in a secret's place, and also PKCE's S256. Secrets are random, so no salt is needed. */
export const digestOf = (secret: string): string => hash("sha256", secret, "base64url");
