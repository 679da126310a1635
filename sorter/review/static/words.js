// Numbers and causes, put into words.

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** The server's causes are phrases, so that they can follow a colon. */
export function sentence(phrase) {
  const capitalised = phrase.charAt(0).toUpperCase() + phrase.slice(1);
  return /[.?!]$/.test(phrase) ? capitalised : `${capitalised}.`;
}
