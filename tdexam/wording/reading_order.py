"""The order in which a working's steps are read, which is not quite the order of planning."""

from collections.abc import Mapping, Sequence

from tdexam.core.steps import Stage, Step


def reading_order(steps: Sequence[Step], goals: Mapping[Step, str]) -> list[tuple[Step, Stage]]:
    """Each step, given in the order of planning, with the stage to print it under.

    Derived givens come first. A step that only a what-if uses is printed in that what-if, though
    the main run made it; `goals` has the run that each asked step is read from.
    """
    places: dict[Step, tuple[int, int]] = {}
    stages = {step: step.stage for step in steps}
    opening: dict[Stage, int] = {}
    users: dict[Step, list[Step]] = {step: [] for step in steps}
    preliminary: set[Step] = set()
    for step in steps:
        opening.setdefault(step.stage, step.key)
        for source in (*step.inputs(), *step.beside):
            users.get(source, []).append(step)
        is_own = step.kind == "given" and not step.stage.run
        if is_own and all(each in preliminary or each not in users for each in step.inputs()):
            preliminary.add(step)
    for step in reversed(steps):
        places[step] = (step.key, 0)
        if step in preliminary:
            places[step] = (-1, step.key)
        elif step.stage.run or goals.get(step) == "" or not all(stages[u].run for u in users[step]):
            continue
        elif users[step]:
            first = min(users[step], key=places.__getitem__)
            stages[step] = step.stage._replace(run=stages[first].run)
            start = opening[first.stage] if first.stage.run else places[first][0]
            places[step] = (start, step.key - steps[-1].key - 1)
        elif step in goals:
            stages[step] = step.stage._replace(run=goals[step])
            places[step] = (steps[-1].key + 1, step.key)
    return [(step, stages[step]) for step in sorted(steps, key=places.__getitem__)]
