// The list of photographs, the tabs and the downloads.

import { $, BLANK, download, post, save, showProblem } from "./client.js";
import { showKnown, watchKnown } from "./known.js";
import { closeViews, comparedPair, showComparison, showPerspective } from "./perspective.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const photos = [];
let current;
let view = "measure";

function add(files) {
  const added = [...files].map((file) => ({ file, typed: {}, known: {}, busy: true, turn: 0 }));
  for (const photo of added) {
    photo.entry = document.createElement("li");
    photo.entry.innerHTML = `<button><img alt="" src="${BLANK}"><span></span><small></small></button>`;
    photo.entry.querySelector("span").textContent = photo.file.name;
    photo.entry.firstChild.title = photo.file.name;
    photo.entry.firstChild.addEventListener("click", () => select(photo));
    $("photos").append(photo.entry);
    photos.push(photo);
    measure(photo);
  }
  if (added.length && (view === "measure" || !current)) select(added[0]);
}

async function measure(photo) {
  const turn = ++photo.turn;
  photo.busy = true;
  photo.entry.querySelector("small").textContent = "Measuring…";
  if (photo === current) $("result").ariaBusy = true;
  const answer = await post("/page/result", [photo])
    .then((response) => response.json())
    .catch((error) => ({ error: error.message }));
  if (turn !== photo.turn) return;
  Object.assign(photo, { answer, busy: false, face: answer.record?.faces[0] });
  if (!answer.error) {
    Object.assign(photo, { picture: answer.picture, size: answer.record.size_px });
    if (!photo.known.face && !photo.known.face_box_px) photo.faceCount = answer.record.faces.length;
    photo.entry.querySelector("img").src = answer.picture;
  }
  photo.entry.querySelector("small").textContent = answer.error ? "Not measured" : answer.summary;
  if (photo === current || view !== "measure") draw();
}

function select(photo) {
  current = photo;
  for (const one of photos) one.entry.firstChild.ariaCurrent = one === photo;
  $("welcome").hidden = Boolean(photo);
  $("desk").hidden = $("downloads").hidden = !photo;
  if (photo) showKnown(photo, true);
  draw();
}

function draw() {
  closeViews();
  if (!current) return;
  const { answer, picture, busy } = current;
  showProblem(answer?.error && `${current.file.name}: ${explain(answer.error)}`);
  for (const tab of tabs) {
    const panel = $(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== view;
    tab.ariaSelected = !panel.hidden;
  }
  $("stage").hidden = !picture;
  $("picture").src = picture ?? BLANK;
  $("result").innerHTML = answer?.html ?? ""; // The server escapes every text in it.
  $("result").ariaBusy = busy;
  showKnown(current, false);
  if (view === "measure") return;
  const others = photos.filter((photo) => photo !== current && photo.face);
  if (!current.face) {
    $(view).hidden = true;
    if (!busy && !answer.error) showProblem("This needs a face. Mark one under Measure.");
  } else if (view === "perspective") showPerspective(current, others);
  else showComparison(current, others);
}

// Errors name an input as a program would. Here it goes by its label.
function explain(message) {
  return message.replace(/\b[a-z]+(_[a-z0-9]+)+\b/g, (name) => {
    const label = $("known").elements[name]?.labels[0].firstChild.textContent.trim();
    return label ? `“${label.replace(/^Or /, "")}”` : name;
  });
}

function onShow() {
  return (view === "compare" && comparedPair()) || [current];
}

watchKnown(measure);
for (const [index, tab] of tabs.entries()) {
  tab.addEventListener("click", () => {
    view = tab.getAttribute("aria-controls");
    draw();
  });
  tab.addEventListener("keydown", ({ key }) => {
    const next = tabs.at((index + { ArrowLeft: -1, ArrowRight: 1 }[key]) % tabs.length);
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    next.focus();
    next.click();
  });
}
for (const button of document.querySelectorAll("[data-add]")) {
  button.addEventListener("click", () => $("files").click());
}
$("files").addEventListener("change", ({ target }) => {
  add(target.files);
  target.value = "";
});
$("sample").addEventListener("click", async () => {
  add([new File([await (await fetch("/sample.jpg")).blob()], "rendered-sample.jpg")]);
});
$("remove").addEventListener("click", () => {
  current.entry.remove();
  photos.splice(photos.indexOf(current), 1);
  select(photos[0]);
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") add(event.dataTransfer.files);
  });
}

$("download-table").addEventListener("click", () => {
  const lacking = photos.find((photo) => photo.busy || !photo.answer.csv);
  if (lacking) {
    return showProblem(`${lacking.file.name} has no result yet. Wait for it, correct it or remove it.`);
  }
  const rows = photos.map(({ answer: { csv } }, i) => (i ? csv.slice(csv.indexOf("\n") + 1) : csv));
  save(new Blob(["\ufeff", ...rows], { type: "text/csv" }), "distances.csv");
});
$("download-case").addEventListener("click", () => download("/api/case", onShow(), ".case.zip"));
$("download-report").addEventListener("click", () => download("/api/report", onShow(), ".report.html"));
