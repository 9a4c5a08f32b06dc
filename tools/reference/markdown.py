"""Markdown tables."""


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def heading(*titles: str) -> tuple[str, str]:
    return row(*titles), row(*["---"] * len(titles))


def summary(described: type) -> str:
    return " ".join((described.__doc__ or "").split())
