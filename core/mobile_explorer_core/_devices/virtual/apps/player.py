"""Music and video. While it plays, the whole phone is slower."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Data,
    Dialog,
    Icon,
    Page,
    Picture,
    RoundButton,
    Row,
    Sheet,
    Text,
    VirtualApp,
    do,
    go,
    minutes_and_seconds,
    more,
    strip,
    table,
)

_LIBRARY = table(
    "title artist seconds video",
    ("Morning Light", "The Lanterns", 214, False),
    ("Paper Boats", "Mira Vale", 187, False),
    ("Slow River", "The Lanterns", 252, False),
    ("Night Train", "Cobalt Trio", 305, False),
    ("Open Road", "Mira Vale", 198, False),
    ("Winter Garden", "Cobalt Trio", 276, False),
    ("Alpine Flight", "Nature films", 540, True),
    ("Desert Drive", "Nature films", 420, True),
)
_FRAMES, _FRAMES_A_SECOND = 8, 3


class Player(VirtualApp):
    name = "Player"
    package = "com.example.player"
    icon = "play_circle"
    colour = "#a142f4"
    _started = 0.0

    def initial_data(self) -> Data:
        return {
            "current": "Morning Light",
            "playing": False,
            "liked": [],
            "playlists": table("name", ("Workout",), ("Evening",)),
            "entries": table("playlist title", ("Evening", "Slow River")),
            "repeat": "Off",
            "equalizer": "Flat",
            "quality": "Normal",
            "gapless": False,
        }

    @property
    def busy(self) -> bool:
        return bool(self.data["playing"])

    def _row(self, each: Data) -> Row:
        title = each["title"]
        return Row(
            title,
            each["artist"],
            do(self.play, title),
            icon="movie" if each["video"] else "music_note",
            avatar=True,
            button=Icon("more_vert", f"Options for {title}", go(self.track_sheet, title)),
        )

    def home(self) -> Page:
        tab = self.open_screen.tab
        if tab == 2:
            names = [each["name"] for each in self.data["playlists"]]
            rows = [Row(name, "", go(self.playlist, name), icon="queue_music") for name in names]
        else:
            rows = [self._row(each) for each in _LIBRARY if each["video"] == bool(tab)]
        label, icon = self._play_or_pause()
        button = Icon(icon, label, do(self.pause_or_resume))
        new = go(self.ask, "New playlist", "Name", "", do(self.create_playlist))
        return Page(
            "Player",
            tuple(rows),
            leave="none",
            actions=(Icon("settings", "Settings", go(self.settings)),),
            tabs=(("Songs", ""), ("Videos", ""), ("Playlists", "")),
            fab=Icon("add", "New playlist", new) if tab == 2 else None,
            footer=(Row("Now playing", self.data["current"], go(self.now_playing), button=button),),
        )

    def _play_or_pause(self) -> tuple[str, str]:
        return ("Pause", "pause") if self.busy else ("Play", "play_arrow")

    def pause_or_resume(self) -> None:
        self.data["playing"], self._started = not self.busy, self.system.clock.now()

    def cue(self, title: str) -> None:
        self.data.update(current=title, playing=True)
        self._started = self.system.clock.now()

    def play(self, title: str) -> None:
        self.cue(title)
        self.open("now_playing")

    def now_playing(self) -> Page:
        index = next(n for n, x in enumerate(_LIBRARY) if x["title"] == self.data["current"])
        each = _LIBRARY[index]
        position = (self.system.clock.now() - self._started) % each["seconds"] * self.busy
        frame = int(position * _FRAMES_A_SECOND) % _FRAMES if each["video"] else None
        label, icon = self._play_or_pause()
        before, after = (_LIBRARY[(index + step) % len(_LIBRARY)]["title"] for step in (-1, 1))
        body = (
            Picture(each["title"], 608, frame),
            Text(each["title"], 64, centred=True, id="title"),
            Text(each["artist"], centred=True, id="artist"),
            Text(minutes_and_seconds(position), centred=True, id="position"),
            strip(
                RoundButton("Previous", do(self.cue, before), "skip_previous"),
                RoundButton(label, do(self.pause_or_resume), icon, primary=True),
                RoundButton("Next", do(self.cue, after), "skip_next"),
            ),
            self.cycle("Repeat", "repeat", "Off", "All", "One"),
            Row("Details", "", go(self.details, each["title"])),
        )
        return Page("Now playing", body, actions=(more(self.track_sheet, each["title"]),))

    def details(self, title: str) -> Page:
        each = next(each for each in _LIBRARY if each["title"] == title)
        length = minutes_and_seconds(each["seconds"])
        return Page(title, (Row("Artist", each["artist"]), Row("Length", length)))

    def track_sheet(self, title: str) -> Sheet:
        verb = "Unlike" if title in self.data["liked"] else "Like"
        rows = (
            Row(verb, "", do(self.like, title), icon="thumb_up"),
            Row("Add to playlist", "", go(self.pick_playlist, title), icon="playlist_add"),
            Row("Details", "", go(self.details, title), icon="info"),
        )
        return Sheet(title, rows)

    def like(self, title: str) -> None:
        self.data["liked"] = sorted(set(self.data["liked"]) ^ {title})

    def pick_playlist(self, title: str) -> Dialog:
        names = [each["name"] for each in self.data["playlists"][-8:]]
        return Dialog("Add to playlist", tuple(Row(x, "", do(self.enter, x, title)) for x in names))

    def enter(self, playlist: str, title: str) -> None:
        self.add("entries", playlist=playlist, title=title)

    def create_playlist(self, name: str) -> None:
        self.add("playlists", name=name)

    def playlist(self, name: str) -> Page:
        titles = {each["title"] for each in self.data["entries"] if each["playlist"] == name}
        rows = tuple(self._row(each) for each in _LIBRARY if each["title"] in titles)
        return Page(name, rows or (Text("This playlist is empty", centred=True),))

    def settings(self) -> Page:
        rows = (
            self.choice("Equalizer", "equalizer", "Flat", "Bass boost", "Classical", "Vocal"),
            self.choice("Streaming quality", "quality", "Low", "Normal", "High"),
            self.switch("Gapless playback", "gapless"),
            Row("System volume", "", do(self.launch, "settings", "sound")),
        )
        return Page("Settings", rows)
