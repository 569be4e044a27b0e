"""Alarms, a world clock, a timer and a stopwatch."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Button,
    Chip,
    Data,
    Dialog,
    Header,
    Icon,
    Menu,
    Page,
    RoundButton,
    Row,
    Space,
    Text,
    VirtualApp,
    Widget,
    do,
    go,
    minutes_and_seconds,
    more,
    parse_time,
    radios,
    strip,
    table,
)

#: Hours ahead of the phone's own time.
_CITIES = {
    "Berlin": 1,
    "Cairo": 2,
    "Lima": -6,
    "Nairobi": 2,
    "New York": -5,
    "Seoul": 8,
    "Sydney": 9,
}
_REPEATS = ("Once", "Every day", "Weekdays", "Weekends")
_TABS = (
    ("Alarm", "alarm"),
    ("Clock", "schedule"),
    ("Timer", "hourglass_bottom"),
    ("Stopwatch", "timer"),
)


class Clock(VirtualApp):
    name = "Clock"
    package = "com.android.deskclock"
    icon = "schedule"
    colour = "#1a73e8"
    _stopwatch_started = _timer_started = 0.0

    def initial_data(self) -> Data:
        return {
            "alarms": table(
                "time label repeat on",
                ("06:45", "Gym", "Weekdays", False),
                ("07:30", "Work", "Weekdays", True),
                ("09:00", "Market", "Weekends", False),
                ("21:15", "Medicine", "Every day", True),
            ),
            "cities": table("name", ("New York",)),
            "timer_minutes": 0,
            "stopwatch_running": False,
            "stopwatch_seconds": 0,
            "style": "Digital",
            "show_seconds": True,
            "snooze": "10 minutes",
            "week_starts": "Monday",
            "timer_vibrates": False,
        }

    def home(self) -> Page:
        tab = self.open_screen.tab
        body = (self._alarms, self._world, self._timer, self._stopwatch)[tab]()
        fabs = (
            Icon("add", "Add alarm", go(self.editor, 0)),
            Icon("add", "Add city", go(self.cities)),
        )
        fab = fabs[tab] if tab < len(fabs) else None
        actions = (more(self.menu),)
        return Page(_TABS[tab][0], tuple(body), leave="none", actions=actions, tabs=_TABS, fab=fab)

    def menu(self) -> Menu:
        help = go(self.article, "Help", "Tap an alarm to change its time, label or days.")
        return Menu((("Settings", go(self.settings)), ("Help", help)))

    def _alarms(self) -> list[Widget]:
        return [
            Row(
                self.system.format_time(each["time"]),
                " · ".join(filter(None, (each["label"], each["repeat"]))),
                go(self.editor, each["id"]),
                bold=each["on"],
                checked=each["on"],
                flip=do(self.update, "alarms", each["id"], "on", not each["on"]),
            )
            for each in sorted(self.data["alarms"], key=lambda each: each["time"])
        ]

    def editor(self, id: int) -> Page:
        alarm = self.item("alarms", id) if id else {"time": "", "label": "", "repeat": "Once"}
        repeat = self.open_screen.draft.setdefault("repeat", alarm["repeat"])
        body: list[Widget] = [
            self.field("time", "Time", alarm["time"] and self.system.format_time(alarm["time"])),
            self.field("label", "Label", alarm["label"]),
            Row("Repeat", repeat, go(self.repeats, repeat), icon="repeat"),
        ]
        if id:
            body.append(Row("Delete", "", do(self.remove, "alarms", id), icon="delete"))
        save = Icon("check", "Save", do(self.save, id))
        return Page(
            "Edit alarm" if id else "New alarm", tuple(body), leave="close", actions=(save,)
        )

    def repeats(self, chosen: str) -> Dialog:
        return Dialog("Repeat", radios(_REPEATS, chosen, do(self.draft, "repeat")))

    def save(self, id: int) -> None:
        time = parse_time(self.typed("time"))
        if time is None:
            self.toast("Enter a time such as 7:30 AM")
            return
        alarm = self.item("alarms", id or self.add("alarms"))
        alarm.update(time=time, label=self.typed("label"), repeat=self.typed("repeat"), on=True)
        self.close()

    def _time_in(self, city: str) -> str:
        now = self.system.date_and_time()
        return self.system.format_time(f"{(now.hour + _CITIES.get(city, 0)) % 24:02}:{now:%M}")

    def _world(self) -> list[Widget]:
        now = self.system.date_and_time()
        time = self._time_in("")
        if self.data["show_seconds"]:
            time = time.replace(f":{now:%M}", f":{now:%M:%S}")
        names = [city["name"] for city in self.data["cities"]]
        rows = [Row(name, f"{_CITIES[name]:+} hours", note=self._time_in(name)) for name in names]
        return [Text(time, 150, centred=True, id="digital_clock"), Space(), *rows]

    def cities(self) -> Page:
        chosen = {city["name"] for city in self.data["cities"]}
        rows = (
            Row(name, "", do(self.pick, name), checked=name in chosen, mark="CheckBox")
            for name in _CITIES
        )
        return Page("Cities", tuple(rows))

    def pick(self, name: str) -> None:
        others = [city for city in self.data["cities"] if city["name"] != name]
        if others == self.data["cities"]:
            self.add("cities", name=name)
        else:
            self.data["cities"] = others

    def _timer(self) -> list[Widget]:
        if minutes := self.data["timer_minutes"]:
            left = max(minutes * 60 - (self.system.clock.now() - self._timer_started), 0)
            cancel = strip(RoundButton("Cancel timer", do(self.put, "timer_minutes", 0), "close"))
            return [Space(300), Text(minutes_and_seconds(left), 200, centred=True), cancel]
        presets = (Chip(f"{n} min", do(self.start_timer, n)) for n in (1, 5, 10, 30))
        start = strip(Button("Start", do(self.start_timer, 0), primary=True))
        return [self.field("minutes", "Minutes"), strip(*presets), start]

    def start_timer(self, minutes: int) -> None:
        typed = self.typed("minutes")
        if not minutes and not (typed.isdecimal() and len(typed) <= 3):
            self.toast("Enter a number of minutes")
            return
        self.data["timer_minutes"] = minutes or int(typed)
        self._timer_started = self.system.clock.now()
        self.hide_keyboard()

    def _stopwatch_seconds(self) -> int:
        running = self.system.clock.now() - self._stopwatch_started
        return int(self.data["stopwatch_seconds"] + running * self.data["stopwatch_running"])

    def _stopwatch(self) -> list[Widget]:
        label, icon = (
            ("Pause", "pause") if self.data["stopwatch_running"] else ("Start", "play_arrow")
        )
        controls = strip(
            RoundButton("Reset", do(self.reset), "replay"),
            RoundButton(label, do(self.start_or_pause), icon, primary=True),
        )
        time = minutes_and_seconds(self._stopwatch_seconds())
        return [Space(300), Text(time, 200, centred=True, id="stopwatch_time"), controls]

    def start_or_pause(self) -> None:
        self.data["stopwatch_seconds"] = self._stopwatch_seconds()
        self.data["stopwatch_running"] = not self.data["stopwatch_running"]
        self._stopwatch_started = self.system.clock.now()

    def reset(self) -> None:
        self.data.update(stopwatch_seconds=0, stopwatch_running=False)

    def settings(self) -> Page:
        rows = (
            Header("Clock"),
            self.choice("Style", "style", "Digital", "Analog"),
            self.switch("Display time with seconds", "show_seconds"),
            Row("Change date & time", "", do(self.launch, "settings", "date_time")),
            Header("Alarms"),
            self.choice("Snooze length", "snooze", *(f"{n} minutes" for n in (5, 10, 15, 20))),
            self.choice("Start week on", "week_starts", "Saturday", "Sunday", "Monday"),
            Header("Timers"),
            self.switch("Timer vibrate", "timer_vibrates"),
        )
        return Page("Settings", rows)
