"""An address book that can place calls. Its people are made up."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Data,
    Header,
    Icon,
    Menu,
    Page,
    Picture,
    RoundButton,
    Row,
    Space,
    Text,
    Tile,
    VirtualApp,
    Widget,
    do,
    go,
    more,
    strip,
    table,
)

_DETAILS = {"name": "Name", "phone": "Phone", "email": "Email", "company": "Company"}
_PEOPLE = (
    ("Aisha Khan", "Northwind"), ("Ben Okafor", ""), ("Carla Rossi", "Studio Verde"),
    ("Daniel Park", "Northwind"), ("Elif Demir", ""), ("Grace Liu", "Harbor Clinic"),
    ("Hugo Martin", ""), ("Ines Costa", "Blue Finch"), ("Jonas Berg", ""), ("Lena Fischer", ""),
    ("Marco Silva", "Silva Plumbing"), ("Nora Haddad", ""), ("Priya Nair", "Blue Finch"),
    ("Sam Whitaker", ""), ("Tom Becker", "Northwind"), ("Yuki Tanaka", "Paper Crane"),
    ("Zoe Adams", ""),
)  # fmt: skip


class Contacts(VirtualApp):
    name = "Contacts"
    package = "com.android.contacts"
    icon = "person"
    colour = "#1967d2"

    def initial_data(self) -> Data:
        people = (
            (name, f"555-01{10 + n * 5}", f"{name.split()[0].lower()}@example.com", company, n == 9)
            for n, (name, company) in enumerate(_PEOPLE)
        )
        return {
            "contacts": table("name phone email company starred", *people),
            "calls": [],
            "blocked": [],
            "sort_by": "First name",
            "show_companies": False,
        }

    def _rows(self, people: list[Data]) -> list[Row]:
        word = 0 if self.data["sort_by"] == "First name" else -1
        return [
            Row(
                each["name"],
                each["company"] if self.data["show_companies"] else "",
                go(self.contact, each["id"]),
                avatar=True,
            )
            for each in sorted(people, key=lambda each: each["name"].casefold().split()[word])
        ]

    def home(self) -> Page:
        everyone = self.data["contacts"]
        if self.open_screen.tab == 2:
            rows = [
                Row("Blocked numbers", "", go(self.blocked), icon="block"),
                Row("Export to file", "", do(self.export), icon="download"),
                Row("Settings", "", go(self.settings), icon="settings"),
            ]
        else:
            rows = self._rows(
                [each for each in everyone if each["starred"] or not self.open_screen.tab]
            )
        return Page(
            "Contacts",
            tuple(rows),
            leave="none",
            actions=(Icon("search", "Search contacts", go(self.search)),),
            tabs=(("Contacts", "person"), ("Favorites", "star"), ("Organize", "build")),
            fab=None if self.open_screen.tab else Icon("add", "Create contact", go(self.editor, 0)),
        )

    def search(self) -> Page:
        field = self.field("query", "Search contacts", autofocus=True)
        query = self.typed("query").casefold()
        found = [
            each
            for each in self.data["contacts"]
            if query and any(query in each[key].casefold() for key in _DETAILS)
        ]
        return Page("Search", (field, *self._rows(found)))

    def contact(self, id: int) -> Page:
        each = self.item("contacts", id)
        call = do(self.call, each["name"])
        body: list[Widget] = [
            Picture(each["name"], 420),
            Text(each["name"], 72, centred=True, id="name"),
            strip(
                Tile("Call", call, "call"),
                Tile("Text", do(self.launch, "messages", "conversation", each["name"]), "chat"),
            ),
            Header("Contact info"),
        ]
        if each["phone"]:
            body.append(Row(each["phone"], "Mobile", call, icon="call"))
        body += [
            Row(each[key], _DETAILS[key], icon=icon)
            for key, icon in (("email", "mail"), ("company", "business"))
            if each[key]
        ]
        star = do(self.update, "contacts", id, "starred", not each["starred"])
        actions = (
            Icon("edit", "Edit contact", go(self.editor, id)),
            Icon("star", "Remove from favorites", star)
            if each["starred"]
            else Icon("star_border", "Add to favorites", star),
            more(self.menu, id),
        )
        return Page("", tuple(body), actions=actions)

    def menu(self, id: int) -> Menu:
        each, delete = self.item("contacts", id), do(self.remove, "contacts", id)
        block = do(self.block, each["phone"])
        return Menu(
            (
                (
                    "Share",
                    do(self.launch, "messages", "compose", f"{each['name']} {each['phone']}"),
                ),
                ("Block number", go(self.confirm, "Block number?", each["phone"], "Block", block)),
                ("Delete", go(self.confirm, "Delete contact?", each["name"], "Delete", delete)),
            )
        )

    def block(self, phone: str) -> None:
        self.add("blocked", phone=phone)

    def blocked(self) -> Page:
        rows = [Row(each["phone"], icon="block") for each in self.data["blocked"]]
        return Page("Blocked numbers", tuple(rows) or (Text("No blocked numbers", centred=True),))

    def export(self) -> None:
        files = self.system.apps["files"]
        files.add("files", name="contacts.vcf", folder="Downloads", size="4 kB", starred=False)
        self.toast("Saved to Downloads")

    def call(self, name: str) -> None:
        self.add("calls", name=name)
        self.open("in_call", name)

    def in_call(self, name: str) -> Page:
        body = Space(300), Text(name, 96, centred=True), Text("Call in progress", centred=True)
        end = strip(RoundButton("End call", do(self.close), "call_end", primary=True))
        return Page("", body, leave="none", footer=(end, Space(160)))

    def editor(self, id: int) -> Page:
        each = self.item("contacts", id) if id else {}
        fields = (self.field(key, hint, each.get(key, "")) for key, hint in _DETAILS.items())
        save = Icon("check", "Save", do(self.save, id))
        title = "Edit contact" if id else "Create contact"
        return Page(title, tuple(fields), leave="close", actions=(save,))

    def save(self, id: int) -> None:
        values = {key: self.typed(key) for key in _DETAILS}
        if not values["name"]:
            self.toast("Enter a name")
        elif id:
            self.item("contacts", id).update(values)
            self.close()
        else:
            self.replace("contact", self.add("contacts", **values, starred=False))

    def settings(self) -> Page:
        rows = (
            self.choice("Sort by", "sort_by", "First name", "Last name"),
            self.switch("Show companies", "show_companies", "Under each name in the list"),
        )
        return Page("Settings", rows)
