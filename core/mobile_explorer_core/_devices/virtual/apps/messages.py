"""Text messages. Opening a conversation marks it read."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Bubble,
    Data,
    Icon,
    Menu,
    Page,
    Row,
    Text,
    VirtualApp,
    do,
    go,
    more,
    table,
)


class Messages(VirtualApp):
    name = "Messages"
    package = "com.android.messaging"
    icon = "chat"
    colour = "#0b80d0"

    def initial_data(self) -> Data:
        return {
            "messages": table(
                "person text sent read",
                ("Marco Silva", "I can fix the tap on Friday at 2 PM", False, True),
                ("Grace Liu", "Your check-up is in room 214", False, True),
                ("Grace Liu", "Thank you!", True, True),
                ("Tom Becker", "Did you get the slides?", True, True),
                ("Tom Becker", "Yes, they look good", False, True),
                ("Parcel Service", "Your pickup code is 7305", False, True),
                ("Parcel Service", "The locker is open until 10 PM", False, True),
                ("Lena Fischer", "Dinner on Saturday?", False, True),
                ("Lena Fischer", "Sure, where?", True, True),
                ("Lena Fischer", "Olive Tree at 7", False, False),
                ("Priya Nair", "Can you call me when you're free?", False, False),
            ),
            "archived": [],
            "delivery_reports": False,
            "sounds": True,
            "link_previews": True,
            "spam_protection": True,
        }

    def _threads(self, archived: bool) -> tuple[Row, ...]:
        latest: dict[str, Data] = {}
        for message in reversed(self.data["messages"]):
            latest.setdefault(message["person"], message)
        return tuple(
            Row(
                person,
                ("You: " if message["sent"] else "") + message["text"],
                do(self.read, person),
                avatar=True,
                bold=not message["read"],
                note="" if message["read"] else "New",
            )
            for person, message in latest.items()
            if (person in self.data["archived"]) == archived
        )

    def home(self) -> Page:
        actions = Icon("search", "Search", go(self.search)), more(self.menu)
        start = Icon("chat", "Start chat", go(self.compose, ""))
        return Page("Messages", self._threads(False), leave="none", actions=actions, fab=start)

    def menu(self) -> Menu:
        return Menu(
            (
                ("Archived", go(self.archive_page)),
                ("Mark all as read", do(self.mark_read, "")),
                ("Settings", go(self.settings)),
            )
        )

    def archive_page(self) -> Page:
        return Page("Archived", self._threads(True) or (Text("Nothing archived", centred=True),))

    def search(self) -> Page:
        field = self.field("query", "Search messages", autofocus=True)
        query = self.typed("query").casefold()
        rows = (
            Row(each["person"], each["text"], do(self.read, each["person"]), avatar=True)
            for each in self.data["messages"]
            if query and query in f"{each['person']} {each['text']}".casefold()
        )
        return Page("Search", (field, *rows))

    def mark_read(self, person: str) -> None:
        for message in self.data["messages"]:
            if person in ("", message["person"]):
                message["read"] = True

    def read(self, person: str) -> None:
        self.mark_read(person)
        self.open("conversation", person)

    def conversation(self, person: str) -> Page:
        thread = [each for each in self.data["messages"] if each["person"] == person]
        send = Icon("send", "Send", do(self.send, person))
        return Page(
            person,
            tuple(Bubble(each["text"], each["sent"]) for each in thread),
            actions=(Icon("call", "Call", do(self.call, person)), more(self.thread_menu, person)),
            footer=(self.field("message", "Text message", button=send),),
        )

    def call(self, person: str) -> None:
        self.system.apps["contacts"].add("calls", name=person)
        self.launch("contacts", "in_call", person)

    def thread_menu(self, person: str) -> Menu:
        verb = "Unarchive" if person in self.data["archived"] else "Archive"
        delete = do(self.delete, person)
        ask = go(self.confirm, "Delete conversation?", "This cannot be undone.", "Delete", delete)
        return Menu(((verb, do(self.archive, person)), ("Delete", ask)))

    def archive(self, person: str) -> None:
        self.data["archived"] = sorted(set(self.data["archived"]) ^ {person})
        self.restart()

    def delete(self, person: str) -> None:
        self.data["messages"] = [each for each in self.data["messages"] if each["person"] != person]
        self.restart()

    def compose(self, text: str) -> Page:
        to = self.field("to", "To", autofocus=True)
        query = self.typed("to").casefold()
        people = (
            Row(each["name"], each["phone"], do(self.address, each["name"]), avatar=True)
            for each in self._contacts()
            if query in each["name"].casefold()
        )
        message = self.field(
            "message", "Text message", text, button=Icon("send", "Send", do(self.start))
        )
        return Page("New conversation", (to, *people), footer=(message,))

    def _contacts(self) -> list[Data]:
        return list(self.system.apps["contacts"].data["contacts"])

    def address(self, person: str) -> None:
        text = self.typed("message")
        self.replace("conversation", person)
        self.draft("message", text)

    def start(self) -> None:
        to = self.typed("to")
        known = (x for x in self._contacts() if to.casefold() in (x["name"].casefold(), x["phone"]))
        if to and self.typed("message"):
            person = next(known, {"name": to})["name"]
            self.send(person)
            self.replace("conversation", person)

    def send(self, person: str) -> None:
        if self.typed("message"):
            self.add("messages", person=person, text=self.typed("message"), sent=True, read=True)
            self.open_screen.draft["message"] = ""

    def settings(self) -> Page:
        rows = (
            self.switch("Hear outgoing message sounds", "sounds"),
            self.switch("Link previews", "link_previews"),
            Row("Advanced", "", go(self.advanced)),
        )
        return Page("Settings", rows)

    def advanced(self) -> Page:
        rows = (
            self.switch("Get SMS delivery reports", "delivery_reports"),
            self.switch("Spam protection", "spam_protection"),
        )
        return Page("Advanced", rows)
