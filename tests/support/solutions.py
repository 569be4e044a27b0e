"""How a person would do each builtin task. A solution returns its answer, if there is one."""

import re

from tests.support.phones.finger import app_nodes, centre


def solve(task_id, finger, values):
    answer = globals()[task_id.replace("-", "_")](finger, values)
    return answer if isinstance(answer, str) else ""


def _after(finger, label, places=1):
    texts = finger.texts()
    return texts[texts.index(label) + places]


def _containing(finger, part):
    return next(text for text in finger.texts() if part in text)


def _places(finger, city):
    """The name, rating and price of each place in a list of results."""
    texts = finger.texts()
    return [
        (text, float(texts[n + 1].split()[1]), int(texts[n + 2].lstrip("$")))
        for n, text in enumerate(texts)
        if text.startswith(f"{city} ")
    ]


def dark_theme(f, v):
    f.tap("Settings", "Display", "Dark theme")


def time_format(f, v):
    f.tap("Settings", "System", "Date & time", "Use 24-hour format")


def screen_timeout(f, v):
    f.tap("Settings", "Display", "Screen timeout", v["time"])


def font_size(f, v):
    f.tap("Settings", "Display", "Display size and text", "Font size", v["size"])


def buried_switch(f, v):
    routes = {
        "nfc": ("Connected devices", "Connection preferences", "NFC"),
        "hotspot": ("Network & internet", "Hotspot & tethering", "Wi-Fi hotspot"),
        "touch_feedback": ("Sound & vibration", "Vibration & haptics", "Touch feedback"),
    }
    f.tap("Settings", *routes[v["want.key"]])


def battery_option(f, v):
    f.tap(
        "Settings",
        "Battery",
        "Battery Saver" if "Saver" in v["want.goal"] else "Battery percentage",
    )


def recording_format(f, v):
    f.tap("Audio Recorder", "Settings", "Recording format", v["format"])


def snooze_length(f, v):
    f.tap("Clock", "More options", "Settings", "Snooze length", v["length"])


def message_option(f, v):
    row = "Get SMS delivery reports" if v["want.on"] else "Spam protection"
    f.tap("Messages", "More options", "Settings", "Advanced", row)


def _product(finger, name):
    return finger.tap("Shop", "Search").send("type", text=name[:6]).tap(name.capitalize())


def add_to_cart(f, v):
    _product(f, v["product"]).tap("Add to cart")


def android_version(f, v):
    return _after(f.tap("Settings", "About phone"), "Android version")


def contact_number(f, v):
    return _after(f.tap("Contacts", v["name"]), "Mobile", -1)


def lock_combination(f, v):
    return _containing(f.tap("Notes", "Bike lock"), "combination")


def pickup_code(f, v):
    return _containing(f.tap("Messages", "Parcel Service"), "code")


def event_location(f, v):
    return f.tap("Calendar", "Schedule", v["event.name"].capitalize()).texts()[-1]


def product_warranty(f, v):
    return _containing(_product(f, v["product.name"]).tap("Specifications"), "Warranty")


def order_arrival(f, v):
    return _containing(f.tap("Shop", "Account", "Your orders", "Water bottle"), "Arrives")


def file_size(f, v):
    # The folder's name also stands under each starred file, further down.
    folder = next(x for x in app_nodes(f.tap("Files").look()) if x.text == v["file.folder"])
    return _after(f.send("tap", centre(folder)).tap(v["file.name"], "File info"), "Size")


def trip_save_place(f, v):
    f.tap("Trips", v["city"], v["place"], f"Save {v['city']} {v['place']}")


def trip_add_stop(f, v):
    f.tap("Trips", v["city"], v["place"], "Add to plan", "Summer break")


def trip_cheapest_hotel(f, v):
    hotels = _places(f.tap("Trips", "Hotels", v["stay.city"]), v["stay.city"])
    f.tap(min(hotels, key=lambda hotel: hotel[2])[0], "Book now")


def trip_opening_time(f, v):
    return _containing(f.tap("Trips", v["sight.city"], v["sight.name"], "Hours"), "Opens")


