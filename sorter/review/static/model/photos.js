// Fetches the details of photos as they are needed.

import { post } from "./api.js";
import { changed, state } from "./state.js";

const fetching = new Map(); // By id, the request that will bring it.
const askedAt = new Map(); // By id, when the details that we hold were asked for.
let outdatedAt = 0;

/** An answer can be overtaken by a later one, and must then not replace it. */
export function keepPhotos(photos, whenAsked = performance.now()) {
  for (const photo of photos) {
    // A new journal gives the same ids to other photos, so nothing that is shown holds any more.
    const filedAt = state.photos.get(photo.id)?.filed_at;
    if (filedAt && photo.filed_at && filedAt !== photo.filed_at) location.reload();
    if (whenAsked >= (askedAt.get(photo.id) ?? 0)) {
      state.photos.set(photo.id, photo);
      askedAt.set(photo.id, whenAsked);
    }
  }
  changed();
}

/** What we hold stays, but is fetched again when it is next needed. */
export function outdatePhotos(before) {
  outdatedAt = before;
}

const isCurrent = (id) => askedAt.has(id) && askedAt.get(id) >= outdatedAt;

/** Resolves once `state.photos` has them all. */
export function needPhotos(ids) {
  const lacking = ids.filter((id) => !isCurrent(id) && !fetching.has(id));
  if (lacking.length) {
    const request = fetchPhotos(lacking);
    for (const id of lacking) fetching.set(id, request);
  }
  return Promise.all(new Set(ids.map((id) => fetching.get(id))));
}

/** For drawing. A failure is not told, since telling it would draw, and so ask, again. */
export function wantPhotos(ids) {
  needPhotos(ids).catch(() => {});
}

async function fetchPhotos(ids) {
  const now = performance.now();
  try {
    keepPhotos((await post("cards", { ids })).cards, now);
  } finally {
    for (const id of ids) fetching.delete(id);
  }
}
