"""Everyday names for packages. Android's shell cannot read an app's own label."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from mobile_explorer_core._devices.device import App
from mobile_explorer_core._errors import InputRefusedError

#: Apps whose package does not spell their name. The first name is the one shown.
_KNOWN: dict[str, tuple[str, ...]] = {
    "cn.wps.moffice_eng": ("WPS Office",),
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
    "com.google.android.apps.chromecast.app": ("Google Home",),
    "com.google.android.apps.docs": ("Drive",),
    "com.google.android.apps.docs.editors.docs": ("Docs",),
    "com.google.android.apps.messaging": ("Messages",),
    "com.google.android.apps.nbu.files": ("Files",),
    "com.google.android.apps.tachyon": ("Meet",),
    "com.google.android.apps.walletnfcrel": ("Wallet",),
    "com.google.android.apps.youtube.music": ("YouTube Music", "YT Music"),
    "com.google.android.deskclock": ("Clock",),
    "com.google.android.dialer": ("Phone",),
    "com.google.android.documentsui": ("Files",),
    "com.google.android.gm": ("Gmail",),
    "com.google.android.GoogleCamera": ("Camera",),
    "com.google.android.googlequicksearchbox": ("Google",),
    "com.google.android.keep": ("Keep Notes", "Keep"),
    "com.google.android.youtube": ("YouTube",),
    "com.jingdong.app.mall": ("京东", "JD"),
    "com.microsoft.emmx": ("Edge",),
    "com.microsoft.skydrive": ("OneDrive",),
    "com.MobileTicket": ("铁路12306", "12306"),
    "com.netease.cloudmusic": ("网易云音乐", "NetEase Cloud Music"),
    "com.netflix.mediaclient": ("Netflix",),
    "com.openai.chatgpt": ("ChatGPT",),
    "com.paypal.android.p2pmobile": ("PayPal",),
    "com.reddit.frontpage": ("Reddit",),
    "com.samsung.android.dialer": ("Phone",),
    "com.samsung.android.messaging": ("Messages",),
    "com.sankuai.meituan": ("美团", "Meituan"),
    "com.sec.android.app.clockpackage": ("Clock",),
    "com.sec.android.app.myfiles": ("My Files", "Files"),
    "com.sec.android.app.popupcalculator": ("Calculator",),
    "com.sec.android.app.sbrowser": ("Samsung Internet", "Internet"),
    "com.sec.android.app.voicenote": ("Voice Recorder",),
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
    "com.whatsapp": ("WhatsApp",),
    "com.xingin.xhs": ("小红书", "Xiaohongshu", "RedNote"),
    "com.xunmeng.pinduoduo": ("拼多多", "Pinduoduo"),
    "com.zhihu.android": ("知乎", "Zhihu"),
    "com.zhiliaoapp.musically": ("TikTok",),
    "ctrip.android.view": ("携程", "Ctrip"),
    "jp.naver.line.android": ("LINE",),
    "org.telegram.messenger": ("Telegram",),
    "org.thoughtcrime.securesms": ("Signal",),
    "org.videolan.vlc": ("VLC",),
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


def name_apps(packages: Iterable[str]) -> tuple[App, ...]:
    """Each package under a name that no other has, by name."""
    names = {package: _name(package) for package in packages}
    uses = Counter(names.values())
    apps = (
        App(name if uses[name] == 1 else f"{name} ({package})", package)
        for package, name in names.items()
    )
    return tuple(sorted(apps, key=lambda app: app.name.casefold()))


def find_package(name: str, apps: tuple[App, ...]) -> str:
    """The one app that `name` means. Raises InputRefusedError rather than guess among several."""
    wanted = _plain(re.sub(r"(?i)^the\s+|\s+app$", "", name.strip()))
    wanted = _CHINESE.get(wanted, wanted)
    from_best_to_loosest: tuple[Callable[[App], bool], ...] = (
        lambda app: app.package == name.strip(),
        lambda app: wanted in map(_plain, (app.name, app.package)),
        lambda app: wanted in map(_plain, _KNOWN.get(app.package, (_name(app.package),))),
        lambda app: wanted in _spellings(app.package),
    )
    for means in from_best_to_loosest if wanted else ():
        match [app.package for app in apps if means(app)]:
            case [package]:
                return package
            case [_, *_] as several:
                choices = ", ".join(several[:6])
                raise InputRefusedError(f"Several apps may be {name!r}. Name one of: {choices}.")
    raise InputRefusedError(
        f"No app called {name!r} was found. Give its package, or tap its icon on the home screen."
    )


def _name(package: str) -> str:
    if package in _KNOWN:
        return _KNOWN[package][0]
    return (_words(package) or [package])[-1].replace("_", " ").title()


def _words(package: str) -> list[str]:
    return [word for word in package.split(".")[1:] if word.lower() not in _FILLER]


def _spellings(package: str) -> set[str]:
    """A part of the package, or a maker followed by a name: "Google Maps", "Samsung Notes"."""
    words = [_plain(word) for word in _words(package)]
    names = [*words[1:], *map(_plain, _KNOWN.get(package, ()))]
    return {*words, *(maker + name for maker in words[:1] for name in names)}


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
