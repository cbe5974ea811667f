"""Reads the lines of an episode or a model."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from tdexam import limits
from tdexam.bank import statements
from tdexam.core.scenario import END, Move
from tdexam.errors import Faults, Place, TdexamError, suggest
from tdexam.notation.parser import parse, parse_name, split

_ARROW = re.compile(r'("[^"]*"|.*?) ?-> ?(.*)')
_CLAUSE = re.compile(r"(next action|reward|action|chance|update)\b ?[=:]? ?(.*)", re.I)
_CLAUSES = ("reward", "action", "next action", "chance", "update")


def read_moves(lines: Iterable[tuple[str, Place]], faults: Faults) -> tuple[Move, ...]:
    moves: list[Move] = []
    for source, place in lines:
        if len(moves) == limits.EPISODE_STEPS:
            faults.add(f"there are over {limits.EPISODE_STEPS:,} lines. Use fewer.", place)
            break
        with faults.at(place):
            moves.append(read_move(source)._replace(place=place))
    return tuple(moves)


@lru_cache(maxsize=8192)
def read_move(source: str) -> Move:
    first, *rest = split(statements.statement(source))
    arrow = _ARROW.fullmatch(first)
    if not arrow or "->" in re.sub('"[^"]*"', "", arrow[2]):
        raise TdexamError(
            f'cannot read "{source[:60]}". Write one transition on a line, as A -> B; reward 1.'
        )
    state, to = parse_name(arrow[1]), parse_name(arrow[2])
    if state == END or "*" in (state, to):
        raise TdexamError("a line cannot start at end, or name the state *. Rename the state.")
    clauses: dict[str, str] = {}
    for clause in filter(None, rest):
        found = _CLAUSE.fullmatch(clause)
        if not found:
            word = clause.split()[0]
            raise TdexamError(f'cannot read "{clause[:40]}". {suggest(word, _CLAUSES)}')
        if found[1].lower() in clauses:
            raise TdexamError(f"{found[1]} is on the line twice. Remove one.")
        clauses[found[1].lower()] = found[2]
    if "reward" not in clauses:
        raise TdexamError("the line has no reward. Add `; reward 0`.")
    table = clauses.get("update", "Q").upper()
    if table not in ("Q", "Q2"):
        raise TdexamError(f'cannot update "{clauses["update"]}". Write update Q or update Q2.')
    action, next_action = (
        parse_name(clauses[name]) if name in clauses else None for name in ("action", "next action")
    )
    reward = statements.folded(parse(clauses["reward"]))
    chance = statements.folded(parse(clauses["chance"])) if "chance" in clauses else None
    return Move(state, to, reward, action, next_action, chance, table)


def check_next_actions(moves: tuple[Move, ...], faults: Faults) -> None:
    for move, following in pairwise(moves):
        stated, taken = move.next_action, following.action
        if stated and taken and stated != taken and following.state == move.to:
            faults.add(
                f"the next action is {stated}, but the next line takes {taken}. Make them agree.",
                move.place,
            )
