// Talking to the server. It keeps nothing, so each request carries its photographs.

const MAX_UPLOAD_BYTES = 200e6;
export const BLANK = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E";
export const NO_SERVER = "facialscd is not answering. Start it again with “facialscd serve”.";

export const $ = (id) => document.getElementById(id);

export function showProblem(text) {
  $("problem").textContent = text ?? "";
  $("problem").hidden = !text;
}

export async function post(path, photos, fields = {}) {
  const body = new FormData();
  for (const photo of photos) {
    body.append("photo", photo.file);
    body.append("known", JSON.stringify(photo.known));
  }
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  if (photos.reduce((sum, photo) => sum + photo.file.size, 0) > MAX_UPLOAD_BYTES) {
    throw new Error("That is over the limit of 200 MB. The command line takes larger files.");
  }
  const response = await fetch(path, { method: "POST", body }).catch(() => {
    throw new Error(`${NO_SERVER} If the file has moved or changed, add it again.`);
  });
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({}));
  throw new Error(failure.error ?? `facialscd could not do that (status ${response.status}).`);
}

export function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(blob);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function download(path, photos, suffix, fields) {
  try {
    const stem = photos[0].file.name.replace(/\.[^.]*$/, "");
    save(await (await post(path, photos, fields)).blob(), stem + suffix);
  } catch (error) {
    showProblem(error.message);
  }
}
