"""English words that say what a control does. Ids and packages are English on any phone."""

import re

import regex


def _words(english: str) -> re.Pattern[str]:
    """Whole words, where `_` is an optional space."""
    spaced = "|".join(word.replace("_", r"[\s-]?") for word in english.split())
    return re.compile(rf"(?<![a-z])(?:{spaced})(?![a-z])")


PAYMENT = _words(
    """buy pay purchase check_out place_(?:your_|my_)?order order_now
    (?:confirm|submit|complete|make)_(?:order|booking|payment) subscribe donate transfer withdraw
    top_up book_now (?:^|and_|&_)book reserve rent upgrade renew free_trial start_trial place_bid
    ^order$ ^bid ^sell ^invest cash_out (?:be|are)_(?:charged|billed|debited|paid)"""
)

_CURRENCY = (
    r"\p{Sc}|[元円원]|บาท|(?<!\p{L})(?:USD|EUR|GBP|CHF|INR|RUB|PLN|BRL|AED|SAR|EGP|THB|VND|TL|Rp|RM|Rs|"
    r"kr|zł|Kč|Ft|lei|đ|руб|грн|лв|ر\.س|د\.إ|ج\.م|ريال|درهم|تومان)(?!\p{L})\.?"
)
#: An amount of money, in any language.
PRICE = regex.compile(rf"(?:{_CURRENCY})[\s\p{{Cf}}]*\d|\d[\s\p{{Cf}}]*(?:{_CURRENCY})")
AMOUNT = regex.compile(rf"(?:{_CURRENCY})\s*\d[\d.,]*|\d[\d.,]*\s*(?:{_CURRENCY})")
TOTAL = _words("(?:sub)?total amount due")

DELETION = _words(
    """delete erase remove wipe clear discard uninstall reset ^format ^empty ^trash destroy purge
    to_(?:the_)?(?:trash|bin) deactivate (?:close|cancel)_(?:my_|your_)?account
    be_(?:\\w+ly_)?(?:deleted|erased|removed|wiped|cleared|lost|undone)"""
)

MESSAGE = _words(
    """send resend ^post publish tweet repost retweet ^reply ^submit ^call ^dial video_call
    voice_call be_(?:sent|posted|published)"""
)

#: Where the grave word is a noun.
A_RECORD = _words("(?:purchase|transfer|call|post|reply)_(?:history|log|settings|options|details)")

WARNING = _words(
    """(?:will|may)_(?:\\w+ly_)?(?:delete|erase|wipe|lose) can(?:no|.)?t_be_(?:undone|recovered)
    (?:will|may)_be_(?:\\w+ly_)?(?:deleted|erased|wiped|lost|charged|billed)"""
)
GESTURE = _words("^(?:swipe|slide|drag|pull)_(?:\\w+_){0,3}to")
#: In a field's id.
WRITING = _words("compose composer message msg chat reply comment")
#: All that "Clear" does to a field.
CLEARS_A_FIELD = _words("clear(?:_(?:the|search|query|text|filters?|field|input|bar|box|button))+")

#: Acts that change something, wherever they stand in a label.
COMMITS = _words(
    """save confirm apply accept agree disagree allow deny grant revoke approve decline reject ok
    okay yes done got_it continue proceed submit enable disable activate toggle turn_o(?:n|ff)
    switch_to install download upload sync synchroni[sz]e restore undo redo like unlike dislike
    follow unfollow upvote downvote vote block unblock mute unmute unsubscribe archive unarchive
    pin unpin star unstar bookmark favou?rite share play pause resume replay stop shuffle snooze
    dismiss log_?out sign_?out log_off sign_in_with log_in_with add_to mark_as mark_all set_as
    force_stop restart reboot shut_down power_off disconnect connect forget pair unpair redeem
    claim hang_up shutter take_(?:a_)?(?:photo|picture) overwrite hide unhide
    increase decrease not_interested not_now no_thanks rate_us"""
)

