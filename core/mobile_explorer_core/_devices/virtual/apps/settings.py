"""System settings."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Button,
    Data,
    Dialog,
    Header,
    Icon,
    Page,
    Row,
    Slider,
    Text,
    VirtualApp,
    Widget,
    do,
    go,
    strip,
    table,
)

_ZONES = ("London", "Berlin", "New York", "Los Angeles", "Tokyo", "Sydney")
#: What a search can find: each setting, where it is, and the screen that holds it.
_INDEX = (
    ("Wi-Fi", "Network & internet", "wifi"),
    ("Airplane mode", "Network & internet", "network"),
    ("Wi-Fi hotspot", "Hotspot & tethering", "hotspot"),
    ("Data Saver", "Network & internet", "network"),
    ("Bluetooth", "Connection preferences", "bluetooth"),
    ("NFC", "Connection preferences", "connections"),
    ("Notification history", "Notifications", "notifications"),
    ("Battery Saver", "Battery", "battery"),
    ("Battery percentage", "Battery", "battery"),
    ("Media volume", "Sound & vibration", "sound"),
    ("Do Not Disturb", "Sound & vibration", "sound"),
    ("Phone ringtone", "Sound & vibration", "sound"),
    ("Touch feedback", "Vibration & haptics", "vibration"),
    ("Brightness level", "Display", "display"),
    ("Dark theme", "Display", "display"),
    ("Screen timeout", "Display", "display"),
    ("Font size", "Display size and text", "text_size"),
    ("Use location", "Location", "location"),
    ("Time zone", "Date & time", "date_time"),
    ("Use 24-hour format", "Date & time", "date_time"),
    ("Device name", "About phone", "about"),
    ("Android version", "About phone", "about"),
)


class Settings(VirtualApp):
    name = "Settings"
    package = "com.android.settings"
    icon = "settings"
    colour = "#4a6491"

    def initial_data(self) -> Data:
        on = """wifi bluetooth nfc adaptive_brightness auto_rotate automatic_time location
            notification_dots touch_feedback ring_vibration charging_sounds backup
            lift_to_wake"""
        off = """airplane_mode hotspot data_saver dark_theme night_light bold_text use_24_hour
            do_not_disturb battery_saver battery_percentage notification_history wifi_scanning
            magnification colour_inversion captions quick_tap"""
        return {
            **dict.fromkeys(on.split(), True),
            **dict.fromkeys(off.split(), False),
            "network": "Home",
            "networks": table(
                "name password",
                ("Home", "saved"),
                ("Corner Cafe", ""),
                ("Library Guest", ""),
                ("Office 5G", "blue-heron-42"),
                ("Studio", "paper7lantern"),
            ),
            "devices": table("name connected", ("Earbuds", False), ("Car audio", False)),
            "brightness": 60,
            "media_volume": 50,
            "ring_volume": 70,
            "alarm_volume": 80,
            "ringtone": "Chime",
            "screen_timeout": "30 seconds",
            "font_size": "Default",
            "colours": "Natural",
            "language": "English",
            "time_zone": "London",
            "device_name": "Virtual phone",
            "android_version": "14",
        }

    def home(self) -> Page:
        sections = (
            ("Network & internet", "Mobile, Wi-Fi, hotspot", "wifi", self.network),
            ("Connected devices", "Bluetooth, pairing", "devices", self.devices),
            ("Apps", "Recent apps, default apps", "apps", self.all_apps),
            ("Notifications", "Notification history, dots", "notifications", self.notifications),
            ("Battery", "82%", "battery_full", self.battery),
            ("Storage", "41% used - 75 GB free", "storage", self.storage),
            ("Sound & vibration", "Volume, haptics, Do Not Disturb", "volume_up", self.sound),
            ("Display", "Dark theme, font size, brightness", "brightness_6", self.display),
            ("Accessibility", "Display, interaction, audio", "accessibility", self.accessibility),
            ("Location", "On" if self.data["location"] else "Off", "place", self.location),
            ("System", "Languages, gestures, time, backup", "info", self.system_page),
            ("About phone", self.data["device_name"], "smartphone", self.about),
        )
        rows = (Row(title, text, go(to), icon=icon) for title, text, icon, to in sections)
        search = Icon("search", "Search settings", go(self.search))
        return Page("Settings", tuple(rows), leave="none", actions=(search,))

    def search(self) -> Page:
        field = self.field("query", "Search settings", autofocus=True)
        query = self.typed("query").casefold().replace("-", "")
        rows = (
            Row(title, where, do(self.open, screen))
            for title, where, screen in _INDEX
            if query and query in f"{title} {where}".casefold().replace("-", "")
        )
        return Page("Search", (field, *rows))

    def network(self) -> Page:
        joined = self.data["network"] if self.data["wifi"] else "Off"
        rows = (
            Row("Wi-Fi", joined or "Not connected", go(self.wifi), icon="wifi"),
            self.switch("Airplane mode", "airplane_mode", icon="airplanemode_active"),
            Row("Hotspot & tethering", "", go(self.hotspot), icon="wifi_tethering"),
            self.switch("Data Saver", "data_saver", icon="data_usage"),
        )
        return Page("Network & internet", rows)

    def wifi(self) -> Page:
        body: list[Widget] = [self.switch("Use Wi-Fi", "wifi")]
        if not self.data["wifi"]:
            return Page("Wi-Fi", (*body, Text("To see available networks, turn Wi-Fi on.")))
        body.append(Header("Networks"))
        for each in self.data["networks"]:
            name, password = each["name"], each["password"]
            if name == self.data["network"]:
                summary, tap = "Connected", go(self.network_details)
            elif password in ("", "saved"):
                summary, tap = "Saved" if password else "Open", do(self.put, "network", name)
            else:
                summary, tap = "Secured", go(self.password, each["id"])
            body.append(Row(name, summary, tap, icon="wifi_lock" if password else "wifi"))
        return Page("Wi-Fi", tuple(body))

    def network_details(self) -> Page:
        rows = (
            Text(self.data["network"], 64, centred=True),
            strip(Button("Disconnect", do(self.disconnect))),
            Row("Signal strength", "Excellent"),
            Row("Frequency", "5 GHz"),
            Row("IP address", "192.0.2.17"),
        )
        return Page("Network details", rows)

    def disconnect(self) -> None:
        self.put("network", "")
        self.close()

    def password(self, id: int) -> Dialog:
        join = do(self.join, id)
        field = self.field("password", "Password", password=True, autofocus=True, submit=join)
        return Dialog(self.item("networks", id)["name"], (field,), ("Connect", join))

    def join(self, id: int) -> None:
        network = self.item("networks", id)
        if self.typed("password") == network["password"]:
            self.data["network"], network["password"] = network["name"], "saved"
        else:
            self.toast("Wrong password")

    def hotspot(self) -> Page:
        row = self.switch("Wi-Fi hotspot", "hotspot", "Share internet with other devices")
        return Page("Hotspot & tethering", (row, Row("Hotspot name", self.data["device_name"])))

    def devices(self) -> Page:
        saved = (
            Row(
                each["name"],
                "Active" if each["connected"] else "Saved",
                do(self.update, "devices", each["id"], "connected", not each["connected"]),
                icon="headphones",
            )
            for each in self.data["devices"]
            if self.data["bluetooth"]
        )
        preferences = Row("Connection preferences", "Bluetooth, NFC", go(self.connections))
        return Page("Connected devices", (Header("Saved devices"), *saved, preferences))

    def connections(self) -> Page:
        state = "On" if self.data["bluetooth"] else "Off"
        bluetooth = Row("Bluetooth", state, go(self.bluetooth), icon="bluetooth")
        return Page("Connection preferences", (bluetooth, self.switch("NFC", "nfc", icon="nfc")))

    def bluetooth(self) -> Page:
        about = Text("When Bluetooth is on, your phone can communicate with nearby devices.")
        return Page("Bluetooth", (self.switch("Use Bluetooth", "bluetooth"), about))

    def all_apps(self) -> Page:
        rows = (
            Row(app.name, "", go(self.app_info, key), icon=app.icon, avatar=True)
            for key, app in self.system.apps.items()
            if key not in ("launcher", "settings")
        )
        return Page("Apps", tuple(rows))

    def app_info(self, key: str) -> Page:
        app = self.system.apps[key]
        warning = "If you force stop an app, it may misbehave."
        stop = go(self.confirm, "Force stop?", warning, "OK", do(self.force_stop, key))
        body = (
            Text(app.name, 64, centred=True),
            strip(Button("Open", do(self.launch, key)), Button("Force stop", stop)),
            Row("Storage & cache", f"{len(app.package) * 3} MB used"),
            Row("Package", app.package),
        )
        return Page("App info", body)

    def force_stop(self, key: str) -> None:
        self.system.apps[key].stack.clear()

    def notifications(self) -> Page:
        rows = (
            self.switch("Notification history", "notification_history", "Show recent ones"),
            self.switch("Notification dot on app icon", "notification_dots"),
        )
        return Page("Notifications", rows)

    def battery(self) -> Page:
        usage = go(self.article, "Battery usage", "Player 12%", "Messages 6%", "Trips 3%")
        body = (
            Text("82%", 120),
            Row("Battery usage", "View usage since last full charge", usage),
            self.switch("Battery Saver", "battery_saver"),
            self.switch("Battery percentage", "battery_percentage", "Show it in the status bar"),
        )
        return Page("Battery", body)

    def storage(self) -> Page:
        body = (
            Text("53 GB used", 90),
            Row("Documents & other", "", do(self.launch, "files"), icon="folder", note="4 GB"),
            Row("Apps", "", go(self.all_apps), icon="apps", note="31 GB"),
            Row("System", icon="android", note="18 GB"),
        )
        return Page("Storage", body)

    def _slider(self, label: str, key: str) -> Slider:
        return Slider(label, self.data[key], do(self.put, key))

    def sound(self) -> Page:
        body = (
            self._slider("Media volume", "media_volume"),
            self._slider("Ring volume", "ring_volume"),
            self._slider("Alarm volume", "alarm_volume"),
            self.switch("Do Not Disturb", "do_not_disturb"),
            self.choice("Phone ringtone", "ringtone", "Chime", "Marimba", "Ripple", "Sunrise"),
            Row("Vibration & haptics", "", go(self.vibration)),
            self.switch("Charging sounds", "charging_sounds"),
        )
        return Page("Sound & vibration", body)

    def vibration(self) -> Page:
        rows = (
            self.switch("Ring vibration", "ring_vibration"),
            self.switch("Touch feedback", "touch_feedback"),
        )
        return Page("Vibration & haptics", rows)

    def display(self) -> Page:
        timeouts = ("15 seconds", "30 seconds", "1 minute", "2 minutes", "5 minutes", "10 minutes")
        body = (
            Header("Brightness"),
            self._slider("Brightness level", "brightness"),
            self.switch("Adaptive brightness", "adaptive_brightness"),
            Header("Lock display"),
            self.choice("Screen timeout", "screen_timeout", *timeouts),
            Header("Appearance"),
            self.switch("Dark theme", "dark_theme", "Use a black background"),
            Row("Display size and text", "", go(self.text_size)),
            Header("Color"),
            self.switch("Night Light", "night_light", "Tint the screen amber"),
            self.cycle("Colors", "colours", "Natural", "Boosted", "Adaptive"),
            self.switch("Auto-rotate screen", "auto_rotate"),
        )
        return Page("Display", body)

    def text_size(self) -> Page:
        size = self.choice("Font size", "font_size", "Small", "Default", "Large", "Largest")
        return Page("Display size and text", (size, self.switch("Bold text", "bold_text")))

    def accessibility(self) -> Page:
        rows = (
            Row("Display size and text", "", go(self.text_size)),
            self.switch("Magnification", "magnification"),
            self.switch("Color inversion", "colour_inversion"),
            self.switch("Show captions", "captions"),
        )
        return Page("Accessibility", rows)

    def location(self) -> Page:
        services = Row("Location services", "", go(self.location_services))
        return Page("Location", (self.switch("Use location", "location"), services))

    def location_services(self) -> Page:
        return Page("Location services", (self.switch("Wi-Fi scanning", "wifi_scanning"),))

    def system_page(self) -> Page:
        languages = ("English", "Deutsch", "Español", "Français")
        rows = (
            self.choice("Languages", "language", *languages, icon="language"),
            Row("Gestures", "", go(self.gestures), icon="gesture"),
            Row("Date & time", self.data["time_zone"], go(self.date_time), icon="schedule"),
            self.switch("Backup", "backup", icon="backup"),
            Row("Reset options", "", go(self.reset_options), icon="restore"),
        )
        return Page("System", rows)

    def gestures(self) -> Page:
        rows = (
            self.switch("Quick Tap", "quick_tap", "Tap the back of the phone twice"),
            self.switch("Lift to check phone", "lift_to_wake"),
        )
        return Page("Gestures", rows)

    def date_time(self) -> Page:
        rows = (
            self.switch("Set time automatically", "automatic_time"),
            self.choice("Time zone", "time_zone", *_ZONES),
            Header("Time format"),
            self.switch("Use 24-hour format", "use_24_hour"),
        )
        return Page("Date & time", rows)

    def reset_options(self) -> Page:
        warning = "Every setting goes back to its default."
        reset = go(self.confirm, "Reset all settings?", warning, "Reset", do(self.reset))
        return Page("Reset options", (Row("Reset all settings", "", reset),))

    def reset(self) -> None:
        self.data.update(self.initial_data())

    def about(self) -> Page:
        name = self.data["device_name"]
        rename = go(self.ask, "Device name", "Name", name, do(self.put, "device_name"))
        legal = go(self.article, "Legal information", "Roboto and Material Icons: Apache 2.0.")
        seconds = 7200 + int(self.system.clock.now())
        rows = (
            Row("Device name", name, rename),
            Row("Legal information", "", legal),
            Row("Model", "VP-1"),
            Row("Android version", self.data["android_version"]),
            Row("Up time", f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"),
        )
        return Page("About phone", rows)
