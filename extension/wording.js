// What the student is told, on the badge and in the popup.

/** @typedef {{badge: string, colour: string, title: string, detail: string}} Description */

const [GREEN, AMBER, VIOLET, GREY, RED] = ["#17703f", "#9a5b00", "#6b3fb5", "#5b6470", "#b3261e"];

/** @type {Record<State | Activity, [badge: string, colour: string, title: string, detail: string]>} */
const WORDING = {
  attentive: ["on", GREEN, "Attentive", "You are facing the screen."],
  distracted: ["away", AMBER, "Looking away", "Your head has been turned from the screen, or far from it."],
  drowsy: ["zz", VIOLET, "Drowsy", "Your eyes have been shut, or you have been yawning."],
  nobody: ["0", GREY, "Nobody in view", "No face is in the picture."],
  several: ["2+", GREY, "Several people", "More than one face is in the picture."],
  unknown: ["?", GREY, "Cannot see", "The picture is dark, covered or frozen. This counts for nothing."],
  watching: ["…", GREY, "Starting", "Waiting for the first picture."],
  paused: ["II", GREY, "Paused", "Nothing is looked at until you resume."],
  broken: ["!", RED, "Not working", "Run “heedful doctor” in a terminal."],
  no_course: ["", GREY, "No course yet", "Paste the join link from your teacher."],
  no_camera: ["", GREY, "Not watching", "Your camera is not on in a meeting."],
  no_lecture: ["", GREY, "Not watching", "No lecture of yours is live in this meeting."],
  other_meeting: ["", GREY, "Not watching", "A lecture is live, but this call is not its meeting."],
};

/** @type {Record<Sharing, {name: string, meaning: string}>} */
export const SHARING = {
  class_totals: {
    name: "Class totals",
    meaning: "Your teacher sees who took part and the class’s curve, never your own score or state.",
  },
  by_student: {
    name: "By student",
    meaning: "Your teacher sees your own score and state, beside your name.",
  },
};

/**
 * @param {Status | Unavailable} status
 * @returns {Description}
 */
export function describe(status) {
  if (status.type === "unavailable") {
    const detail = `Run “heedful install” in a terminal, then “heedful doctor”. (${status.reason})`;
    return { badge: "!", colour: RED, title: "Heedful’s program is not running", detail };
  }
  const [badge, colour, title, detail] = WORDING[status.state ?? status.activity];
  return { badge, colour, title, detail: status.problem ?? detail };
}
