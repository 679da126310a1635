// Requests to `sorter review`. Each gives its answer, or throws an Error with the cause.

const NO_ANSWER = "There is no answer from `sorter review`. If it has stopped, start it again " +
  "and open the new address.";

async function request(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error(NO_ANSWER);
  }
  if (!response.ok) {
    const answer = await response.json().catch(() => ({}));
    throw new Error(answer.error ?? NO_ANSWER);
  }
  return response;
}

export async function get(name, parameters = {}) {
  const response = await request(`api/${name}?${new URLSearchParams(parameters)}`);
  return response.json();
}

export async function post(name, body = {}) {
  const response = await request(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  return response.json();
}

export const smallPicture = (id) => `picture/${id}`;
export const largePicture = (id) => `picture/${id}?large`;

/** An <img> that fails does not tell why, so ask again. */
export async function whyNoPicture(address) {
  try {
    await request(address);
    return "it did not arrive whole";
  } catch (error) {
    return error.message;
  }
}
