"""A trip planner with crowded screens. Its places and prices are made up."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Button,
    Card,
    Chip,
    Data,
    Header,
    Icon,
    Page,
    Picture,
    Row,
    Sheet,
    Text,
    Tile,
    VirtualApp,
    Widget,
    do,
    go,
    grid,
    radios,
    strip,
    table,
)

_CITIES = ("Lisbon", "Kyoto", "Oslo", "Rome", "Prague", "Vienna", "Porto", "Seville", "Dublin")
_KINDS = {
    "Hotels": ("hotel", "Grand", "Harbor Inn", "Garden Suites", "Old Town Hostel", "Park Lodge"),
    "Things to do": ("attractions", "Castle", "Art Museum", "River Cruise", "Food Tour", "Zoo"),
    "Restaurants": ("restaurant", "Bistro", "Fish House", "Noodle Bar", "Bakery", "Grill"),
}
_GUIDES = {
    "Flights": "flight", "Trains": "train", "Car hire": "directions_car", "Cruises": "sailing",
    "Weather": "wb_sunny", "Currency": "payments", "Visas": "badge", "Insurance": "shield",
    "Forums": "forum", "Events": "festival", "Maps": "map", "Deals": "local_offer",
}  # fmt: skip
_THEMES = (
    "Beaches",
    "Culture",
    "Food",
    "Hiking",
    "Family",
    "Nightlife",
    "Budget",
    "Luxury",
    "Winter",
    "Islands",
    "Romance",
    "Wellness",
    "Road trips",
    "Weekend",
)
_AMENITIES = (
    "Wi-Fi",
    "Breakfast",
    "Parking",
    "Pets",
    "Step-free",
    "Open late",
    "Outdoors",
    "For kids",
    "Quiet",
    "Central",
    "Views",
    "Groups",
)
_ORDERS = ("Recommended", "Lowest price", "Top rated")
_TABS = (("Explore", "explore"), ("Saved", "favorite"), ("Plans", "luggage"), ("Account", "person"))


def _places(city: str, kind: str) -> list[Data]:
    shift = _CITIES.index(city)
    lowest, step = (70, 23) if kind == "Hotels" else (12, 7)
    return [
        {
            "name": f"{city} {name}",
            "price": lowest + step * ((n * 2 + shift + 1) % 5) + shift,
            "rating": (40 + (n * 3 + shift * 2 + 1) % 10) / 10,
            "opens": f"{8 + (n + shift) % 4}:30 AM",
            "amenities": [x for k, x in enumerate(_AMENITIES) if (k + n + shift) % 3],
        }
        for n, name in enumerate(_KINDS[kind][1:])
    ]


class Trips(VirtualApp):
    name = "Trips"
    package = "com.example.trips"
    icon = "flight"
    colour = "#00875a"
    single_activity = True

    def initial_data(self) -> Data:
        return {
            "saved": [],
            "plans": table("name", ("Summer break",)),
            "stops": table("plan place", ("Summer break", "Porto Castle")),
            "bookings": [],
            "currency": "USD",
            "units": "Kilometers",
            "price_alerts": False,
        }

    def home(self) -> Page:
        tab = self.open_screen.tab
        body = (self._explore, self._saved, self._plans, self._account)[tab]()
        actions = (
            Icon("search", "Search", go(self.search)),
            Icon("notifications", "Inbox", go(self.article, "Inbox", "No new messages")),
            Icon("help_outline", "Help", go(self.article, "Help", "Pick a city to start a plan.")),
        )
        new = go(self.ask, "New plan", "Plan name", "", do(self.create_plan))
        fab = Icon("add", "New plan", new) if tab == 2 else None
        return Page("Trips", tuple(body), leave="none", actions=actions, tabs=_TABS, fab=fab)

    def _guides(self, city: str, count: int) -> list[Tile]:
        return [
            Tile(name, go(self.article, name, f"{name} for {city}: check before you travel."), icon)
            for name, icon in list(_GUIDES.items())[:count]
        ]

    def _kinds(self, city: str) -> list[Tile]:
        return [
            Tile(kind, go(self.results, city, kind), icon) for kind, (icon, *_) in _KINDS.items()
        ]

    def _card(self, city: str) -> Card:
        return Card(city, go(self.city, city), f"From ${180 + 37 * _CITIES.index(city)}")

    def _explore(self) -> list[Widget]:
        kinds = [Tile(kind, go(self.where, kind), icon) for kind, (icon, *_) in _KINDS.items()]
        return [
            *grid(5, *kinds, *self._guides("your trip", 12)),
            Header("Browse by interest"),
            *grid(5, *(Chip(theme, go(self.theme, theme)) for theme in _THEMES)),
            Header("Popular destinations"),
            *grid(5, *map(self._card, _CITIES)),
        ]

    def where(self, kind: str) -> Page:
        rows = (Row(city, "", go(self.results, city, kind), icon="place") for city in _CITIES)
        return Page(f"{kind}: where to?", tuple(rows))

    def theme(self, name: str) -> Page:
        return Page(name, tuple(grid(3, *map(self._card, _CITIES[_THEMES.index(name) % 3 :: 3]))))

    def search(self) -> Page:
        field = self.field("query", "Where to?", autofocus=True)
        query = self.typed("query").casefold()
        rows = [
            Row(x, "City", go(self.city, x), icon="place") for x in _CITIES if query in x.casefold()
        ]
        rows += [
            Row(f"{city} {name}", kind, go(self.place, city, kind, f"{city} {name}"), icon=icon)
            for city in _CITIES
            for kind, (icon, *names) in _KINDS.items()
            for name in names
            if query and query in f"{city} {name}".casefold()
        ]
        return Page("Search", (field, *rows))

    def city(self, city: str) -> Page:
        body: list[Widget] = [*grid(5, *self._kinds(city), *self._guides(city, 12))]
        for kind, (icon, *_) in _KINDS.items():
            cards = (
                Card(
                    each["name"].removeprefix(f"{city} "),
                    go(self.place, city, kind, each["name"]),
                    f"${each['price']}",
                    icon,
                )
                for each in _places(city, kind)
            )
            body += [Header(f"Popular {kind.lower()}"), strip(*cards)]
        actions = Icon("search", "Search", go(self.search)), self._share(city), self._heart(city)
        return Page(city, (*grid(4, *self._nearby(city)), *body), actions=actions)

    def _nearby(self, city: str) -> list[Chip]:
        return [Chip(other, go(self.city, other)) for other in _CITIES if other != city]

    def _share(self, name: str) -> Icon:
        return Icon("share", "Share", do(self.launch, "messages", "compose", name))

    def _heart(self, name: str) -> Icon:
        saved = name in self.data["saved"]
        icon, verb = ("favorite", "Unsave") if saved else ("favorite_border", "Save")
        return Icon(icon, f"{verb} {name}", do(self.save, name))

    def save(self, name: str) -> None:
        self.data["saved"] = sorted(set(self.data["saved"]) ^ {name})

    def results(self, city: str, kind: str) -> Page:
        draft = self.open_screen.draft
        order, wanted = draft.get("order", _ORDERS[0]), {x for x in _AMENITIES if draft.get(x)}
        places = [each for each in _places(city, kind) if wanted <= set(each["amenities"])]
        if order != "Recommended":
            places.sort(key=lambda x: x["price"] if order == "Lowest price" else -x["rating"])
        filters = (Chip(x, do(self.draft, x, x not in wanted), x in wanted) for x in _AMENITIES)
        rows = (
            Row(
                each["name"],
                f"Rated {each['rating']}",
                go(self.place, city, kind, each["name"]),
                icon=_KINDS[kind][0],
                avatar=True,
                note=f"${each['price']}",
                button=self._heart(each["name"]),
            )
            for each in places
        )
        nearby = (Chip(x, do(self.replace, "results", x, kind)) for x in _CITIES if x != city)
        body = (
            *grid(4, *filters),
            Header(f"{len(places)} places · {order}"),
            *rows,
            Header("Other cities"),
            *grid(4, *nearby),
            *grid(5, *self._guides(city, 10)),
        )
        return Page(
            f"{kind} in {city}", body, actions=(Icon("sort", "Sort", go(self.sort, order)),)
        )

    def sort(self, order: str) -> Sheet:
        return Sheet("Sort by", radios(_ORDERS, order, do(self.draft, "order")))

    def place(self, city: str, kind: str, name: str) -> Page:
        places = _places(city, kind)
        each = next(place for place in places if place["name"] == name)
        topics = {
            "Reviews": ("reviews", f"Rated {each['rating']} by {each['price'] * 7} travelers"),
            "Hours": ("schedule", f"Opens at {each['opens']} every day"),
            "Directions": ("directions", f"{each['price'] % 9 + 2} minutes from the station"),
            "Photos": ("photo", "No traveler photos yet"),
            "Policies": ("policy", "Free cancellation until the day before"),
        }
        similar = (
            Card(
                x["name"].removeprefix(f"{city} "),
                go(self.place, city, kind, x["name"]),
                f"${x['price']}",
            )
            for x in places
            if x is not each
        )
        body = (
            Picture(name, 300),
            Text(f"Rated {each['rating']} · ${each['price']} · {city}", id="facts"),
            strip(
                *(Tile(x, go(self.article, x, text), icon) for x, (icon, text) in topics.items())
            ),
            Header("Features"),
            *grid(4, *(Chip(x, None) for x in each["amenities"])),
            Header("Similar places"),
            strip(*similar),
            *grid(4, *self._nearby(city)),
            *grid(5, *self._guides(city, 10)),
        )
        buttons = strip(
            Button("Add to plan", go(self.pick_plan, name)),
            Button("Book now", do(self.book, name), primary=True),
        )
        return Page(name, body, actions=(self._share(name), self._heart(name)), footer=(buttons,))

    def pick_plan(self, place: str) -> Sheet:
        rows = (
            Row(plan["name"], "", do(self.add_stop, plan["name"], place), icon="luggage")
            for plan in self.data["plans"][-8:]
        )
        return Sheet("Add to plan", tuple(rows))

    def add_stop(self, plan: str, place: str) -> None:
        self.add("stops", plan=plan, place=place)
        self.toast(f"Added to {plan}")

    def book(self, place: str) -> None:
        self.add("bookings", place=place)
        self.replace("article", "Booking confirmed", f"You have booked {place}.")

    def _saved(self) -> list[Widget]:
        rows: list[Widget] = [Row(name, button=self._heart(name)) for name in self.data["saved"]]
        return rows or [Text("Places that you save appear here", centred=True)]

    def _plans(self) -> list[Widget]:
        names = [plan["name"] for plan in self.data["plans"]]
        return [Row(name, "", go(self.plan, name), icon="luggage") for name in names]

    def create_plan(self, name: str) -> None:
        self.add("plans", name=name)

    def plan(self, name: str) -> Page:
        rows = (
            Row(x["place"], button=Icon("delete", "Remove", do(self.remove, "stops", x["id"])))
            for x in self.data["stops"]
            if x["plan"] == name
        )
        return Page(name, tuple(rows) or (Text("No stops yet", centred=True),))

    def _account(self) -> list[Widget]:
        booked = [each["place"] for each in self.data["bookings"]] or ["No bookings yet"]
        return [
            Row("Bookings", "", go(self.article, "Bookings", *booked), icon="receipt"),
            Row("Preferences", "", go(self.preferences), icon="tune"),
        ]

    def preferences(self) -> Page:
        rows = (
            self.choice("Currency", "currency", "USD", "EUR", "GBP", "JPY"),
            self.cycle("Units", "units", "Kilometers", "Miles"),
            self.switch("Price alerts", "price_alerts"),
        )
        return Page("Preferences", rows)
