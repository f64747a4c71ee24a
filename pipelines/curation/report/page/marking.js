// Marks go by key, so they outlast a reload and a report that is written again.
const STORE = `seasift marks ${data.survey}`;
let marks = new Map();
let remembering = true;

function withStore(use) {
  try {
    if (remembering) use(localStorage);
  } catch {
    remembering = false;
    one("#memory").textContent = "This browser will not remember marks. Save before you leave.";
  }
}

const recall = () => withStore((store) => (marks = new Map(JSON.parse(store.getItem(STORE)))));

function setMark(key, mark) {
  recall(); // another tab may have added some
  if (mark) marks.set(key, mark);
  else marks.delete(key);
  withStore((store) => store.setItem(STORE, JSON.stringify([...marks])));
}

function saveMarks() {
  // A spreadsheet would compute a name such as =1+1.jpg. With ./ it is the same path, and text.
  const cell = (key) => `"${key.replace(/^(?=[\s=+\-@])/, "./").replaceAll('"', '""')}"`;
  const lines = ["key,mark", ...[...marks].map(([key, mark]) => `${cell(key)},${mark}`), ""];
  const file = new Blob(["\ufeff", lines.join("\r\n")], { type: "text/csv" });
  const link = { href: URL.createObjectURL(file), download: "marks.csv" };
  Object.assign(document.createElement("a"), link).click();
}

function setUpMarking(dialog) {
  const frames = data.offered;
  let place = 0;

  function show() {
    const frame = frames[place];
    const made = frames.map(({ key }) => marks.get(key)).filter(Boolean);
    const kept = made.filter((mark) => mark === "keep").length;
    const tally = `${made.length} of ${frames.length} marked: ${kept} keep, ${made.length - kept} reject`;
    for (const element of all(".tally")) element.textContent = tally;
    for (const button of all(".save")) button.disabled = !marks.size;
    Object.assign(one("progress"), { max: frames.length, value: made.length });
    one("#marking-place").textContent = frame ? `Frame ${place + 1}` : "Done";
    one("#marking-done").hidden = Boolean(frame);
    one("img", dialog).hidden = one("#marking-question").hidden = !frame;
    if (frame) one("img", dialog).src = data.pictures[frame.picture];
    one("[data-key=k]").ariaPressed = marks.get(frame?.key) === "keep";
    one("[data-key=r]").ariaPressed = marks.get(frame?.key) === "reject";
  }

  const move = (by) => (place = Math.max(0, Math.min(frames.length, place + by)));
  const mark = (as) => {
    if (frames[place]) setMark(frames[place].key, as);
    if (as) move(1);
  };
  const actions = new Map([
    ["k", () => mark("keep")],
    ["r", () => mark("reject")],
    ["u", () => mark(null)],
    ["arrowleft", () => move(-1)],
    ["arrowright", () => move(1)],
    ["escape", () => dialog.close()],
  ]);
  const act = (key) => {
    actions.get(key)();
    show();
  };

  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!dialog.open || !actions.has(key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // A key held down would mark frames that nobody has seen.
    if (!event.repeat || key.startsWith("arrow")) act(key);
  });
  for (const button of all("[data-key]")) button.onclick = () => act(button.dataset.key);
  for (const button of all(".save")) button.onclick = saveMarks;
  one("#start-marking").onclick = () => {
    recall();
    place = Math.max(0, frames.findIndex(({ key }) => !marks.has(key)));
    show();
    dialog.showModal();
  };
  recall();
  show();
}

all("#marking").forEach(setUpMarking);
