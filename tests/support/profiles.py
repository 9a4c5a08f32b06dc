"""A profile from the wire, in a form that a test can compare."""

from types import SimpleNamespace


def tree_of(profile, thread=1):
    """Each node of that thread, or of the one with that name, by its path as in `a/[b]/c`, where
    `b` is a section. It also checks what the protocol promises."""
    found = [each for each in profile["threads"] if thread in (each["thread"], each["name"])]
    if not found:
        return {}
    (tree,) = found
    nodes, paths, below = {}, [], [0] * len(tree["parents"])
    for index, parent in enumerate(tree["parents"]):
        what = profile["profiled"][tree["what"][index]]
        name = f"[{what['name']}]" if what["kind"] == "section" else what["name"]
        paths.append(name if parent < 0 else f"{paths[parent]}/{name}")
        fields = {field: tree[field][index] for field in ("calls", "total", "own", "waiting")}
        nodes[paths[-1]] = SimpleNamespace(**fields)
        if parent >= 0:
            below[parent] += fields["total"]
    for path, children in zip(paths, below, strict=True):
        assert nodes[path].total == nodes[path].own + nodes[path].waiting + children
    return nodes


def calls_of(profile, thread=1):
    return {path: node.calls for path, node in tree_of(profile, thread).items()}
