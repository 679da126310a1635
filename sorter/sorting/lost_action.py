"""Keeps a config that has lost its `action` line from taking a library apart."""

from sorter.config import Config
from sorter.journal.journal import Journal
from sorter.sorting.places import Places

_ACTION_FOR = "action for "
"""With an incoming folder, this names the fact of which action its config last set."""


def require_action_kept(config: Config, places: Places, journal: Journal) -> None:
    """Refuse to move by default what an earlier config had left in place on purpose."""
    if config.action:
        return
    for root in places.incoming.roots:
        home = places.incoming.home_of(root)
        earlier = journal.facts.get(_ACTION_FOR + home)
        if earlier in ("", "move") or places.actions.out_of(root) != "move":
            continue
        if any(journal.shots.any_came_from(home, destination) for destination in places.counts):
            raise config.error(
                "action",
                f"it was `{earlier}` for {home}, and is now unset, which would move the photos that"
                f" were left there. Write `action: {earlier}` again, or `action: move`",
            )


def remember_action(config: Config, places: Places, journal: Journal) -> None:
    """Only that of the config file: one on the command line is for a single batch."""
    if config.action and "action" in config.lines:
        for root in places.incoming.roots:
            journal.facts.set(_ACTION_FOR + places.incoming.home_of(root), config.action)
