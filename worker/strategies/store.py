"""The boards that a graph search has reached, and a hash table that finds them.

Nodes are numbered from 1. The place after the last is a draft, where a child is built and looked
up before it is kept. The table starts small for each board and grows with the search, so an easy
board pays for no more than it uses. A slot is 0, or, in a table of 2^k slots:

    bit    30 ........ k   k-1 .... 0
           bits of hash       node
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.options import MOST_MOVES
from tilesweep.worker.budget import WITHIN_BUDGET, Budget, spending
from tilesweep.worker.native import inline
from tilesweep.worker.strategies.batches import OUT_OF_MEMORY, Turns, next_poll
from tilesweep.worker.strategies.grid import NO_TURN, Grid, cell_of, copy_board, undoing
from tilesweep.worker.strategies.heuristics import Board, Slide

_NODE = np.dtype([("depth", "<i4"), ("blank", "u1"), ("came_by", "u1")])
_FIRST_SLOTS = 4096
_MOST_SLOTS = 2**31
_SLOT_BITS = _MOST_SLOTS - 1
_GROWTH = 4
_ROOM_TO_EXPAND = 6  # Four children, the draft, and the unused node 0.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Store(NamedTuple):
    grid: Grid
    boards: Boards  # Padded to whole words.
    words: NDArray[np.uint64]  # The same memory, eight cells at a time.
    nodes: NDArray[np.void]
    slots: NDArray[np.int32]
    draft: NDArray[np.int64]  # One number: the draft's.
    mask: NDArray[np.int64]  # One number: the slots in use, less one.
    node_bytes: int  # With what the search itself keeps of a node.

    @classmethod
    def within(cls, memory: int, grid: Grid, extra_bytes: int) -> "Store":
        """As many nodes as fit, if the search keeps `extra_bytes` of its own for each."""
        words = -(-len(grid.goal) // 8)
        node_bytes = 8 * words + _NODE.itemsize + extra_bytes
        # The table is at most half full, and rounding up to a power of two may double it.
        wanted = 2 * memory // (node_bytes + 16)
        slots = min(max(1 << wanted.bit_length(), _FIRST_SLOTS), _MOST_SLOTS)
        count = max(min((memory - 4 * slots) // node_bytes, slots // 2), 2 * _ROOM_TO_EXPAND)
        boards = np.zeros((count, 8 * words), np.uint8)
        return cls(
            grid,
            boards,
            boards.view(np.uint64),
            np.empty(count, _NODE),
            np.empty(slots, np.int32),
            np.zeros(1, np.int64),
            np.zeros(1, np.int64),
            node_bytes,
        )


class Lookup(NamedTuple):
    twin: int  # The stored node with the same board, or 0.
    slot: int
    tag: int


@inline
def clear(store: Store) -> None:
    store.draft[0] = 1
    _resize(store, _FIRST_SLOTS)


@inline
def add_root(store: Store, board: Board) -> int:
    root: int = store.draft[0]
    copy_board(store.grid, board, store.boards[root])
    keep(store, look_up(store, root), 0, cell_of(board, 0), NO_TURN)
    return root


@inline
def draft_child(store: Store, parent: int, turn: int) -> Slide:
    draft, blank = store.draft[0], store.nodes[parent]["blank"]
    cell = store.grid.steps[blank, turn]
    tile = store.boards[parent, cell]
    for word in range(store.words.shape[1]):
        store.words[draft, word] = store.words[parent, word]
    # Whole words, since a processor stalls when it reads a word that was just written in part.
    store.words[draft, cell // 8] ^= np.uint64(tile) << np.uint64(8 * (cell % 8))
    store.words[draft, blank // 8] ^= np.uint64(tile) << np.uint64(8 * (blank % 8))
    return Slide(tile, cell, blank)


@inline
def look_up(store: Store, node: int) -> Lookup:
    mixed = np.uint64(0)
    for word in range(store.words.shape[1]):
        mixed = (mixed ^ store.words[node, word]) * _MULTIPLIER
        mixed ^= mixed >> np.uint64(32)
    hashed = int(np.int64(mixed * _MULTIPLIER))
    mask = store.mask[0] & _SLOT_BITS
    slot, tag = (hashed >> 33) & mask, hashed & _SLOT_BITS & ~mask
    while store.slots[slot]:
        twin = (store.slots[slot] ^ tag) & _SLOT_BITS
        if twin <= mask and _same_board(store, twin, node):
            return Lookup(twin, slot, tag)
        slot = (slot + 1) & mask
    return Lookup(0, slot, tag)


@inline
def keep(store: Store, lookup: Lookup, depth: int, blank: int, came_by: int) -> int:
    """Make the draft a node. It takes the place of its twin, if it has one."""
    kept: int = store.draft[0]
    node = store.nodes[kept]
    node["depth"], node["blank"], node["came_by"] = depth, blank, came_by
    store.slots[lookup.slot] = lookup.tag | kept
    store.draft[0] += 1
    return kept


@inline
def make_room(
    store: Store, budget: Budget, generated: int, poll: int, started: float
) -> tuple[int, int]:
    """Before a node is expanded: whether the search may go on, and when it next polls."""
    needed = store.draft[0] + _ROOM_TO_EXPAND
    if needed > len(store.nodes):
        return OUT_OF_MEMORY, poll
    if 2 * needed > store.mask[0] + 1:
        _resize(store, min(_GROWTH * (store.mask[0] + 1), len(store.slots)))
    if generated < poll:
        return WITHIN_BUDGET, poll
    return spending(budget, generated, started), next_poll(budget, generated)


@inline
def walk_to_root(store: Store, node: int, turns: Turns, length: int) -> int:
    """Append the turns from a node to its root. The new length is past `MOST_MOVES` if it fails."""
    while store.nodes[node]["depth"] and length <= MOST_MOVES:
        turns[length] = undoing(store.nodes[node]["came_by"])
        draft_child(store, node, turns[length])
        node = look_up(store, store.draft[0]).twin
        length += 1
    return length


@inline
def bytes_used(store: Store) -> int:
    return int((store.draft[0] - 1) * store.node_bytes + (store.mask[0] + 1) * store.slots.itemsize)


@inline
def _same_board(store: Store, one: int, other: int) -> bool:
    difference = np.uint64(0)
    for word in range(store.words.shape[1]):
        difference |= store.words[one, word] ^ store.words[other, word]
    return not difference


@inline
def _resize(store: Store, slots: int) -> None:
    store.mask[0] = slots - 1
    for slot in range(slots):
        store.slots[slot] = 0
    for node in range(1, store.draft[0]):
        lookup = look_up(store, node)
        store.slots[lookup.slot] = lookup.tag | node


def memory_message(memory: int) -> str:
    return (
        f"the search outgrew its {memory / 2**20:.4g} MiB of memory; raise "
        "TILESWEEP_SEARCH_MEMORY, or use idastar or auto, which need almost none"
    )
