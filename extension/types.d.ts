// The host's messages, as docs/protocol.md defines them.

type State = "attentive" | "distracted" | "drowsy" | "nobody" | "several" | "unknown";
type Activity = "no_course" | "paused" | "no_camera" | "no_lecture" | "other_meeting" | "broken" | "watching";
type Sharing = "class_totals" | "by_student";
type View = [x: number, y: number, width: number, height: number, columns: number, rows: number];

interface Look {
  type: "look";
  id: number;
  page: number;
  views: View[];
}

interface Course {
  id: string;
  name: string;
  sharing: Sharing;
  problem: string | null;
}

interface Status {
  type: "status";
  version: number;
  activity: Activity;
  state: State | null;
  score: number | null;
  fatigue_alert: boolean;
  courses: Course[];
  waiting: number;
  second_screens: number;
  problem: string | null;
}

interface Invitation {
  type: "invitation";
  link: string;
  site: string;
  name: string;
  sharing: Sharing;
  meeting: string;
}

type HostMessage = Look | Status | Invitation | { type: "error"; code: string; message: string };

/** Made by the background script when there is no host to speak for itself. */
interface Unavailable {
  type: "unavailable";
  reason: string;
}

interface Uint8Array {
  toBase64(): string;
}
