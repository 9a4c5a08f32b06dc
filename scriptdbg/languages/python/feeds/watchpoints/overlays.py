"""Keeping an interceptor on each class that needs one, and on no other."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from dataclasses import dataclass

from scriptdbg.languages.python.feeds.watchpoints.interceptor import Audience, Interceptor, raw_dict
from scriptdbg.languages.python.values import static
from scriptdbg.languages.python.values.static import MISSING


@dataclass(slots=True)
class _Post:
    cls: weakref.ref[type]
    usurper: int | None = None
    """The id of what the program had put in the interceptor's place, at the last look."""
    was_displaced: bool = False


class Overlays:
    """Guarded by the debugger's lock. It keeps no class alive."""

    def __init__(self) -> None:
        self._posts: dict[tuple[int, str], _Post] = {}

    def keep(self, wanted: Iterable[tuple[type, str, Audience]]) -> None:
        """Bases must come ahead of their subclasses, which may then need none of their own."""
        earlier, self._posts = self._posts, {}
        for cls, name, audience in wanted:
            if not self._is_covered(cls, name):
                post = earlier.pop((id(cls), name), None)
                if post is None or post.cls() is not cls:
                    self.add(cls, name, audience)
                else:
                    self._posts[id(cls), name] = post
                    self._restore(post, cls, name, audience)
        for (_, name), post in earlier.items():
            if (home := post.cls()) is not None and (found := _interceptor_on(home, name)):
                found.remove()
        static.overlaid.difference_update(
            {address for address, _ in earlier} - {address for address, _ in self._posts}
        )

    def add(self, cls: type, name: str, audience: Audience) -> None:
        if not self._is_covered(cls, name):
            self._posts[id(cls), name] = _Post(weakref.ref(cls))
            Interceptor(cls, name, audience).install()

    def was_displaced(self, cls: type, name: str) -> bool:
        """It may be so just now, before `keep` has seen it."""
        post = self._post_on(cls, name)
        return post is not None and (post.was_displaced or _interceptor_on(cls, name) is None)

    def _post_on(self, cls: type, name: str) -> _Post | None:
        post = self._posts.get((id(cls), name))
        return post if post is not None and post.cls() is cls else None

    def _is_covered(self, cls: type, name: str) -> bool:
        """Whether the first thing that its instances find is an interceptor that we keep."""
        for base in static.lineage(cls):
            if self._post_on(base, name):
                return True
            found = raw_dict(base).get(name, MISSING)
            if (found.under if type(found) is Interceptor else found) is not MISSING:
                break
        return False

    def _restore(self, post: _Post, cls: type, name: str, audience: Audience) -> None:
        """An assignment to the class takes the interceptor's place. We go back only once the value
        has come to rest: with no GIL, another assignment at that very moment would be lost."""
        if _interceptor_on(cls, name) is None:
            usurper = id(raw_dict(cls).get(name))
            if usurper == post.usurper:
                Interceptor(cls, name, audience).install()
            post.usurper, post.was_displaced = usurper, True
        else:
            post.usurper = None


def _interceptor_on(cls: type, name: str) -> Interceptor | None:
    found = raw_dict(cls).get(name)
    return found if type(found) is Interceptor else None
