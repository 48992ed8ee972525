"""The phases of a season, which tables, the sorting of matches into stages and the simulation all read."""

from itertools import accumulate, pairwise
from typing import NamedTuple


class RoundRobin(NamedTuple):
    """A phase in which every club plays every other."""

    legs: int = 2  # how often each pair meets


class Groups(NamedTuple):
    """A phase in which the table divides. Clubs keep their points, play their own group, and cannot leave it."""

    sizes: tuple[int, ...] = ()  # from the top; empty where the way of dividing is not known
    legs: int = 1

    def ends(self, clubs: int) -> list[int]:
        """The number of clubs in each group and those above it. The sizes are scaled to a league of `clubs`."""
        return [above * clubs // sum(self.sizes) for above in accumulate(self.sizes)]

    def rounds(self, clubs: int) -> int:
        """How many matches a club of the largest group plays."""
        return self.legs * (max(self._scaled(clubs), default=1) - 1)

    def matches(self, clubs: int) -> int:
        return sum(self.legs * size * (size - 1) // 2 for size in self._scaled(clubs))

    def _scaled(self, clubs: int) -> list[int]:
        return [end - start for start, end in pairwise([0, *self.ends(clubs)])]


class Phases(NamedTuple):
    """A league season's phases, in the order in which they are played."""

    regular: RoundRobin = RoundRobin()
    groups: Groups | None = None

    @property
    def split(self) -> Groups | None:
        """The groups, if it is known how they are formed. Their matches then count in the table."""
        return self.groups if self.groups and self.groups.sizes else None

    @property
    def are_known(self) -> bool:
        """Whether the season can be played out to its end. If not, only its regular phase has a table."""
        return self.groups is None or self.split is not None
