"""How the search reads: where its calls go, what it has just learnt, and why a branch is next."""

from collections.abc import Sequence

from workbench.core.investigation import Node, RegionState, Run

ABOUT = {
    "source": "This is a family or a data set. Its branches share its calls.",
    "macro": "These calls go where nothing has been asked yet.",
    "micro": "These calls stay close to cases that failed.",
    "leads": "Close neighbours of a new failure show whether it is a weakness or noise.",
    "region": "Cases are asked on both sides of this rule's edge. The rule is a best guess until it is confirmed.",
    "move": "These calls ask a case again in other words, which keep its answer.",
    "generated": "These are cases that the generator wrote.",
}
_NAMES = {"macro": "new ground", "micro": "around failures", "leads": "checking new failures"}
_WHY = {
    "macro": "a weakness could still hide there",
    "leads": "a new failure may be a weakness",
    "region": "the edge of this weakness is still unclear",
}
_STATES: dict[str, tuple[str, str]] = {  # in a row, and as news
    RegionState.MAPPING: ("edge unclear", "There may be a weakness"),
    RegionState.MAPPED: ("edge found", "It has found the edge of a weakness"),
    RegionState.NOISE: ("only noise", "It was only noise"),
    RegionState.MERGED: ("same as another", "Two weaknesses were one"),
    RegionState.CONFIRMED: ("confirmed", "A weakness is confirmed"),
}
_STEERS = {"focus": ("◎ only here", "accent"), "pruned": ("× dropped", "muted")}


def name(node: Node) -> str:
    return _NAMES.get(node.kind, node.label)


def state(node: Node) -> tuple[str, str]:
    """What is known of a branch, with its style."""
    said = (
        _STATES[node.state][0] if node.state in _STATES else node.state.replace("nothing left to explore", "all seen")
    )
    return _STEERS.get(node.steer or "", (said, "muted"))


def guides(nodes: Sequence[Node]) -> dict[str, str]:
    """The lines that join each node to its parent."""
    last = {node.key.rpartition("/")[0]: node.key for node in nodes}
    found: dict[str, str] = {}
    for node in nodes:
        parent = node.key.rpartition("/")[0]
        above = found.get(parent, "").replace("├", "│").replace("└", " ")
        found[node.key] = parent and above + ("└ " if last[parent] == node.key else "├ ")
    return found


def news(nodes: Sequence[Node], before: Sequence[Node]) -> str:
    """What the search has learnt between two readings of its tree. Of several things, the most settled."""
    old, order = {node.key: node.state for node in before}, [RegionState.MAPPED, RegionState.CONFIRMED]
    changed = [node for node in nodes if node.state in _STATES and old.get(node.key) != node.state]
    if not (node := max(changed, key=lambda each: [each.state == e for e in order[::-1]], default=None)):
        return ""
    return f"{_STATES[node.state][1]} in {node.source}, {node.label}."


def leaves(nodes: Sequence[Node]) -> list[Node]:
    """The branches that spend calls themselves."""
    return [node for node in nodes if node.kind not in ("source", "micro")]


def why(node: Node, nodes: Sequence[Node]) -> str:
    """The reason for which a branch comes before its siblings."""
    if node.kind in _WHY:
        return _WHY[node.kind]
    rivals = [each for each in _siblings(node, nodes) if each is not node and each.visits]
    if node.failures and all(node.failures / node.visits >= each.failures / each.visits for each in rivals):
        return "it has found the most failures for each call"
    is_least_asked = all(node.visits <= each.visits for each in rivals)
    return "it has had the fewest calls" if is_least_asked else "more may be left to find there than in the others"


def _siblings(node: Node, nodes: Sequence[Node]) -> list[Node]:
    return [each for each in nodes if each.key.rpartition("/")[0] == node.key.rpartition("/")[0]]


def standing(node: Node, nodes: Sequence[Node]) -> str:
    """Whether a branch is the next of its parent's to get a call, and why."""
    if node.score is None:
        return "It has nothing more to ask."
    best = max(_siblings(node, nodes), key=lambda each: each.score or 0)
    if (best.score or 0) <= node.score:
        return f"It is next in turn, as {why(node, nodes)}."
    return f"It is not next. “{name(best)}” comes first, as {why(best, nodes)}."


def spent(nodes: Sequence[Node], probes: Sequence[Run]) -> str:
    """Where the calls went. A later probe grows the same tree, so this counts those of every probe."""
    spending, used = leaves(nodes), sum(run.used for run in probes)
    searched = sum(node.visits for node in spending)
    new = sum(node.visits for node in spending if node.kind == "macro")
    tests = f", {used - searched:,} to test modes" if used > searched else ""
    whose = "in all probes, " if probes and used > probes[-1].used else ""
    return f"{whose}{new:,} on new ground, {searched - new:,} around failures{tests}"
