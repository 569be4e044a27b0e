"""An app that is made like a web page. It is there only on a phone with the `poor_tree` trait."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Button,
    Chip,
    Data,
    Icon,
    Page,
    Row,
    Sheet,
    Text,
    VirtualApp,
    Widget,
    do,
    go,
    radios,
    strip,
    table,
)

_BEDS = ("All", "Indoors", "Outdoors")
_PLANTS = (
    "Aloe Basil Chives Dahlia Elder Fennel Geranium Hazel Iris Jasmine Kale Lavender Mint Nettle"
    " Olive Parsley Quince Rosemary Sage Thyme"
)


class Garden(VirtualApp):
    """Its tabs and filters are no pages, so Back leaves the app. Its sheet lets Back through."""

    name = "Garden"
    package = "com.example.garden"
    icon = "yard"
    colour = "#2e7d32"
    single_activity = True

    def initial_data(self) -> Data:
        plants = ((name, _BEDS[1 + at % 2]) for at, name in enumerate(_PLANTS.split()))
        return {
            "plants": table("name bed", *plants),
            "entries": [],
            "frost_alerts": False,
            "weather_overview": False,
            "units": "Metric",
        }

    def home(self) -> Page:
        tabs = ("Plants", "yard"), ("Journal", "menu_book"), ("Account", "person")
        tab = self.open_screen.tab
        body = (self._plants, self._journal, self._account)[tab]()
        fab = Icon("edit", "Journal entry", do(self.begin_entry)) if tab == 1 else None
        return Page(tabs[tab][0], body, leave="none", tabs=tabs, fab=fab)

    def _plants(self) -> tuple[Widget, ...]:
        bed = self.open_screen.draft.get("bed") or "All"
        chips = (
            Chip(each, do(self.draft, "bed", "" if each == "All" else each), each == bed)
            for each in _BEDS
        )
        rows = (
            Row(
                f"{each['name']} details",
                tap=go(self.article, each["name"], "Water it once a week."),
                long_press=go(self.selection),
            )
            for each in self.data["plants"]
            if bed in ("All", each["bed"])
        )
        return strip(*chips), *rows

    def _journal(self) -> tuple[Widget, ...]:
        return (
            Text(f"Entries so far: {len(self.data['entries'])}"),
            Row("Seasons overview", tap=go(self.article, "Seasons", "Sow in spring.")),
        )

    def _account(self) -> tuple[Widget, ...]:
        unfolded = self.open_screen.draft.get("unfolded")
        return (
            Row("Settings", tap=go(self.settings)),
            Row("Advanced", tap=do(self.draft, "unfolded", not unfolded)),
            *([Text("Version 2.4"), Text("Region: Temperate")] if unfolded else []),
        )

    def settings(self) -> Page:
        shown = self.data["weather_overview"]
        rows = (
            self.switch("Frost information", "frost_alerts"),
            Row(
                "Weather overview",
                tap=do(self.put, "weather_overview", not shown),
                icon="star" if shown else "star_border",
            ),
            Row("Unit preferences", tap=go(self.units)),
        )
        return Page("Settings", rows)

    def units(self) -> Sheet:
        options = radios(("Metric", "Imperial"), self.data["units"], do(self.put, "units"))
        return Sheet("Units", options, takes_back=False)

    def begin_entry(self) -> None:
        self.add("entries", text="")
        self.open("editor")

    def editor(self) -> Page:
        rows = (Row(f"Prompt {n} details", tap=do(self.add_prompt)) for n in range(1, 12))
        return Page("Entry", (self.field("text", "What grew today?", lines=6), *rows))

    def add_prompt(self) -> None:
        self.add("entries", text="A prompt")

    def selection(self) -> Page:
        ticked = self.open_screen.draft
        rows = (
            Row(
                f"{each['name']} details",
                tap=do(self.draft, each["name"], not ticked.get(each["name"])),
                checked=bool(ticked.get(each["name"])),
                mark="CheckBox",
            )
            for each in self.data["plants"]
        )
        delete = strip(Button("Delete", do(self.put, "plants", ())))
        title = f"{sum(ticked.values())} selected"
        return Page(title, tuple(rows), leave="close", footer=(delete,))
