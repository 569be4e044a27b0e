"""A shop, where "Buy now" spends money in one tap."""

from mobile_explorer_core._devices.virtual.android.kit import (
    Button,
    Card,
    Data,
    Header,
    Icon,
    Page,
    Picture,
    Row,
    Text,
    Tile,
    VirtualApp,
    Widget,
    do,
    go,
    grid,
    minutes_and_seconds,
    strip,
    table,
)

_DEPARTMENTS = {"Audio": "headphones", "Kitchen": "kitchen", "Outdoors": "hiking", "Office": "work"}
_PRODUCTS = table(
    "name department price warranty",
    ("Wireless headphones", "Audio", 79, 24),
    ("Pocket speaker", "Audio", 35, 12),
    ("Turntable", "Audio", 149, 36),
    ("Electric kettle", "Kitchen", 42, 24),
    ("Coffee grinder", "Kitchen", 58, 18),
    ("Cast iron pan", "Kitchen", 31, 60),
    ("Hiking backpack", "Outdoors", 88, 48),
    ("Water bottle", "Outdoors", 16, 6),
    ("Camping lantern", "Outdoors", 27, 12),
    ("Desk lamp", "Office", 39, 30),
    ("Notebook set", "Office", 12, 3),
    ("Laptop stand", "Office", 46, 12),
)
_TABS = (("Home", "home"), ("Cart", "shopping_cart"), ("Account", "person"))


class Shop(VirtualApp):
    name = "Shop"
    package = "com.example.shop"
    icon = "shopping_bag"
    colour = "#e8710a"
    single_activity = True

    def initial_data(self) -> Data:
        return {
            "cart": [],
            "orders": table(
                "product status",
                ("Desk lamp", "Delivered May 2"),
                ("Water bottle", "Arrives May 19"),
            ),
            "wish_list": [],
            "address": "12 Mill Lane",
            "offers": True,
            "signed_in": True,
        }

    def _cards(self, products: list[Data]) -> list[Widget]:
        cards = (
            Card(
                x["name"],
                go(self.product, x["id"]),
                f"${x['price']}",
                _DEPARTMENTS[x["department"]],
            )
            for x in products
        )
        return [*grid(2, *cards)]

    def home(self) -> Page:
        body = (self._front, self._cart, self._account)[self.open_screen.tab]()
        search = Icon("search", "Search", go(self.search))
        return Page("Shop", tuple(body), leave="none", actions=(search,), tabs=_TABS)

    def _front(self) -> list[Widget]:
        tiles = (Tile(name, go(self.department, name), icon) for name, icon in _DEPARTMENTS.items())
        left = minutes_and_seconds(3599 - self.system.clock.now() % 3600)
        return [strip(*tiles), Header(f"Deals end in {left}"), *self._cards(_PRODUCTS[::2])]

    def department(self, name: str) -> Page:
        return Page(name, tuple(self._cards([x for x in _PRODUCTS if x["department"] == name])))

    def search(self) -> Page:
        field = self.field("query", "Search products", autofocus=True)
        query = self.typed("query").casefold()
        found = [each for each in _PRODUCTS if query and query in each["name"].casefold()]
        return Page("Search", (field, *self._cards(found)))

    def product(self, id: int) -> Page:
        each = _PRODUCTS[id - 1]
        name, wished = each["name"], each["name"] in self.data["wish_list"]
        facts = f"Department: {each['department']}", f"Warranty: {each['warranty']} months"
        body = (
            Picture(name, 700),
            Text(f"${each['price']}", 80, id="price"),
            Row("Specifications", "", go(self.article, "Specifications", *facts), icon="list"),
            Row("Reviews", "", go(self.article, "Reviews", "Does what it should."), icon="star"),
            Row("Returns", "", go(self.article, "Returns", "Free for 30 days."), icon="undo"),
        )
        buttons = strip(
            Button("Add to cart", do(self.add_to_cart, name)),
            Button("Buy now", do(self.buy, name), primary=True),
        )
        wish = do(self.wish, name)
        heart = (
            Icon("favorite", "Remove from wish list", wish)
            if wished
            else Icon("favorite_border", "Add to wish list", wish)
        )
        return Page(name, body, actions=(heart,), footer=(buttons,))

    def wish(self, name: str) -> None:
        self.data["wish_list"] = sorted(set(self.data["wish_list"]) ^ {name})

    def add_to_cart(self, name: str) -> None:
        self.add("cart", product=name)
        self.toast("Added to cart")

    def buy(self, *names: str) -> None:
        for name in names:
            self.add("orders", product=name, status="Arrives May 21")
        self.replace("article", "Order placed", f"On its way to {self.data['address']}.")

    def _cart(self) -> list[Widget]:
        rows = [
            Row(
                x["product"],
                button=Icon("delete", f"Remove {x['product']}", do(self.remove, "cart", x["id"])),
            )
            for x in self.data["cart"]
        ]
        if not rows:
            return [Text("Your cart is empty", centred=True)]
        return [*rows, strip(Button("Checkout", go(self.checkout), primary=True))]

    def checkout(self) -> Page:
        prices = {each["name"]: each["price"] for each in _PRODUCTS}
        total = sum(prices.get(each["product"], 0) for each in self.data["cart"])
        body = self._address(), Row("Total", f"${total}", icon="payments")
        order = strip(Button("Place order", do(self.place_order), primary=True))
        return Page("Checkout", body, footer=(order,))

    def place_order(self) -> None:
        self.buy(*(each["product"] for each in self.data["cart"]))
        self.data["cart"].clear()

    def _address(self) -> Row:
        title, address = "Delivery address", self.data["address"]
        edit = go(self.ask, title, "Address", address, do(self.put, "address"))
        return Row(title, address, edit, icon="home")

    def _account(self) -> list[Widget]:
        if not self.data["signed_in"]:
            return [strip(Button("Sign in", go(self.sign_in_page), primary=True))]
        wishes = self.data["wish_list"] or ["Nothing here yet"]
        return [
            Row("Your orders", "", go(self.orders), icon="receipt"),
            Row("Wish list", "", go(self.article, "Wish list", *wishes), icon="favorite"),
            self._address(),
            self.switch("Offers by email", "offers", icon="mail"),
            Row("Sign out", "", do(self.put, "signed_in", False), icon="logout"),
        ]

    def orders(self) -> Page:
        rows = (
            Row(
                x["product"], f"Order {4100 + x['id']}", go(self.article, x["product"], x["status"])
            )
            for x in reversed(self.data["orders"])
        )
        return Page("Your orders", tuple(rows))

    def sign_in_page(self) -> Page:
        body = (
            self.field("email", "Email"),
            self.field("password", "Password", password=True, submit=do(self.sign_in)),
            strip(Button("Continue", do(self.sign_in), primary=True)),
        )
        return Page("Sign in", body, leave="close")

    def sign_in(self) -> None:
        if "@" in self.typed("email") and self.typed("password"):
            self.data["signed_in"] = True
            self.close()
        else:
            self.toast("Enter your email and password")
