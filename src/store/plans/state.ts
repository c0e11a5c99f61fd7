/** The statuses of a plan, and how long each lasts. */
import type { Owner } from "../../core/mod.ts";

/** `docs/writes.md` has the diagram. */
export type PlanStatus =
  | "pending"
  /** A person has said yes, and no executor has begun on that yet. */
  | "approved"
  | "applying"
  /** All is sent, and some devices have yet to report. */
  | "confirming"
  /** Held up by something that passes. It goes on without a person. */
  | "interrupted"
  /** At a failure, a conflict or an unknown outcome. */
  | "paused"
  | "stopped"
  | "applied"
  | "rejected"
  | "expired"
  /** Given up after it had begun. */
  | "ended";

/** An executor has something to send or to watch. */
export const RUNNING: readonly PlanStatus[] = ["approved", "applying", "confirming", "interrupted"];
/** Only a person can make it go on. */
export const HELD_UP: readonly PlanStatus[] = ["paused", "stopped"];
export const OPEN: readonly PlanStatus[] = ["pending", ...RUNNING, ...HELD_UP];

export const DAY_MS = 86_400_000;
/** How long a plan lasts in each status. An approval of one that has begun lasts as an interruption does. */
export const LIFE_MS: Partial<Record<PlanStatus, number>> = {
  pending: 3_600_000,
  approved: 15 * 60_000,
  applying: DAY_MS,
  confirming: DAY_MS,
  interrupted: DAY_MS,
  paused: 7 * DAY_MS,
  stopped: 7 * DAY_MS,
};

export interface PlanState {
  id: string;
  owner: Owner;
  status: PlanStatus;
  createdAt: number;
  startedAt?: number;
  /** When it lapses in its present status. */
  expiresAt: number;
  /** How many decisions have been made about it. */
  revision: number;
  /** The steps that the last decision sends again or leaves out, until an executor has taken note. */
  directive?: { retry?: number[]; skip?: number[]; /** No other item is sent. This lasts. */ only?: number[] };
  approver?: string;
  /** Why it is not going on, or what it waits for. */
  ending?: string;
  /** The executor that has it at this moment. */
  holder?: string;
  /** Whether a server can go on with it by itself. */
  hasCredential: boolean;
}

export type PlanChange = Pick<PlanState, "status" | "directive" | "approver" | "ending">;
