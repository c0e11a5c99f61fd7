import { ADMIN_JOBS } from "./vocabulary_admin_jobs.ts";
import { FLEET_JOBS } from "./vocabulary_fleet_jobs.ts";
import { TWIN_JOBS } from "./vocabulary_twin_jobs.ts";

/**
 * What people do with each operation, as short phrases. Search favours a phrase that a question says in full, and an
 * operation that serves many jobs.
 */
export const JOBS: Record<string, string> = { ...FLEET_JOBS, ...ADMIN_JOBS, ...TWIN_JOBS };
