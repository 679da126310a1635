"""The journal, as the rest of the program sees it."""

from functools import cached_property

from sorter.journal.analyses import Analyses
from sorter.journal.batches import Batches
from sorter.journal.browsing import Browsing
from sorter.journal.database import Database
from sorter.journal.disks import Disks
from sorter.journal.facts import Facts
from sorter.journal.moves import Moves
from sorter.journal.notes import Notes
from sorter.journal.originals import Originals
from sorter.journal.placing import Placing
from sorter.journal.shots import Shots


class Journal(Database):
    @cached_property
    def shots(self) -> Shots:
        return Shots(self)

    @cached_property
    def analyses(self) -> Analyses:
        return Analyses(self)

    @cached_property
    def batches(self) -> Batches:
        return Batches(self)

    @cached_property
    def browsing(self) -> Browsing:
        return Browsing(self)

    @cached_property
    def facts(self) -> Facts:
        return Facts(self)

    @cached_property
    def placing(self) -> Placing:
        return Placing(self)

    @cached_property
    def moves(self) -> Moves:
        return Moves(self)

    @cached_property
    def notes(self) -> Notes:
        return Notes(self)

    @cached_property
    def originals(self) -> Originals:
        return Originals(self)

    def disks(self) -> Disks:
        """The disks as they are mounted at this moment."""
        return Disks(self)
