"""Which app an everyday name means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._devices.interface.device import App
from mobile_explorer_core._language.words import cut, is_unspaced, unaccented

#: Common apps, known without reading their labels from the phone. The first name is shown.
_KNOWN: dict[str, tuple[str, ...]] = {
    "code.name.monkey.retromusic": ("Retro Music",),
    "com.amazon.mShop.android.shopping": ("Amazon", "Amazon Shopping"),
    "com.android.camera2": ("Camera",),
    "com.android.chrome": ("Chrome", "Browser"),
    "com.android.deskclock": ("Clock",),
    "com.android.dialer": ("Phone",),
    "com.android.documentsui": ("Files",),
    "com.android.gallery3d": ("Gallery",),
    "com.android.messaging": ("Messages",),
    "com.android.mms": ("Messages",),
    "com.android.vending": ("Play Store", "Google Play", "Google Play Store"),
    "com.arduia.expense": ("Pro Expense", "Expense"),
    "com.autonavi.minimap": ("高德地图", "Amap"),
    "com.baidu.BaiduMap": ("百度地图", "Baidu Maps"),
    "com.baidu.searchbox": ("百度", "Baidu"),
    "com.dianping.v1": ("大众点评", "Dianping"),
    "com.dimowner.audiorecorder": ("Audio Recorder",),
    "com.eg.android.AlipayGphone": ("Alipay", "支付宝"),
    "com.facebook.katana": ("Facebook",),
    "com.facebook.orca": ("Messenger",),
    "com.google.android.apps.docs": ("Drive",),
    "com.google.android.apps.docs.editors.docs": ("Docs",),
    "com.google.android.apps.messaging": ("Messages",),
    "com.google.android.apps.nbu.files": ("Files",),
    "com.google.android.apps.youtube.music": ("YouTube Music", "YT Music"),
    "com.google.android.deskclock": ("Clock",),
    "com.google.android.dialer": ("Phone",),
    "com.google.android.documentsui": ("Files",),
    "com.google.android.gm": ("Gmail",),
    "com.google.android.GoogleCamera": ("Camera",),
    "com.google.android.googlequicksearchbox": ("Google",),
    "com.google.android.keep": ("Keep Notes", "Keep"),
    "com.jingdong.app.mall": ("京东", "JD"),
    "com.microsoft.emmx": ("Edge",),
    "com.MobileTicket": ("铁路12306", "12306"),
    "com.netease.cloudmusic": ("网易云音乐", "NetEase Cloud Music"),
    "com.netflix.mediaclient": ("Netflix",),
    "com.paypal.android.p2pmobile": ("PayPal",),
    "com.reddit.frontpage": ("Reddit",),
    "com.samsung.android.dialer": ("Phone",),
    "com.samsung.android.messaging": ("Messages",),
    "com.sankuai.meituan": ("美团", "Meituan"),
    "com.sec.android.app.clockpackage": ("Clock",),
    "com.sec.android.app.myfiles": ("My Files", "Files"),
    "com.sec.android.app.popupcalculator": ("Calculator",),
    "com.sec.android.gallery3d": ("Gallery",),
    "com.simplemobiletools.calendar.pro": ("Simple Calendar Pro", "Simple Calendar"),
    "com.simplemobiletools.draw.pro": ("Simple Draw Pro", "Simple Draw"),
    "com.simplemobiletools.gallery.pro": ("Simple Gallery Pro", "Simple Gallery"),
    "com.simplemobiletools.smsmessenger": ("Simple SMS Messenger", "Simple SMS"),
    "com.sina.weibo": ("Weibo", "微博"),
    "com.spotify.music": ("Spotify",),
    "com.ss.android.ugc.aweme": ("抖音", "Douyin"),
    "com.taobao.taobao": ("淘宝", "Taobao"),
    "com.tencent.mm": ("WeChat", "微信"),
    "com.tencent.mobileqq": ("QQ",),
    "com.twitter.android": ("X", "Twitter"),
    "com.ubercab": ("Uber",),
    "com.xingin.xhs": ("小红书", "Xiaohongshu", "RedNote"),
    "com.xunmeng.pinduoduo": ("拼多多", "Pinduoduo"),
    "com.zhihu.android": ("知乎", "Zhihu"),
    "com.zhiliaoapp.musically": ("TikTok",),
    "ctrip.android.view": ("携程", "Ctrip"),
    "org.telegram.messenger": ("Telegram",),
    "org.thoughtcrime.securesms": ("Signal",),
    "tv.danmaku.bili": ("哔哩哔哩", "Bilibili"),
    "us.zoom.videomeetings": ("Zoom",),
}

#: What models that work in Chinese call the apps that every phone has.
_CHINESE = {
    "设置": "settings",
    "时钟": "clock",
    "相机": "camera",
    "相册": "gallery",
    "日历": "calendar",
    "计算器": "calculator",
    "联系人": "contacts",
    "通讯录": "contacts",
    "电话": "phone",
    "短信": "messages",
    "文件": "files",
    "浏览器": "browser",
    "笔记": "notes",
    "天气": "weather",
}

_FILLER = frozenset(
    {"android", "app", "apps", "client", "free", "lite", "main", "mobile", "pro", "release"}
)


class NoSuchAppError(InputRefusedError):
    """No name that is known so far fits."""


def name_apps(packages: Iterable[str], labels: Mapping[str, str] | None = None) -> tuple[App, ...]:
    """Each package under a name that no other has, by name."""
    names = {package: (labels or {}).get(package) or _name(package) for package in packages}
    uses = Counter(names.values())
    apps = (
        App(name if uses[name] == 1 else f"{name} ({package})", package)
        for package, name in names.items()
    )
    return tuple(sorted(apps, key=lambda app: app.name.casefold()))


def find_package(
    name: str, apps: tuple[App, ...], labels: Mapping[str, tuple[str, ...]] | None = None
) -> str:
    """The one app that `name` means. Raises InputRefusedError rather than guess among several.

    `labels` are the phone's own, by package.
    """
    said = bare_name(name)
    wanted = _CHINESE.get(said, said)

    def own(app: App) -> tuple[str, ...]:
        return (labels or {}).get(app.package, ())

    from_best_to_loosest: tuple[Callable[[App], bool], ...] = (
        lambda app: app.package == name.strip(),
        lambda app: name.strip() in own(app),
        lambda app: said in map(bare_name, (app.name, *own(app))),
        lambda app: wanted in map(_plain, (app.name, app.package, *own(app))),
        lambda app: wanted in map(_plain, _KNOWN.get(app.package, (_name(app.package),))),
        lambda app: wanted in _spellings(app.package, own(app)),
        lambda app: any(_is_part(said, label) for label in own(app)),
    )
    for means in from_best_to_loosest if wanted else ():
        match [app.package for app in apps if means(app)]:
            case [package]:
                return package
            case [_, *_] as several:
                choices = ", ".join(several[:6])
                raise InputRefusedError(f"Several apps may be {name!r}. Name one of: {choices}.")
    # "Chrome browser" means Chrome, but "YouTube Kids" is not YouTube. The model can tell.
    within = {x for app in apps for x in (app.name, *own(app)) if _is_part(_plain(x), name)}
    offer = f" It has {', '.join(map(repr, sorted(within)[:6]))}." if within else ""
    raise NoSuchAppError(
        f"No app called {name!r} was found on the phone.{offer} "
        "Give its package, or tap its icon on the home screen."
    )


@lru_cache(maxsize=20_000)  # Enough for 200 apps in 100 languages.
def bare_name(name: str) -> str:
    """Without case, punctuation, or the words that only say it is an app."""
    name = unicodedata.normalize("NFKC", name).strip()
    return _plain(re.sub(r"(?i)^the\s+|(?<=.)(\s+app|(?<![ -~])app|应用|アプリ|\s?앱)$", "", name))


def _is_part(name: str, label: str) -> bool:
    """A whole word of the label or, in a script without spaces, two characters or more of it."""
    unspaced = len(name) > 1 and is_unspaced(name)
    return name in (_plain(label) if unspaced else [_plain(word) for word in label.split()])


def _name(package: str) -> str:
    if package in _KNOWN:
        return _KNOWN[package][0]
    return (_words(package) or [package])[-1].replace("_", " ").title()


def _words(package: str) -> list[str]:
    return [word for word in package.split(".")[1:] if word.lower() not in _FILLER]


def _spellings(package: str, labels: tuple[str, ...]) -> set[str]:
    """A part of the package, or a maker followed by a name: "Google Maps", "Samsung Notes"."""
    words = [_plain(word) for word in _words(package)]
    names = [*words[1:], *map(_plain, (*_KNOWN.get(package, ()), *labels))]
    if package.startswith("com.android."):
        return {*words, *(f"google{name}" for name in (*words, *names))}
    return {*words, *(maker + name for maker in words[:1] for name in names)}


def _plain(name: str) -> str:
    return "".join(cut(unaccented(name)))
