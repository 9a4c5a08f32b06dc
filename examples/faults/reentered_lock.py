# A method that holds the lock calls another that takes it, and a Lock is not re-entrant.
#
# kind: a lock taken twice
# finds: deadlock
# names: _lock
# exit: 3

import threading


class Playlist:
    def __init__(self):
        self._songs = []
        self._lock = threading.Lock()

    def add(self, song):
        with self._lock:  # Reported.
            self._songs.append(song)

    def add_all(self, songs):
        with self._lock:  # Reported.
            for song in songs:
                self.add(song)


Playlist().add_all(["Overture", "Finale"])
