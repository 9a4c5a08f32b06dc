"""The web editor: a front on the client's model, like the terminal and the debug adapter.

Each class in `panels/` keeps a part of the editor's state and turns it into a view. The module of
the same name in `page/panels/` paints that view and sends back commands. The page keeps nothing
that matters, so a reload or a second tab finds all as it was.
"""
