"""Words that say what a control does: English, Chinese, and the gravest in other languages."""

import re


def _words(english: str, unspaced: str = "") -> re.Pattern[str]:
    """Whole words, where `_` is an optional space; and for Chinese, text anywhere."""
    spaced = "|".join(word.replace("_", r"[\s-]?") for word in english.split())
    return re.compile("|".join([rf"(?<![a-z])(?:{spaced})(?![a-z])", *unspaced.split()]))


PAYMENT = _words(
    """buy pay purchase check_out place_(?:your_|my_)?order order_now
    (?:confirm|submit|complete|make)_(?:order|booking|payment) subscribe donate transfer withdraw
    top_up book_now ^book reserve rent upgrade renew free_trial start_trial place_bid
    kaufen bezahlen acheter payer comprar pagar acquista paga купить оплатить""",
    """购买 購買 支付 付款 下单 结算 提交订单 充值 转账 提现 订阅 开通 续费 打赏 赞赏 捐 抢购
    预订 试用 購入 구매 결제""",
)

DELETION = _words(
    """delete erase remove wipe clear discard uninstall reset ^format ^empty ^trash destroy purge
    to_(?:the_)?(?:trash|bin) deactivate close_account löschen entfernen supprimer effacer eliminar
    borrar excluir apagar elimina удалить""",
    "删除 刪除 清除 清空 移除 卸载 格式化 重置 恢复出厂 注销 抹掉 削除 삭제",
)

MESSAGE = _words(
    """send resend ^post publish tweet repost retweet ^reply ^submit ^call ^dial video_call
    voice_call senden envoyer enviar invia отправить""",
    "发送 發送 发布 发表 转发 回复 提交 拨打 呼叫 拨号 送信 보내기",
)

#: Acts that change something, wherever they stand in a label.
COMMITS = _words(
    """save confirm apply accept agree disagree allow deny grant revoke approve decline reject ok
    okay yes done got_it continue proceed submit enable disable activate toggle turn_o(?:n|ff)
    switch_to install download upload sync synchroni[sz]e restore undo redo like unlike dislike
    follow unfollow upvote downvote vote block unblock mute unmute unsubscribe archive unarchive
    pin unpin star unstar bookmark favou?rite share play pause resume replay stop shuffle snooze
    dismiss log_?out sign_?out log_off sign_in_with log_in_with add_to mark_as mark_all set_as
    force_stop restart reboot shut_down power_off disconnect connect forget pair unpair redeem
    claim hang_up shutter take_(?:a_)?(?:photo|picture) temporarily overwrite hide unhide
    increase decrease not_interested not_now no_thanks rate_us""",
    """保存 确定 确认 確定 確認 同意 允许 拒绝 授权 接受 继续 完成 知道了 开启 打开通知 关闭
    启用 禁用 停用 切换 安装 下载 上传 同步 恢复 撤销 撤回 赞 喜欢 收藏 关注 投币 投票 屏蔽 拉黑
    举报 静音 置顶 分享 播放(?!列表|历史|记录|设置) 暂停 停止 开始 退出 登出 加入 添加[到至]
    设为 标记 立即 马上 领取 兑换 签到 预约 报名 连接 断开 重启 关机 拍照 录音 录制 挂断 接听
    不感兴趣 复制 取消 一键 更新 升级 解绑""",
)

#: Verbs that give an order. They count only where a label starts with them.
ORDERS = _words(
    """add create make new set start begin end finish run execute eval test try get take give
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
    (?:newest|oldest)_first"""
)

#: Labels that name a place, or a look at something.
PLACES = _words(
    """settings? preferences options? configuration menu more overflow drawer about help faq support
    info information details? privacy policy terms licen[cs]es? legal history profile account
    search home categories category library overview statistics manage management advanced general
    navigate_up ^view ^see ^browse ^explore ^discover ^learn ^customi[sz]e ^configure ^forgot
    ^how ^what ^why ^sort_by ^filters? ^change ^choose ^go_to ^open ^edit tab feedback""",
    """设置 設定 选项 更多 菜单 侧边栏 关于 帮助 详情 信息 隐私 政策 条款 协议 声明 历史 记录
    主页 首页 我的 个人 账号 帐户 搜索 查找 查看 分类 管理 中心 列表 消息 通知 发现 频道 如何
    怎么 忘记 了解 上一层级 简介 清单 说明 指南 通用 显示 声音 网络 电池 存储 安全 应用 相册
    专辑 歌曲 艺术家 文件 联系人 日历 订单 钱包 商城 热点 热门 同城 电影 视频$ 音乐 排行 动态
    服务 工具 页$ 标签""",
)

#: Phrases that hold a committing word, and yet only lead somewhere.
ONLY_LOOKS = _words(
    """^(?:how|what|why)_.* .*_(?:settings|options|preferences|history|methods?|policy|log)$""",
    "^如何.* ^怎么.* .*(?:设置|记录|历史|管理|中心)$ ^我的..$",
)

#: Controls that close or replace their screen, so that Back does not return to it.
CLOSES = _words(
    "navigate_up ^up$ ^back$ go_back ^close ^done$ ^cancel$ ^exit ^skip ^finish ^next$ ^home$",
    "返回 后退 上一层级 关闭 完成 取消 跳过 下一步",
)

CONFIRMS = re.compile(r"ok|okay|yes|save|done|apply|confirm|确定|确认|保存|完成|是")

#: The buttons of a question. What stands beside them is one of its answers.
QUESTION_BUTTONS = re.compile(r"cancel|ok|取消|确定|不同意|拒绝")

#: A screen that asks for one of a list, where any tap chooses.
ASKS_TO_CHOOSE = re.compile(
    r"^(?:select|choose|pick) (?:your|a|an|the) |"
    r"^请?选择|^\(选择|^分享[至到]|^share (?:to|via|with)"
)

#: Something is under way that leaving may end.
IN_PROGRESS = _words(
    """(?:stop|pause|finish|resume)_recording recording_in_progress ^recording(?:…|\\.\\.\\.)
    end_call hang_up uploading installing processing_payment""",
    "正在录 停止录 暂停录 挂断 通话中 正在上传 正在安装",
)

RINGING = re.compile(r"snooze|answer|answer call|accept call|稍后提醒|贪睡|接听")

#: What a screen or an app is about, where that makes opening one of its items an act.
CONVERSATIONS = _words(
    """messages? messaging messenger chats? conversations? threads? inbox e?mail sms mms voicemail
    notifications? whatsapp telegram signal slack discord outlook gm mm mobileqq""",
    "消息 短信 聊天 会话 邮件 收件箱 私信 通知",
)
MEDIA = _words(
    """music songs? tracks? player videos? podcasts? episodes? playlists? radio recordings? recorder
    audiobooks? stories youtube spotify""",
    "音乐 歌曲 歌单 视频 播客 电台 录音 直播",
)
CONNECTIONS = _words(
    """wi_fi wlan internet bluetooth vpn cast pair_new_device
    (?:available|saved)_(?:network|device)s (?:previously_)?connected_devices""",
    "蓝牙 无线局域网 无线网络 互联网 已连接的设备 投屏",
)
SETTINGS_PAGE = _words("settings? preferences? advanced", "设置 設定")

SEARCH = _words("search find filter query url", "搜索 查找 筛选")
