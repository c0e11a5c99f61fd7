import type { Plan, Step } from "../../../plans/mod.ts";
import type { Tone } from "../layout.ts";

export const STATUSES: Record<Plan["status"], [label: string, tone: Tone, meaning: string]> = {
  pending: ["Waiting", "warn", "Nothing of this plan has been sent."],
  approved: ["Approved", "info", "It is about to be sent."],
  applying: ["Applying", "info", "It goes on if you close this page."],
  confirming: ["Sent", "info", "Some devices have not reported yet."],
  interrupted: ["Interrupted", "warn", "It goes on by itself, and sends nothing twice."],
  paused: ["Paused", "bad", "It sends nothing more until someone decides."],
  stopped: ["Stopped", "bad", "It sends nothing more until someone decides."],
  applied: ["Applied", "good", "It has nothing more to send."],
  rejected: ["Rejected", "", "Nothing of this plan was sent."],
  expired: ["Expired", "", "Nothing of this plan was sent. Ask your agent for a new one."],
  ended: ["Ended", "bad", "It will send nothing more."],
};

export const STEP_TONES: Partial<Record<Step["status"], Tone>> = {
  done: "good",
  unchanged: "good",
  sent: "info",
  sending: "info",
  skipped: "warn",
  failed: "bad",
  conflict: "bad",
  unknown: "bad",
};
