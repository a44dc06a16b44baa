// The form of what the examiner knows, and picking points on the picture for it.

import { $ } from "./client.js";

const PROMPTS = {
  face_box_px: ["Click the face's top left, at the forehead.", "Now its bottom right, at the chin."],
  known_points_px: ["Click the first point.", "Click the second point."],
};
const form = $("known");
const fields = [...form.elements].filter((element) => element.name);
let photo, onChange, picking, picked;

export function watchKnown(callback) {
  onChange = callback;
}

// `typed` keeps a half-given known size; `known` is what goes to the server.
export function showKnown(next, refill) {
  photo = next;
  const count = Math.max(photo.faceCount ?? 0, photo.typed.face ?? 0);
  const numbers = Array.from({ length: count }, (_, i) => new Option(`Face ${i + 1}`, i + 1));
  form.elements.face.replaceChildren(new Option("All faces", ""), ...numbers);
  form.elements.face.value = photo.typed.face ?? "";
  if (refill) {
    for (const field of fields) field.value = photo.typed[field.name] ?? "";
    $("calibration").value = "";
    pick(null);
  }
  $("calibrated").hidden = !photo.typed.calibration;
  if (photo.size) $("overlay").setAttribute("viewBox", `0 0 ${photo.size.join(" ")}`);
  drawPoints();
}

function apply() {
  const filled = fields.filter((field) => field.value.trim());
  const { calibration } = photo.typed;
  photo.typed = { calibration, ...Object.fromEntries(filled.map((f) => [f.name, f.value])) };
  const known = { ...photo.typed };
  if (!known.known_points_px || !known.known_length_mm) {
    delete known.known_points_px;
    delete known.known_length_mm;
  }
  pick(null);
  if (JSON.stringify(known) === JSON.stringify(photo.known)) return;
  photo.known = known;
  onChange(photo);
}

function pick(name) {
  [picking, picked] = [name, []];
  $("stage").classList.toggle("picking", Boolean(name));
  for (const button of form.querySelectorAll("[data-pick]")) {
    button.setAttribute("aria-pressed", button.dataset.pick === name);
  }
  const { known_points_px: points, known_length_mm: length } = photo.typed;
  const half = Boolean(points) !== Boolean(length);
  const missing = half ? `The known size still needs ${points ? "its real length" : "its two points"}.` : "";
  $("prompt").textContent = name ? PROMPTS[name][0] : missing;
  drawPoints();
}

function drawPoints() {
  const typed = (photo.typed.known_points_px ?? "").split(",").map(parseFloat);
  const [x1, y1, x2 = x1, y2 = y1] = picking ? picked : typed;
  const lines = [[x1, y1, x2, y2], [x1, y1, x1, y1], [x2, y2, x2, y2]].map((ends, index) => {
    const line = document.createElementNS($("overlay").namespaceURI, "line");
    ["x1", "y1", "x2", "y2"].forEach((name, i) => line.setAttribute(name, ends[i] || 0));
    line.classList.toggle("point", index > 0);
    return line;
  });
  $("overlay").replaceChildren(...([x1, y1, x2, y2].every(Number.isFinite) ? lines : []));
}

$("overlay").addEventListener("click", (event) => {
  if (!picking) return;
  const { x, y } = new DOMPoint(event.clientX, event.clientY)
    .matrixTransform($("overlay").getScreenCTM().inverse());
  picked.push(Math.round(x * 10) / 10, Math.round(y * 10) / 10);
  $("prompt").textContent = PROMPTS[picking][1];
  drawPoints();
  if (picked.length < 4) return;
  const [x1, y1, x2, y2] = picked;
  const box = [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
  const isBox = picking === "face_box_px";
  form.elements[picking].value = (isBox ? box : picked).join(", ");
  if (isBox) form.elements.face.value = "";
  else form.elements.known_length_mm.focus();
  apply();
});

form.addEventListener("click", ({ target }) => {
  if (!target.dataset.pick || !photo.size) return;
  pick(picking === target.dataset.pick ? null : target.dataset.pick);
  $("stage").scrollIntoView({ block: "nearest" });
});
form.addEventListener("change", async ({ target }) => {
  if (target === $("calibration")) photo.typed.calibration = await target.files[0]?.text();
  apply();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  apply();
});
form.addEventListener("reset", (event) => {
  event.preventDefault();
  photo.typed = {};
  showKnown(photo, true);
  apply();
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && picking && pick(null));
