// The host's messages, as docs/protocol.md defines them.

type State = "attentive" | "present" | "distracted" | "drowsy" | "nobody" | "several" | "unknown";
type Activity =
  | "no_course"
  | "paused"
  | "no_camera"
  | "connecting"
  | "not_counted"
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
type Fault = { type: "error"; code: string; message: string; ref: string | null };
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
  ref: string | null;
  link: string;
  site: string;
  name: string;
  sharing: Sharing;
  meeting: string;
  asked: (Signal | "identity")[];
  student: string | null;
};
type Sitting = [id: string, course: string | null, started: number, seconds: number];
type SentRequest = {
  id: number;
  made_at: number;
  url: string;
  body: string;
  signature: string;
  outcome: string | null;
};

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
  offline_until: number | null;
  courses: Course[];
  former_courses: { name: string; page: string }[];
  waiting: number;
  records: string;
  second_screens: number;
  nudges: boolean;
  break_minutes: number;
  problem: Fault | null;
  /** Added by the background script. */
  obstacle?: Obstacle;
}

type Obstacle = { kind: "not_allowed" | "reload"; site: string };

interface SelfView {
  type: "sight";
  scene: string;
  scene_columns: number;
  face: string | null;
  outlines: [number, number][][];
  gaze: [number, number][][];
  light: "dim" | "backlit" | null;
}

interface Timeline {
  type: "timeline";
  ref: string | null;
  sitting: string;
  moments: [sequence: number, state: State | "on_break", score: number | null, lost: boolean][];
  missed: [start: number, end: number, reasons: string[]][];
}

/** To a request from one of the pages, with its `ref`. */
type Answer = { ref: string | null } & (
  | Invitation
  | Timeline
  | { type: "done" | "echo" }
  | { type: "consents"; given: [course: string, at: number, words: string][] }
  | { type: "history"; sittings: Sitting[] }
  | { type: "sent"; letters: SentRequest[] }
);

type HostMessage =
  | Answer
  | Fault
  | Look
  | Status
  | Guidance
  | SelfView
  | { type: "nudge"; advice: "distracted" | "drowsy" | "break" | "teacher" };

/** Made by the background script when there is no host to speak for itself. */
type Unavailable = { type: "unavailable"; cause: "missing" | "stopped" | "mismatched" };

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
