# An RLock lets its holder take it again.
#
# finds: nothing
# exit: 0

import threading


class Playlist:
    def __init__(self):
        self._songs = []
        self._lock = threading.RLock()

    def add(self, song):
        with self._lock:
            self._songs.append(song)

    def add_all(self, songs):
        with self._lock:
            for song in songs:
                self.add(song)


Playlist().add_all(["Overture", "Finale"])
