"""A calendar of one month."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Data,
    Day,
    Dialog,
    Header,
    Icon,
    Menu,
    Page,
    Row,
    VirtualApp,
    do,
    go,
    grid,
    more,
    parse_time,
    strip,
    table,
)

_MONTH, _DAYS, _TODAY = "May", 31, 14
#: The month begins on a Thursday.
_BLANK_DAYS = 3
_DETAILS = {"title": "Title", "time": "Time", "place": "Location"}


class Calendar(VirtualApp):
    name = "Calendar"
    package = "com.android.calendar"
    icon = "event"
    colour = "#3367d6"

    def initial_data(self) -> Data:
        return {
            "events": table(
                "title day time place",
                ("Team stand-up", 14, "10:30", "Room 4B"),
                ("Dentist", 16, "15:00", "Harbor Clinic"),
                ("Dinner with Lena", 17, "19:00", "Olive Tree"),
                ("Yoga class", 20, "18:15", "Riverside Studio"),
                ("Car service", 22, "08:45", "Miller Garage"),
                ("Book club", 27, "20:00", "Central Library"),
            ),
            "reminder": "10 minutes before",
            "week_numbers": False,
        }

    def _rows(self, events: list[Data]) -> list[Row]:
        return [
            Row(each["title"], self._when(each), go(self.event, each["id"]), icon="event")
            for each in sorted(events, key=lambda each: (each["day"], each["time"]))
        ]

    def _when(self, event: Data) -> str:
        time = self.system.format_time(event["time"]) if event["time"] else "all day"
        return f"{_MONTH} {event['day']}, {time}"

    def home(self) -> Page:
        chosen, events = self.open_screen.draft.setdefault("day", _TODAY), self.data["events"]
        busy = {each["day"] for each in events}
        days = (
            Day(str(n), do(self.draft, "day", n), f"{_MONTH} {n}", n == chosen, n in busy)
            for n in range(1, _DAYS + 1)
        )
        month = (
            strip(*(Day(letter, None) for letter in "MTWTFSS")),
            *grid(7, *[Day("", None)] * _BLANK_DAYS, *days),
            Header(f"Events on {_MONTH} {chosen}"),
            *self._rows([each for each in events if each["day"] == chosen]),
        )
        return Page(
            f"{_MONTH} 2025",
            tuple(self._rows(events)) if self.open_screen.tab else month,
            leave="none",
            actions=(Icon("today", "Today", do(self.draft, "day", _TODAY)), more(self.menu)),
            tabs=(("Month", ""), ("Schedule", "")),
            fab=Icon("add", "New event", go(self.editor, 0, chosen)),
        )

    def menu(self) -> Menu:
        return Menu((("Refresh", do(self.toast, "Up to date")), ("Settings", go(self.settings))))

    def event(self, id: int) -> Page:
        each, delete = self.item("events", id), do(self.remove, "events", id)
        body = (
            Row(self._when(each), icon="schedule"),
            Row(each["place"] or "No location", icon="place"),
        )
        actions = (
            Icon("edit", "Edit", go(self.editor, id, each["day"])),
            Icon(
                "delete",
                "Delete",
                go(self.confirm, "Delete event?", each["title"], "Delete", delete),
            ),
        )
        return Page(each["title"], body, leave="close", actions=actions)

    def editor(self, id: int, day: int) -> Page:
        each = self.item("events", id) if id else {}
        fields = [self.field(key, hint, each.get(key, "")) for key, hint in _DETAILS.items()]
        day = self.open_screen.draft.setdefault("day", day)
        date = Row("Date", f"{_MONTH} {day}", go(self.pick_day, day), icon="event")
        save = Icon("check", "Save", do(self.save, id))
        title = "Edit event" if id else "New event"
        return Page(title, (*fields, date), leave="close", actions=(save,))

    def pick_day(self, chosen: int) -> Dialog:
        days = (
            Day(str(n), do(self.draft, "day", n), f"{_MONTH} {n}", n == chosen)
            for n in range(1, _DAYS + 1)
        )
        return Dialog("Select date", tuple(grid(7, *[Day("", None)] * _BLANK_DAYS, *days)))

    def save(self, id: int) -> None:
        time = self.typed("time") and parse_time(self.typed("time"))
        if time is None or not self.typed("title"):
            self.toast("Enter a title, and a time such as 2:30 PM")
            return
        event = self.item("events", id or self.add("events"))
        event.update(
            {key: self.typed(key) for key in _DETAILS}, time=time, day=self.open_screen.draft["day"]
        )
        self.close()

    def settings(self) -> Page:
        reminders = ("None", "10 minutes before", "30 minutes before", "1 hour before")
        rows = (
            self.choice("Default reminder", "reminder", *reminders),
            self.switch("Show week numbers", "week_numbers"),
        )
        return Page("Settings", rows)
