"""What `sys.remote_exec` runs in the process that `scriptdbg attach` opens. It is sent as text.

It may run long after `attach` has given up, and Python would complain if it were gone by then. So
it stays, and whoever deletes the ticket first decides whether it acts.
"""

import os


def answer(script: str, ticket: str, reply: str, bootstrap: str, libraries: list[str]) -> None:
    try:
        os.unlink(script)
        if _claim(ticket):
            with open(f"{reply}.part", "wb") as file:
                file.write(ascii(_open(bootstrap, libraries)).encode())
            os.rename(file.name, reply)
        else:
            os.rmdir(os.path.dirname(script))
    except OSError:
        pass  # Nobody is left to tell.


def _claim(ticket: str) -> bool:
    try:
        os.unlink(ticket)
    except FileNotFoundError:
        return False
    return True


def _open(bootstrap: str, libraries: list[str]) -> tuple[str, str] | str:
    """The address and the token, or what went wrong."""
    try:
        with open(bootstrap, "rb") as file:
            names = {"__name__": "scriptdbg.process.bootstrap", "__file__": bootstrap}
            exec(compile(file.read(), bootstrap, "exec"), names)
        from scriptdbg.process import entry

        return entry.open_from_outside(libraries)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
