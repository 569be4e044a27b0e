"""A file manager."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Card,
    Data,
    Dialog,
    Header,
    Icon,
    Menu,
    Page,
    Picture,
    Row,
    Sheet,
    Space,
    Text,
    VirtualApp,
    Widget,
    do,
    go,
    grid,
    more,
    radios,
    table,
)

_FOLDERS = {
    "Downloads": "download",
    "Documents": "description",
    "Pictures": "image",
    "Backups": "backup",
}


class Files(VirtualApp):
    name = "Files"
    package = "com.android.documentsui"
    icon = "folder"
    colour = "#188038"

    def initial_data(self) -> Data:
        return {
            "files": table(
                "name folder size starred",
                ("boarding-pass.pdf", "Downloads", "182 kB", False),
                ("invoice-march.pdf", "Downloads", "96 kB", False),
                ("menu.pdf", "Downloads", "740 kB", False),
                ("setup.zip", "Downloads", "48 MB", False),
                ("lease.pdf", "Documents", "312 kB", True),
                ("budget.xlsx", "Documents", "27 kB", False),
                ("resume.docx", "Documents", "54 kB", False),
                ("beach.jpg", "Pictures", "3 MB", False),
                ("mountains.jpg", "Pictures", "5 MB", False),
                ("notes-2024.zip", "Backups", "11 MB", False),
            ),
            "layout": "List",
            "show_hidden": False,
        }

    def _listing(self, files: list[Data]) -> list[Widget]:
        if self.data["layout"] == "Grid":
            cards = (
                Card(x["name"], go(self.file, x["id"]), x["folder"], "description") for x in files
            )
            return [*grid(2, *cards)]
        return [
            Row(
                each["name"],
                each["folder"],
                go(self.file, each["id"]),
                icon="insert_drive_file",
                long_press=go(self.file_menu, each["id"]),
            )
            for each in files
        ]

    def home(self) -> Page:
        body = (
            Header("Categories"),
            *(Row(name, "", go(self.folder, name), icon=icon) for name, icon in _FOLDERS.items()),
            Header("Starred"),
            *self._listing([each for each in self.data["files"] if each["starred"]]),
        )
        actions = Icon("search", "Search", go(self.search)), more(self.menu)
        return Page("Files", body, leave="none", actions=actions)

    def menu(self) -> Menu:
        storage = do(self.launch, "settings", "storage")
        return Menu((("Storage", storage), ("Settings", go(self.settings))))

    def settings(self) -> Page:
        return Page("Settings", (self.switch("Show hidden files", "show_hidden"),))

    def folder(self, name: str) -> Page:
        other, icon = ("Grid", "grid_view") if self.data["layout"] == "List" else ("List", "list")
        layout = Icon(icon, f"{other} view", do(self.put, "layout", other))
        files = [each for each in self.data["files"] if each["folder"] == name]
        return Page(name, tuple(self._listing(files)), actions=(layout,))

    def search(self) -> Page:
        field = self.field("query", "Search files", autofocus=True)
        query = self.typed("query").casefold()
        found = [each for each in self.data["files"] if query and query in each["name"].casefold()]
        return Page("Search", (field, *self._listing(found)))

    def file(self, id: int) -> Page:
        each = self.item("files", id)
        preview = (
            Picture(each["name"], 810) if each["name"].endswith(".jpg") else Text("No preview")
        )
        info = Icon("info", "File info", go(self.info, id))
        return Page(each["name"], (Space(300), preview), actions=(info, more(self.file_menu, id)))

    def info(self, id: int) -> Sheet:
        each = self.item("files", id)
        return Sheet(each["name"], (Row("Size", each["size"]), Row("Folder", each["folder"])))

    def file_menu(self, id: int) -> Menu:
        each = self.item("files", id)
        name, starred = each["name"], each["starred"]
        star = do(self.update, "files", id, "starred", not starred)
        delete = do(self.remove, "files", id)
        return Menu(
            (
                ("Remove from Starred" if starred else "Add to Starred", star),
                (
                    "Rename",
                    go(self.ask, "Rename", "Name", name, do(self.update, "files", id, "name")),
                ),
                ("Move to", go(self.move, id)),
                ("Delete", go(self.confirm, "Delete file?", name, "Delete", delete)),
            )
        )

    def move(self, id: int) -> Dialog:
        folder = self.item("files", id)["folder"]
        return Dialog("Move to", radios(_FOLDERS, folder, do(self.update, "files", id, "folder")))
