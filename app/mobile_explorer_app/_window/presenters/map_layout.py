"""Where an app map's places stand: in columns, by their distance from the way in."""

from collections import deque

import networkx as nx


def cells(graph: "nx.MultiDiGraph[str]") -> dict[str, tuple[int, int]]:
    """Each place's column and row. It stands beside the first place that it leads to."""
    children: dict[str, list[str]] = {}
    roots = []
    for root in sorted(graph, key=lambda node: not graph.nodes[node]["entry"]):
        if root in children:
            continue
        roots.append(root)
        children[root], waiting = [], deque([root])
        while waiting:
            node = waiting.popleft()
            for target in graph.successors(node):
                if target not in children:
                    children[node].append(target)
                    children[target] = []
                    waiting.append(target)
    placed, row = {}, 0
    stack = [(root, 0) for root in reversed(roots)]
    while stack:
        node, column = stack.pop()
        placed[node] = column, row
        row += not children[node]
        stack += [(child, column + 1) for child in reversed(children[node])]
    return placed
