// The host's messages, as docs/protocol.md defines them.

type State = "attentive" | "present" | "distracted" | "drowsy" | "nobody" | "several" | "unknown";
type Activity =
  | "no_course"
  | "paused"
  | "no_camera"
  | "no_lecture"
  | "other_meeting"
  | "on_break"
  | "broken"
  | "watching"
  | "enrolling";
type Sharing = "class_totals" | "by_student";
type Signal = "attention" | "fatigue";
type View = [x: number, y: number, width: number, height: number, columns: number, rows: number];
type Part = [left: number, top: number, columns: number, rows: number];
type Fault = { type: "error"; code: string; message: string };
type Look = {
  type: "look";
  id: number;
  page: number;
  frames: number;
  frame_ms: number;
  face: View | null;
  scene: View | null;
  portrait: boolean;
  parts: Record<number, Part>;
};
type Guidance = {
  type: "guidance";
  step: "look" | "blink" | "turn" | "look_again" | "saving" | "done";
  hint: string | null;
};
type Invitation = {
  type: "invitation";
  link: string;
  site: string;
  name: string;
  sharing: Sharing;
  meeting: string;
  asked: (Signal | "identity")[];
  student: string | null;
};
type Sitting = [id: string, course: string | null, started: number, seconds: number];
type Letter = { id: number; made_at: number; url: string; body: string; signature: string; outcome: string | null };

interface Course {
  id: string;
  name: string;
  site: string;
  meeting: string;
  sharing: Sharing;
  attention: boolean;
  fatigue: boolean;
  asked: (Signal | "identity")[];
  page: string | null;
  problem: Fault | null;
  enrolled: { at: number; expires: number; problem: Fault | null } | null;
}

interface Status {
  type: "status";
  version: number;
  activity: Activity;
  course: string | null;
  state: State | null;
  score: number | null;
  fatigue_alert: boolean;
  identity: "verified" | "not_verified" | "unknown" | null;
  courses: Course[];
  waiting: number;
  second_screens: number;
  nudges: boolean;
  break_minutes: number;
  problem: Fault | null;
}

interface Sight {
  type: "sight";
  scene: string;
  scene_columns: number;
  face: string | null;
  outlines: [number, number][][];
  light: "dim" | "backlit" | null;
}

interface Timeline {
  type: "timeline";
  sitting: string;
  moments: [sequence: number, state: State, score: number | null, lost: boolean][];
  missed: [start: number, end: number, reasons: string[]][];
}

type HostMessage =
  | Look
  | Status
  | Invitation
  | Guidance
  | { type: "consents"; given: [course: string, at: number, words: string][] }
  | Sight
  | Timeline
  | Fault
  | { type: "nudge"; advice: "distracted" | "drowsy" | "break" | "teacher" }
  | { type: "history"; sittings: Sitting[] }
  | { type: "sent"; letters: Letter[] };

/** Made by the background script when there is no host to speak for itself. */
type Unavailable = { type: "unavailable"; cause: "missing" | "stopped" | "mismatched"; reason: string };

interface Uint8Array {
  toBase64(): string;
}

interface Uint8ArrayConstructor {
  fromBase64(text: string): Uint8Array;
}

/** A view's pixels, in base64: grey, or BGR. Defined by content/views.js. */
declare var views: {
  partOf(view: View, part: Part): View;
  inGrey(frame: VideoFrame, view: View): Promise<string>;
  inColour(frame: VideoFrame, view: View): string;
};
