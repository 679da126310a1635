// Kinds of view. A view is the filters and the search, as the address has them.

export const isNarrowed = ({ since, until, folder }) => Boolean(since || until || folder);

/** Whether a search or a preview decides the photos and their order, and not their doubt. */
export const isRanked = ({ words, like, preview }) => Boolean(words || like || preview);
