// The host's messages, as docs/protocol.md defines them.

type State = "attentive" | "present" | "distracted" | "drowsy" | "nobody" | "several" | "unknown";
type Activity =
  "no_course" | "paused" | "no_camera" | "no_lecture" | "other_meeting" | "on_break" | "broken" | "watching";
type Sharing = "class_totals" | "by_student";
type Signal = "attention" | "fatigue";
type View = [x: number, y: number, width: number, height: number, columns: number, rows: number];
type Fault = { type: "error"; code: string; message: string };
type Look = { type: "look"; id: number; page: number; frames: number; face: View | null; scene: View | null };
type Invitation = {
  type: "invitation";
  link: string;
  site: string;
  name: string;
  sharing: Sharing;
  meeting: string;
  asked: Signal[];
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
  asked: Signal[];
  page: string | null;
  problem: Fault | null;
}

interface Status {
  type: "status";
  version: number;
  activity: Activity;
  course: string | null;
  state: State | null;
  score: number | null;
  fatigue_alert: boolean;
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

/** The grey pixels of a view, in base64. Defined by content/views.js. */
declare var cutView: (frame: VideoFrame, view: View) => Promise<string>;
