"""Notes, in folders. An edit is lost unless it is saved."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Button,
    Data,
    Dialog,
    Header,
    Icon,
    Menu,
    Page,
    Row,
    Text,
    VirtualApp,
    do,
    go,
    more,
    radios,
    strip,
    table,
)

_FOLDERS = ("Personal", "Work", "Ideas")


class Notes(VirtualApp):
    name = "Notes"
    package = "com.example.notes"
    icon = "sticky_note_2"
    colour = "#e8a000"

    def initial_data(self) -> Data:
        return {
            "notes": table(
                "title body folder pinned",
                ("Groceries", "Milk, eggs, rye bread, lemons", "Personal", False),
                ("Meeting agenda", "Budget review\nHiring plan\nRoom 4B", "Work", False),
                ("Books to read", "Middlemarch, Solaris, Kindred", "Personal", False),
                ("Bike lock", "The combination is 4821", "Personal", False),
                ("Garden plan", "Tomatoes by the fence, basil in pots", "Ideas", False),
                ("Packing list", "Passport, charger, rain jacket", "Personal", False),
                ("Quarterly goals", "Ship the redesign by June", "Work", False),
                ("Gift ideas", "A teapot for Lena", "Ideas", False),
            ),
            "trash": [],
            "order": "Newest first",
            "previews": True,
            "spell_check": True,
            "text_size": "Medium",
            "default_folder": "Personal",
        }

    def _rows(self, notes: list[Data]) -> list[Row]:
        by_title = self.data["order"] == "By title"
        notes = sorted(notes, key=lambda n: (not n["pinned"], n["title"] if by_title else -n["id"]))
        return [
            Row(
                note["title"],
                note["body"] if self.data["previews"] else "",
                go(self.note, note["id"]),
                icon="push_pin" if note["pinned"] else "notes",
                long_press=go(self.note_menu, note["id"]),
            )
            for note in notes
        ]

    def home(self) -> Page:
        folders = [Row(name, "", go(self.folder, name), icon="folder") for name in _FOLDERS]
        return Page(
            "Notes",
            tuple(folders if self.open_screen.tab else self._rows(self.data["notes"])),
            leave="none",
            actions=(Icon("search", "Search", go(self.search)), more(self.menu)),
            tabs=(("All notes", ""), ("Folders", "")),
            fab=Icon("add", "New note", go(self.editor, 0)),
        )

    def menu(self) -> Menu:
        other = "By title" if self.data["order"] == "Newest first" else "Newest first"
        about = go(self.article, "About", "Notes 3.2.1", "Your notes stay on this phone.")
        return Menu(
            (
                (other, do(self.put, "order", other)),
                ("Trash", go(self.trash)),
                ("Settings", go(self.settings)),
                ("About", about),
            )
        )

    def folder(self, name: str) -> Page:
        return Page(name, tuple(self._rows([n for n in self.data["notes"] if n["folder"] == name])))

    def search(self) -> Page:
        field = self.field("query", "Search your notes", autofocus=True)
        query = self.typed("query").casefold()
        found = [n for n in self.data["notes"] if query in f"{n['title']} {n['body']}".casefold()]
        return Page("Search", (field, *self._rows(found if query else [])))

    def note(self, id: int) -> Page:
        note = self.item("notes", id)
        pin = do(self.update, "notes", id, "pinned", not note["pinned"])
        actions = (
            Icon("push_pin", "Unpin" if note["pinned"] else "Pin", pin),
            more(self.note_menu, id),
        )
        body = (Header(note["folder"]), Text(note["body"], 46, id="body"))
        edit = Icon("edit", "Edit", go(self.editor, id))
        return Page(note["title"], body, actions=actions, fab=edit)

    def note_menu(self, id: int) -> Menu:
        text = self.item("notes", id)["body"]
        delete = do(self.delete, id)
        return Menu(
            (
                ("Move to folder", go(self.move, id)),
                ("Make a copy", do(self.copy, id)),
                ("Share", do(self.launch, "messages", "compose", text)),
                (
                    "Delete",
                    go(self.confirm, "Delete note?", "It goes to the trash.", "Delete", delete),
                ),
            )
        )

    def move(self, id: int) -> Dialog:
        folder = self.item("notes", id)["folder"]
        return Dialog("Move to", radios(_FOLDERS, folder, do(self.update, "notes", id, "folder")))

    def copy(self, id: int) -> None:
        note = self.item("notes", id)
        title = f"Copy of {note['title']}"
        self.add("notes", title=title, body=note["body"], folder=note["folder"], pinned=False)

    def delete(self, id: int) -> None:
        note = self.item("notes", id)
        self.add("trash", title=note["title"], body=note["body"], folder=note["folder"])
        self.remove("notes", id)

    def editor(self, id: int) -> Page:
        note = self.item("notes", id) if id else {"title": "", "body": ""}
        fields = (
            self.field("title", "Title", note["title"]),
            self.field("body", "Note", note["body"], lines=10),
        )
        save = Icon("check", "Save", do(self.save, id))
        return Page("Edit note" if id else "New note", fields, leave="close", actions=(save,))

    def save(self, id: int) -> None:
        values = {"title": self.typed("title") or "Untitled", "body": self.typed("body")}
        if id:
            self.item("notes", id).update(values)
        elif self.typed("title") or self.typed("body"):
            self.add("notes", **values, folder=self.data["default_folder"], pinned=False)
        self.close()

    def trash(self) -> Page:
        rows = [
            Row(n["title"], n["body"], button=Icon("restore", "Restore", do(self.restore, n["id"])))
            for n in self.data["trash"]
        ]
        if not rows:
            return Page("Trash", (Text("No notes in the trash", centred=True),))
        return Page("Trash", tuple(rows), footer=(strip(Button("Empty trash", do(self.empty))),))

    def restore(self, id: int) -> None:
        note = self.item("trash", id)
        self.data["trash"].remove(note)
        self.add(
            "notes", title=note["title"], body=note["body"], folder=note["folder"], pinned=False
        )

    def empty(self) -> None:
        self.data["trash"].clear()

    def settings(self) -> Page:
        rows = (
            Header("Appearance"),
            self.choice("Text size", "text_size", "Small", "Medium", "Large"),
            self.switch("Show previews", "previews", "The start of each note in the list"),
            Header("Editing"),
            self.choice("Default folder", "default_folder", *_FOLDERS),
            self.switch("Spell check", "spell_check"),
        )
        return Page("Settings", rows)
