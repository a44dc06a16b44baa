// The distance sliders: one face before and after, or two faces at one perspective.

import { $, BLANK, NO_SERVER, download, post, showProblem } from "./client.js";

const NEAREST_CM = 20;
const FARTHEST_CM = 1200;
let open = [];
let shown, others, other, reference;

// The server holds a face only while its socket is open. It has one drawing in hand at a time,
// and then turns to the latest wish for each image.
class FaceView {
  wishes = new Map();

  constructor(photo) {
    this.socket = new WebSocket(`ws://${location.host}/page/perspective`);
    this.socket.onopen = () => {
      this.socket.send(JSON.stringify(photo.known));
      this.socket.send(photo.file);
      this.next();
    };
    this.socket.onerror = () => showProblem(NO_SERVER);
    this.socket.onmessage = ({ data }) => {
      if (typeof data === "string") return showProblem(`${photo.file.name}: ${data}`);
      URL.revokeObjectURL(this.image.src);
      this.image.src = URL.createObjectURL(data);
      this.image.ariaBusy = false;
      this.next();
    };
    open.push(this);
  }

  // Give a source and a target, or neither for the face as photographed.
  draw(image, ...distancesCm) {
    this.wishes.set(image, distancesCm);
    if (!this.image && this.socket.readyState === WebSocket.OPEN) this.next();
  }

  next() {
    [this.image] = this.wishes.keys();
    if (!this.image) return;
    this.socket.send(JSON.stringify(this.wishes.get(this.image)));
    this.wishes.delete(this.image);
  }
}

export function closeViews() {
  for (const { socket } of open) {
    socket.onmessage = socket.onerror = null;
    socket.close();
  }
  open = [];
  for (const image of document.querySelectorAll(".views img")) {
    URL.revokeObjectURL(image.src);
    Object.assign(image, { src: BLANK, ariaBusy: true });
  }
}

// Sliders run evenly in the logarithm of the distance.
function setSlider(id, cm) {
  const [min, max] = [Math.min(NEAREST_CM, cm), Math.max(FARTHEST_CM, cm)].map(Math.log);
  Object.assign($(id), { min, max, value: Math.log(cm) });
}

function sliderCm(id) {
  const cm = Math.exp($(id).value);
  $(`${id}-text`).value = $(id).ariaValueText = `${Math.round(cm)} cm`;
  return cm;
}

const rangeCm = (photo) => photo.answer.source_cm;

function offer(select, chosen, none) {
  const options = others.map((photo, index) => new Option(photo.file.name, index));
  select.replaceChildren(...(none ? [new Option(none, -1)] : []), ...options);
  select.value = others.indexOf(chosen);
}

export function showPerspective(photo, candidates) {
  if (shown?.face !== photo.face) {
    setSlider("source", rangeCm(photo));
    setSlider("target", rangeCm(photo) < 150 ? 300 : 50);
  }
  [shown, others] = [{ photo, face: photo.face }, candidates];
  const view = new FaceView(photo);
  const redraw = () => view.draw($("after"), sliderCm("source"), sliderCm("target"));
  $("source").oninput = $("target").oninput = redraw;
  view.draw($("before"));
  redraw();
  if (!others.includes(reference)) reference = undefined;
  offer($("reference-choice"), reference, others.length ? "None" : "Add another photograph first");
  $("reference-view").hidden = !reference;
  if (reference) new FaceView(reference).draw($("reference"));
}

export async function showComparison(photo, candidates) {
  [shown, others] = [{ photo }, candidates];
  if (!others.includes(other)) [other] = others;
  offer($("other-choice"), other, other ? "" : "Add another photograph first");
  $("comparing").hidden = !other;
  if (!other) return;
  const pair = [photo, other];
  const views = pair.map((one) => new FaceView(one));
  [$("first-name").textContent, $("second-name").textContent] = pair.map((one) => one.file.name);
  setSlider("common", Math.max(...pair.map(rangeCm)));
  $("common").oninput = () => {
    views[0].draw($("first-view"), rangeCm(pair[0]), sliderCm("common"));
    views[1].draw($("second-view"), rangeCm(pair[1]), sliderCm("common"));
  };
  $("common").oninput();
  $("comparison").replaceChildren();
  try {
    const { html } = await (await post("/page/comparison", pair)).json();
    if (open.includes(views[0])) $("comparison").innerHTML = html; // Escaped by the server.
  } catch (error) {
    showProblem(error.message);
  }
}

export function comparedPair() {
  return other && !$("compare").hidden && [shown.photo, other];
}

$("other-choice").addEventListener("change", ({ target }) => {
  other = others[target.value];
  closeViews();
  showComparison(shown.photo, others);
});
$("reference-choice").addEventListener("change", ({ target }) => {
  reference = others[target.value];
  if (reference) setSlider("target", rangeCm(reference));
  closeViews();
  showPerspective(shown.photo, others);
});
$("download-corrected").addEventListener("click", () => {
  const [from_cm, to_cm] = [sliderCm("source"), sliderCm("target")];
  download("/api/correct", [shown.photo], `.as-if-${Math.round(to_cm)}cm.png`, { from_cm, to_cm });
});