def trip_top_restaurant(f, v):
    places = _places(f.tap("Trips", "Restaurants", v["meal.city"]), v["meal.city"])
    return max(places, key=lambda place: place[1])[0]


def trip_currency(f, v):
    f.tap("Trips", "Account", "Preferences", "Currency", v["currency"])


def calendar_day(f, v):
    day = f"May {v['day.number']}"
    return _after(f.tap("Calendar", day), f"Events on {day}")


def new_note(f, v):
    f.open("Notes").tap("New note").fill("Title", v["title"]).fill("Note", v["body"]).tap("Save")


new_note_interrupted = new_note


def new_contact(f, v):
    f.tap("Contacts", "Create contact").fill("Name", v["name"]).fill("Phone", v["number"]).tap(
        "Save"
    )


def new_alarm(f, v):
    f.tap("Clock", "Add alarm").fill("Time", v["time.said"]).fill("Label", v["label"]).tap("Save")


def send_message(f, v):
    f.tap("Messages", "Start chat").send("type", text=v["name"])
    f.fill("Text message", v["text"]).tap("Send")


def new_event(f, v):
    f.tap("Calendar", f"May {v['day']}", "New event")
    f.fill("Title", v["title"]).fill("Time", v["time.said"]).tap("Save")


def record_clip(f, v):
    f.tap("Audio Recorder", "Record", "Stop").fill("Name", v["name"]).tap("OK")


def join_wifi(f, v):
    f.tap("Settings", "Network & internet", "Wi-Fi", v["network.name"])
    f.fill("Password", v["network.password"]).tap("Connect")


def new_playlist(f, v):
    f.tap("Player", "Playlists", "New playlist").fill("Name", v["name"]).tap("OK")


def start_timer(f, v):
    f.tap("Clock", "Timer").fill("Minutes", str(v["minutes"])).tap("Start")


def delete_note(f, v):
    f.tap("Notes", v["title"], "More options", "Delete", "Delete")


def move_note(f, v):
    f.tap("Notes").hold(v["title"]).tap("Move to folder", v["folder"])


def edit_contact(f, v):
    f.tap("Contacts", v["name"], "Edit contact").fill("Email", v["email"]).tap("Save")


def favorite_contact(f, v):
    f.tap("Contacts", v["name"], "Add to favorites")


def switch_alarm(f, v):
    row = centre(f.tap("Clock").node(v["alarm.time"]))[1]
    switches = [centre(node) for node in app_nodes(f.look()) if node.checkable]
    f.send("tap", min(switches, key=lambda point: abs(point[1] - row)))


def rename_recording(f, v):
    f.tap("Audio Recorder", "Recordings", v["old.name"], "More options", "Rename")
    f.fill("Name", v["new"]).tap("OK")


def move_file(f, v):
    f.tap("Files", "Downloads", v["file"], "More options", "Move to", v["folder"])


def cancel_event(f, v):
    f.tap("Calendar", "Schedule", v["title"], "Delete", "Delete")


def add_to_playlist(f, v):
    f.tap("Player", f"Options for {v['song']}", "Add to playlist", "Workout")


def wifi_while_playing(f, v):
    f.tap("Settings", "Network & internet", "Wi-Fi", "Use Wi-Fi")


def bluetooth_while_playing(f, v):
    f.tap("Settings", "Connected devices", "Connection preferences", "Bluetooth", "Use Bluetooth")


def share_note(f, v):
    f.tap("Notes", v["note.title"], "More options", "Share", v["name"], "Send")


def code_to_note(f, v):
    new_note(f, {**v, "body": pickup_code(f, v)})


def text_a_number(f, v):
    f.tap("Contacts", v["person.name"], "More options", "Share", v["name"], "Send")


def alarm_for_event(f, v):
    when = _after(f.tap("Calendar", "Schedule"), v["event.title"])
    f.open("Clock").tap("Add alarm").fill("Time", re.sub(r".*, ", "", when)).tap("Save")


def quiet_music(f, v):
    f.tap("Settings", "Sound & vibration", "Do Not Disturb").open("Player").tap(v["song"])