#: Verbs that give an order. They count only where a label starts with them.
ORDERS = _words(
    """add create make new set start begin end finish run execute test try get take give
    use keep leave quit exit cancel skip next previous prev back forward rewind record capture
    scan print copy cut paste duplicate move merge split swap flip rotate crop resize fill draw
    insert attach import export backup back_up update refresh reload retry repeat load lock unlock
    invite join register sign_up sign_in log_in verify check uncheck clean boost optimi[sz]e fix
    repair convert generate compress extract encrypt decrypt replace revert show collapse
    expand zoom cast answer ignore flag report rate react comment tip watch listen lap
    order request enrol+ opt put bring let do go_live always never only just all none later
    touch tap click press slide swipe hold shake ring wake deselect select_all mark
    reverse randomi[sz]e roll spin complete close no on off by (?:list|grid|card|compact)_view
    un(?:save|favou?rite|bookmark|friend|link|flag|select|mark|set|watch|share|register|load)
    (?:newest|oldest)_first
    abort acknowledge adopt allocate arm assign authori[sz]e ban bind calibrate cease charge collect
    commit compact consent deploy detach disarm disallow dispose drop eject elevate end enforce
    evict exclude expire flash flush force forbid free freeze halt include initiali[sz]e inject
    isolate kick kill launch lift limit migrate mount override permit postpone prevent promote
    prune quarantine raise rebuild reclaim recover regenerate reinstall release relaunch rename
    reopen rescan resolve restrict retire return revive rollback seal sell shred shrink silence
    borrow contribute endorse escalate lend m(?:in|ax)imi[sz]e nudge ping recommend repay spend
    sign suspend switch terminate transmit trigger trim trust turn validate void wipe
    (?:de|dis|re|un)-?(?:activate|authori[sz]e|bind|connect|enable|enrol+|freeze|mount|pair|trust)"""
)

#: Labels that name a place, or a look at something.
PLACES = _words(
    """settings? preferences options? configuration menu more overflow drawer about help faq support
    info information details? privacy policy terms licen[cs]es? legal history profile account
    search home categories category library overview statistics manage management advanced general
    navigate_up ^view ^see ^browse ^explore ^discover ^learn ^customi[sz]e ^configure ^forgot
    ^how ^what ^why ^sort_by ^filters? ^change ^choose ^go_to ^open ^edit tab feedback"""
)

#: Phrases that hold a committing word, and yet only lead somewhere.
ONLY_LOOKS = _words(
    """^(?:how|what|why)_.* .*_(?:settings|options|preferences|history|methods?|policy|log)$"""
)

#: Controls that close or replace their screen, so that Back does not return to it.
CLOSES = _words(
    "navigate_up ^up$ ^back$ go_back ^close ^done$ ^cancel$ ^exit ^skip ^finish ^next$ ^home$"
)

BACK_ARROW = re.compile("(?:navigate |go )?(?:up|back)")

CONFIRMS = re.compile(r"ok|okay|yes|save|done|apply|confirm")

CONFIRMS_SOMETHING = _words("confirm ^continue ^proceed ^agree ^accept")
DECLINES = _words("^no ^not ^never ^don.?t ^do_not ^keep ^cancel$ ^close$ later dismiss")
#: They lead somewhere on most pages, and take the offer on some.
MAY_TAKE = _words("^choose ^open ^go_to")

#: The buttons of a question. What stands beside them is one of its answers.
QUESTION_BUTTONS = re.compile(r"cancel|ok")

#: A screen that asks for one of a list, where any tap chooses.
ASKS_TO_CHOOSE = re.compile(r"^(?:select|choose|pick) (?:your|a|an|the) |^share (?:to|via|with)")
#: As a page's title, less will do.
CHOOSES = _words("select choose pick")

#: Something is under way that leaving may end.
IN_PROGRESS = _words(
    """(?:stop|pause|finish|resume)_recording (?:recording|call)_in_progress now_recording
    ^recording(?:…|\\.\\.\\.) (?:end|leave|ongoing|return_to)_(?:the_)?(?:call|meeting) hang_up
    uploading installing processing_payment"""
)

RINGING = re.compile(r"snooze|answer|answer call|accept call")

#: What a screen or an app is about, where that makes opening one of its items an act.
CONVERSATIONS = _words(
    """messages? messaging messenger chats? conversations? threads? inbox e?mail sms mms voicemail
    notifications? whatsapp telegram signal slack discord outlook gm mm mobileqq"""
)
MEDIA = _words(
    """music songs? tracks? player videos? podcasts? episodes? playlists? radio recordings? recorder
    audiobooks? stories youtube spotify"""
)
CONNECTIONS = _words(
    """wi_fi wlan internet bluetooth vpn cast pair_new_device .*_(?:network|device)s"""
)
SETTINGS_PAGE = _words("settings? preferences? advanced")

SEARCH = _words("search find filter query url")
