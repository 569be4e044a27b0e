"""The home screen."""

from mobile_explorer_core._devices.virtual.android.kit import (
    AppIcon,
    Page,
    Space,
    Text,
    VirtualApp,
    do,
    grid,
)


class Launcher(VirtualApp):
    name = "Launcher"
    package = "com.android.launcher3"
    icon = "home"
    colour = "#5f6368"

    def home(self) -> Page:
        icons = (
            AppIcon(app.name, do(self.launch, key), app.icon, app.colour)
            for key, app in self.system.apps.items()
            if app is not self
        )
        today = self.system.date_and_time()
        date = Text(f"{today:%a, %b} {today.day}", 72, id="date")
        return Page("", (date, Space(760), *grid(4, *icons)), leave="none", wallpaper=True)
