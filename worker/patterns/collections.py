"""Partitions of 5x5 for a goal with the blank in a corner, chosen to work well together.

They share patterns, so a move costs far fewer lookups than there are partitions. docs/search.md
says how they were chosen.
"""

from typing import NamedTuple


class Collection(NamedTuple):
    table_bytes: int
    drawing: str  # Partitions side by side. A letter is a pattern, and the dot is the blank.

    def partitions(self) -> list[str]:
        """Each as its 25 letters."""
        bands = [band.strip().splitlines() for band in self.drawing.split("\n\n")]
        return ["".join(rows) for band in bands for rows in zip(*map(str.split, band), strict=True)]


_TWO_LOOKUPS = """
    .aabb  .aabb
    aaabb  aabbb
    accbb  aabcc
    ccddd  dddcc
    ccddd  dddcc
"""

_EIGHT_LOOKUPS = """
    .aaaa  .aaaa  .aabb  .aabb  .aabb  .aabb  .aabb  .aabb  .aabb  .aabb
    aabbb  aabbb  aaabb  aaabb  aaabb  aaabb  aaabb  aaabb  aaabb  aabbb
    ccbbb  ccbbb  accbb  accbd  accdb  ccabb  ccabb  ccabd  ccadb  aabcc
    cccdd  ccddd  ccddd  ccdbd  ccddb  cccdd  ccddd  ccdbd  ccddb  dcccc
    cdddd  ccddd  ccddd  ccddd  ccddd  cdddd  ccddd  ccddd  ccddd  ddddd

    .aabb  .aabb  .abbb  .abbb  .abbb  .abbb  .abbb  .abcc  .abcc  .abcc
    aabbb  aaccb  aabbb  aabbb  aabbb  aabcb  aabcb  aabcc  aabcc  aabcc
    aabcc  aaccb  aaacc  aaacc  accdd  aaacb  addcb  abbcc  abbcd  abbdc
    dddcc  ddccb  dcccc  dddcc  accdd  dddcc  addcc  abddd  abdcd  abddc
    dddcc  ddddb  ddddd  dddcc  accdd  dddcc  addcc  abddd  abddd  abddd
"""

# Smallest first.
COLLECTIONS = [Collection(80 * 10**6, _TWO_LOOKUPS), Collection(330 * 10**6, _EIGHT_LOOKUPS)]
