"""An audio recorder. Leaving its recording screen throws the take away."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Data,
    Dialog,
    Menu,
    Page,
    RoundButton,
    Row,
    Space,
    Text,
    VirtualApp,
    do,
    go,
    minutes_and_seconds,
    more,
    strip,
    table,
)


class Recorder(VirtualApp):
    name = "Audio Recorder"
    package = "com.example.recorder"
    icon = "mic"
    colour = "#d93025"
    _started = 0.0

    def initial_data(self) -> Data:
        return {
            "recordings": table(
                "name seconds format played",
                ("Lecture 3", 2712, "M4A", True),
                ("Song idea", 48, "WAV", False),
                ("Interview", 1325, "M4A", True),
                ("Birdsong", 95, "WAV", False),
            ),
            "recording": False,
            "format": "M4A",
            "sample_rate": "44.1 kHz",
            "channels": "Stereo",
            "keep_screen_on": False,
            "noise_reduction": False,
        }

    def home(self) -> Page:
        body = (
            Space(420),
            Text("00:00", 200, centred=True, id="timer"),
            Text(f"{self.data['format']}, {self.data['sample_rate']}", centred=True),
        )
        controls = strip(
            RoundButton("Settings", go(self.settings), "settings"),
            RoundButton("Record", do(self.start), "mic", primary=True),
            RoundButton("Recordings", go(self.recordings), "list"),
        )
        return Page("Audio Recorder", body, leave="none", footer=(controls, Space(120)))

    def start(self) -> None:
        self.data["recording"], self._started = True, self.system.clock.now()
        self.open("take")

    def _elapsed(self) -> int:
        return int(self.system.clock.now() - self._started)

    def take(self) -> Page:
        body = (
            Space(420),
            Text(minutes_and_seconds(self._elapsed()), 200, centred=True, id="timer"),
            Text("Recording…", centred=True),
        )
        controls = strip(
            RoundButton("Discard", do(self.discard), "delete"),
            RoundButton("Stop", do(self.stop), "stop", primary=True),
        )
        footer = controls, Space(120)
        return Page("Audio Recorder", body, leave="none", footer=footer, on_back=do(self.discard))

    def discard(self) -> None:
        self.data["recording"] = False
        self.close()

    def stop(self) -> None:
        name = f"Recording {len(self.data['recordings']) + 1}"
        seconds, format = max(self._elapsed(), 1), self.data["format"]
        id = self.add("recordings", name=name, seconds=seconds, format=format, played=False)
        self.discard()
        self.open("rename", id)

    def rename(self, id: int) -> Dialog:
        name = self.item("recordings", id)["name"]
        return self.ask("Recording name", "Name", name, do(self.update, "recordings", id, "name"))

    def recordings(self) -> Page:
        rows = (
            Row(
                each["name"],
                each["format"],
                go(self.details, each["id"]),
                icon="graphic_eq",
                note=minutes_and_seconds(each["seconds"]),
            )
            for each in reversed(self.data["recordings"])
        )
        return Page("Recordings", tuple(rows))

    def details(self, id: int) -> Page:
        each = self.item("recordings", id)
        body = (
            strip(RoundButton("Play", do(self.play, id), "play_arrow", primary=True)),
            Row("Duration", minutes_and_seconds(each["seconds"])),
            Row("Format", each["format"]),
            Row("Size", f"{each['seconds'] * 16} kB"),
        )
        return Page(each["name"], body, actions=(more(self.menu, id),))

    def play(self, id: int) -> None:
        self.update("recordings", id, "played", True)
        self.toast("Playing")

    def menu(self, id: int) -> Menu:
        delete = do(self.remove, "recordings", id)
        ask = go(self.confirm, "Delete recording?", "This cannot be undone.", "Delete", delete)
        return Menu((("Rename", go(self.rename, id)), ("Delete", ask)))

    def settings(self) -> Page:
        rows = (
            self.choice("Recording format", "format", "M4A", "WAV", "3GP"),
            self.choice("Sample rate", "sample_rate", "16 kHz", "22 kHz", "44.1 kHz", "48 kHz"),
            self.cycle("Channels", "channels", "Stereo", "Mono"),
            self.switch("Keep screen on", "keep_screen_on", "While recording"),
            Row("Advanced", "", go(self.advanced)),
            Row("About", "", go(self.article, "About", "Audio Recorder 1.9.4")),
        )
        return Page("Settings", rows)

    def advanced(self) -> Page:
        return Page("Advanced", (self.switch("Noise reduction", "noise_reduction"),))
