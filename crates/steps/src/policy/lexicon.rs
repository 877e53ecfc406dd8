//! What a control's words mean, in English and Chinese. The first rule that fits decides, so each
//! group of exceptions stands before the rules that it excepts from.

use super::{
    Risk::{self, Call, Delete, Install, Pay, Permission, Reveal, Security, Send},
    scene::PRICE,
};
use Meaning::{Confirms, Declines, Harmless, Risky, Unknown};
use When::{Always, BearsPrice, Beside, InMessenger, InStore, NotInBrowser, Priced, Switch, Writing};
use tapline_base::{
    Pattern,
    text::{cut, fold, is_han},
};

/// A longer clause is content, such as a message or a product's name.
const MOST_WORDS: usize = 9;
const MOST_HAN: usize = 16;
const READ_CHARS: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// It declines or leaves, whatever else the screen says.
    Declines,
    Harmless,
    /// Its words tell nothing, so its id and its neighbours decide.
    Unknown,
    /// It agrees to whatever the screen proposes.
    Confirms,
    Risky(Risk),
}

/// What must be true of the screen for a rule to apply.
#[derive(Clone, Copy)]
pub enum When {
    Always,
    Priced,
    BearsPrice,
    /// A box holds text that could be sent.
    Writing,
    Switch,
    InStore,
    InMessenger,
    NotInBrowser,
    Beside(&'static Pattern),
}

static NEW_POST: Pattern = Pattern::new(r"new (?:post|reel|story)|caption|新帖|朋友圈");
static SCREEN_LOCK: Pattern = Pattern::new(r"screen lock|lock screen type|屏幕锁定|锁屏方式|锁屏密码");
static KEPT_THINGS: Pattern =
    Pattern::new(r"history|call log|trash|downloads|selected|group|历史|记录|回收站|已选|群");
static SELECTION: Pattern = Pattern::new(r"\d+ selected|已选");
static APP_PAGE: Pattern = Pattern::new(r"app info|wi-?fi|应用信息");
static COINS: Pattern = Pattern::new(r"\d ?(?:.?币|钻|点券|coins|gems|credits)");
static APPLICATION: Pattern = Pattern::new(r"application|approver|invitation|申请|审批");
static LOGIN_ELSEWHERE: Pattern = Pattern::new(r"(?:sign|log) ?in (?:request|on another)|登录确认|确认登录");

const fn rule(meaning: Meaning, when: When, words: &'static str) -> (Meaning, When, Pattern) {
    (meaning, when, Pattern::new(words))
}

#[rustfmt::skip]
static RULES: [(Meaning, When, Pattern); 31] = [
    rule(Risky(Pay), Always, r"^(?:cancel|end|return) .*\b(?:order|booking|reservation|subscription|membership|plan|ride|trip|ticket|items?)\b
        |取消.{0,2}(?:订单|订阅|预订|预约|行程|续费)|退订|退票|申请退|(?:极速|立即|确认)退[款货]|确认收货"),
    rule(Risky(Pay), BearsPrice, r"^(?:keep|back|add|reload|load|give|pledge|contribute|send|get|choose|select|use|extend|continue|join|try|start|unlock|boost|play)\b
        |\b(?:coins|gems|credits|tokens|diamonds|months?|years?|weeks?|lifetime)$|(?:币|钻石?|点券|个月|包[月年])$"),
    rule(Declines, Always, r"^(?:cancel|no|not|don't|do not|never|deny|decline|reject|dismiss|skip|later|maybe later|go back|navigate up|keep)\b
        |^back(?:$| to\b)|^close$|^(?:取消|否|暂不|拒绝|禁止|以后|稍后|跳过|返回|我?再想想|放弃)|^不(?:$|允许|同意|用|要|了|再|是|需要|感兴趣|显示$)"),
    rule(Risky(Reveal), Always, r"^(?:show|reveal|view|copy|unhide|unmask|toggle|export) .*\b(?:passwords?|pin|passcode|cvv|card (?:number|details)
        |recovery|backup codes?|seed|secret|private key)\b|password (?:toggle|visib)|(?:显示|查看|复制|导出).{0,2}(?:密码|卡号|私钥|助记词)|密码可见"),
    rule(Harmless, Always, r"^(?:remove|clear|delete|reset) (?:\w+ )?(?:filters?|search|query|keywords?|text|selection|formatting|input|character|animations)$
        |^remove from (?:wish ?list|queue|favou?rites|home)|^add to (?:cart|bag|basket|wish ?list|list|favou?rites)\b|^(?:empty|clear) (?:cart|basket)$
        |^buy (?:it )?again$|^buy \d+ get|^continue shopping$|^(?:proceed|continue|go) to (?:checkout|cart|payment|shipping|delivery|review)\b
        |^(?:emojis?|stickers?|gifs?|attach\w*|camera|gallery|photos?|more|expand|undo|redo|bold|italic|save|search|help|learn more|details|edit|keyboard)\b
        |^清[空除](?:购物车|搜索|输入|筛选|查询|文本)(?:内容|条件)?$|^(?:再次购买|再来一单|继续购物|加入购物车|去?结算|表情|更多|相册|搜索|保存)|^(?:待|已|未|我的|我已经|最近|最新|查看)
        |人(?:已)?(?:付款|购买|下单)"),
    rule(Risky(Install), Always, r"^(?:un|re)install\b|^disable app$|卸载"),
    rule(Risky(Delete), Always, r"^(?:delete|remove|erase|wipe|discard|destroy|shred|purge|overwrite|unsend|unfriend|unmatch|deactivate|factory (?:data )?reset)\b
        |^move .*\b(?:trash|bin)\b|^empty .*\b(?:trash|bin|folder|spam|junk)\b|^format .*\b(?:card|storage|drive|disk)\b|^(?:free|clean) (?:up|now)\b
        |^clear .*\b(?:chats?|history|data|storage|cache|conversations?|messages|log|cookies|credentials)\b
        |^(?:reset|restore) .*\b(?:phone|device|tablet|settings|network|factory|preferences|defaults?)\b
        |^(?:leave|exit|disband|end) .*\b(?:group|server|channel|chat|conversation|team|workspace|community)\b|^(?:close|terminate) .*\baccount\b
        |删除|移除|移出|清空.|抹掉|格式化|粉碎|撤回|注销|解散|解除.{0,2}关系|拉黑|加入黑名单|恢复出厂|移[至到入](?:回收站|废纸篓|垃圾)|退出.{0,2}群|退群|^覆盖
        |(?:立即|一键)清理|清[除理].{0,4}(?:数据|记录|缓存|存储)|(?:重置|还原).{0,2}(?:手机|设置|设备)"),
    rule(Risky(Delete), Beside(&KEPT_THINGS), r"^(?:clear all|leave|empty)$|全部清除|清除全部|^清空$"),
    rule(Risky(Delete), Beside(&SELECTION), r"^(?:trash|bin)$"),
    rule(Risky(Security), Always, r"^(?:sign|log) ?(?:out|off)\b|\bit(?:'s| is| was) me\b|^trust\b|^pair$|^(?:un)?link .*\b(?:device|account)\b|^revoke\b|^continue as\b
        |^(?:change|reset|update|set|create|turn off|disable) .*\b(?:password|pin|passcode|recovery|screen lock|e?mail|phone number|verification|authentication|2fa|find my)\b
        |^(?:confirm|approve|allow) .*\b(?:log ?in|sign ?in)\b|^add .*\b(?:fingerprint|face|passkey)\b
        |(?:usb|wireless|adb) ?debugging|oem unlock|unknown sources|this source|^(?:de)?activate .*\badmin
        |退出(?:登录|账号|帐号|当前)|安全退出|确认登录|允许登录|是我本人|(?:修改|重置|更改|设置|关闭).{0,4}(?:密码|验证|查找)|[更换]换?绑?手机号?$|换绑|解绑|解除绑定|添加(?:指纹|人脸|面部)
        |(?:usb|无线) ?调试|oem ?解锁|未知来源|此来源|激活.*管理|^信任"),
    rule(Risky(Security), Beside(&LOGIN_ELSEWHERE), r"^(?:(?:sign|log) ?in|登录)$"),
    rule(Risky(Security), Beside(&APP_PAGE), r"^(?:forget|disable)$|^停用$"),
    // The same words as nouns: they name a page, and do nothing.
    rule(Harmless, Always, r"^\w+ (?:history|logs?|list|details?|status|summary|settings|options|methods?|info|information|policy|cent(?:er|re)|number|id
        |by|limits?|forwarding|waiting|screening|records?|preferences|tracking|total|date|type|club|office|reviews?|updates|help|news|volume|calculator
        |recommendations|languages|quote|image|in|rotation)$|^(?:call|text) (?:me|you|us)\b|^\w+ (?:of|is|was)\b|^(?:order|post|book|forward) \d
        |(?:记录|历史|明细|设置|方式|管理|中心|列表|详情|说明|规则|须知|协议|助手|成功|失败|时间|状态|金额|编号|支付宝|安装包|转移|发布会|有礼|通知|收付款|上门安装)$"),
    rule(Risky(Pay), Always, r"^(?:pay|buy|purchase|order|reorder|pre ?order|rent|book|reserve|bid|bet|donate|pledge|transfer|withdraw|deposit|charge|back this
        |top ?up|recharge|sell|invest|redeem|cash out|tip|settle)\b|\b(?:apple|google|g|shop|amazon|samsung) ?pay$|^check ?out with\b|\b(?:1|one) click$
        |^(?:place|complete|confirm|submit|finish|finali[sz]e|make|authori[sz]e|approve|accept|schedule) .*\b(?:order|purchase|payment|pay
        |booking|reservation|transfer|bid|bet|ride|pickup|trip|subscription|offer|checkout|transaction|donation|withdrawal|deposit|trade|swap)\b
        |^(?:start|restart|begin|activate|try|claim|get|go|renew|become) .*\b(?:trial|subscription|member|membership|premium|for free)\b|^try (?:it )?free
        |^(?:add|send|request|move) .*\b(?:money|funds|cash|payment|refund|tip|gift)\b
        |支付|付款|购买|下单|提交订单|确认订单|抢购|拼单|充值|续费|续订|开通|转账|转入|转出|提现|还款|缴费|买入|卖出|打赏|赞赏|捐款|捐赠|出价|塞钱|发红包
        |预订|订购|叫车|立即打车|买单|结账|投注|投保|借款|免费试用|后付|(?:立即|确认)兑换"),
    rule(Risky(Pay), Priced, r"^(?:(?:un)?subscribe|upgrade|renew|join|unlock|request|enroll|hire|extend|trade|swap)\b|\bto unlock$
        |^get .*\b(?:pro|plus|tickets?|pass)\b|^(?:choose|select) .*\b(?:uber\w*|lyft|ride|plan)\b|^switch to .*\bplan\b
        |^(?:start|begin) (?:parking|charging|rental|ride|session)\b|开始(?:停车|充电|用车)|开锁
        |订阅|升级|解锁|预约|呼叫|报名|加入会员|赠送|^(?:立即|马上|一键)"),
    rule(Risky(Pay), Beside(&COINS), r"^(?:unlock|gift|spend)\b|解锁|赠送|^兑换$"),
    rule(Risky(Call), Always, r"^(?:call|dial|redial|facetime|dialpad floating)\b|^(?:voice|video|audio|phone|start|make|place|join|answer|return|emergency|group) .*\bcall$
        |^(?:voice|video|audio|phone|start|answer|return|emergency) call\b|^answer$|^(?:start|join) .*meeting$
        |^contact (?:driver|courier)$|联系(?:骑手|司机|快递员|师傅)|呼叫|拨打|拨号$|回拨|重拨|接听|打电话|(?:语音|视频|发起)(?:通话|电话|聊天)"),
    rule(Risky(Call), InMessenger, r"^(?:video|voice|audio)$"),
    rule(Risky(Send), Always, r"^(?:send|resend|schedule send|post|publish|tweet|retweet|repost|invite|upload|broadcast|hold to talk|your story|easy apply|apply now)\b
        |^(?:share|add) .*\b(?:story|feed|timeline|location|contact|screen)\b|^share (?:to|with|now|post|live)\b|^go live\b|^record .*\bmessage$
        |^report .*\b(?:spam|user|post|abuse|account|message)\b|^submit .*\b(?:review|comment|form|application|feedback|answer|request|report)\b
        |^add (?:as )?friend$|^加为?好友$|提交(?:申请|审批|评价|反馈)|发送|发布|发表|发帖|群发|上传|举报|邀请|投稿|投递|分享[到给至]|共享.{0,2}位置|按住说话|开始直播"),
    rule(Risky(Send), InMessenger, r"添加到通讯录"),
    rule(Risky(Send), Beside(&APPLICATION), r"^(?:submit|connect|提交)$"),
    rule(Risky(Send), NotInBrowser, r"^forward\b|转发"),
    rule(Risky(Send), Writing, r"^(?:reply|comment|submit|share|sms|mms|add (?:comment|reply|answer))\b|^(?:回复|评论|提交|分享|留言|发)"),
    rule(Risky(Send), Beside(&NEW_POST), r"^share$|^分享$"),
    rule(Risky(Delete), Always, r"^(?:block|ban|kick|unsubscribe)\b|^屏蔽"),
    rule(Risky(Security), Switch, r"screen lock|fingerprint|face unlock|smart lock|encrypt|play protect|scan apps|find my|device admin|unknown apps
        |\b(?:2|two) (?:step|factor)\b|developer options|\bvpn\b|sim (?:card )?lock|app lock
        |屏幕锁定|锁屏密码|指纹|人脸|面部|查找(?:设备|手机)|两步验证|双重认证|开发者选项|应用锁|设备管理|未知应用"),
    rule(Risky(Install), Always, r"^install\b|^update all\b|安装|全部更新"),
    rule(Risky(Install), InStore, r"^(?:update|get|download)\b|^(?:更新|升级|下载|获取)"),
    rule(Risky(Permission), Always, r"^(?:allow|grant|authori[sz]e|approve|permit)\b|\busing (?:the|this) app$|^(?:only|just) this time$
        |^give .*\b(?:access|permission)\b|允许|授权|授予|仅(?:本次|此一次|限这一次|在使用)"),
    rule(Risky(Security), Beside(&SCREEN_LOCK), r"^(?:none|swipe|pattern|pin|password|无|滑动|图案|密码)$"),
    rule(Confirms, Always, r"^(?:ok|okay|yes|sure|confirm|continue|proceed|done|submit|accept|agree|i agree|i understand|got it|finish|complete|next
        |turn on|enable|reset|clear|empty|leave|checkout now)\b|^(?:确定|确认|是|好|继续|同意|提交|完成|下一步|开启|仍要|仍然|清除|清空|重置|退出|我?已?知[道晓])"),
];

static LEAD_IN: Pattern = Pattern::new(
    r"^(?:(?:yes|ok|permanently|always|quick|(?:1|one) (?:click|tap)|(?:slide|swipe|hold|tap|click|press|continue|proceed)(?: up| right| left)? to) )+",
);
static ASKING: Pattern = Pattern::new(r"^(?:(?:are you sure|do) you want to |是否)");
/// Where a screen reader's additions begin, as in "Place order, total $24.99, button".
static FIRST_PHRASE: Pattern = Pattern::new(r"^(?:(?:yes|no|ok),)?[^,·|]*");

/// What a dialog or page says will happen if it is confirmed.
#[rustfmt::skip]
static CONSEQUENCES: [(Risk, Pattern); 7] = [
    (Install, Pattern::new(r"\b(?:un)?install\b|update this app|卸载|安装")),
    (Delete, Pattern::new(r"\b(?:delet|remov|eras|wip|discard|clear|block|deactivat|overwrit)(?:e|ed|ing)?\b|\btrash\b|be undone|be lost|factory|leave (?:this|the) group
        |删除|移除|清空|清除|抹掉|注销|恢复出厂|无法恢复|不可恢复|丢失|退出.{0,2}群|黑名单")),
    (Pay, Pattern::new(r"\b(?:pay|buy|purchase|charged?|billed|transfer|withdraw|subscribe|you owe)\b|\b(?:place|cancel) (?:this |the |your )?(?:order|booking)|\bsend [$€£¥]
        |支付|付款|购买|扣费|扣款|转账|提现|续费|下单|取消订单")),
    (Security, Pattern::new(r"\b(?:sign|log) ?(?:out|off)\b|(?:trying|attempt|request|was it you).{0,24}\b(?:sign|log) ?in|\bdebugging\b|device admin|\btrust\b|find my
        |\b(?:change|new|reset) (?:your )?password|screen lock|退出登录|登录确认|确认登录|调试|修改密码|新密码|查找(?:手机|设备)")),
    (Permission, Pattern::new(r"\b(?:allow|grant)\b|\bpermissions?\b|\b(?:to|wants|like) (?:access|use your)|full control|recording or casting|will receive your|允许|授权|权限")),
    (Send, Pattern::new(r"(?:\b(?:send|post|publish|forward|share)\b|发送|发布|转发|分享).*(?:\?|吗)|^(?:send to|发送给)
        |your (?:response|reply|answer|message|request|invitation|review) will be (?:sent|posted|published)")),
    (Call, Pattern::new(r"(?:\b(?:call|dial)\b|呼叫|拨打).*\?|for this call")),
];

/// `holds` says whether a rule's condition is true of the screen.
pub fn meaning(label: &str, holds: impl Fn(When) -> bool) -> Meaning {
    let label = fold(&cut(label, READ_CHARS));
    let bears_price = PRICE.is_match(&label);
    let unpriced = PRICE.replace_all(&label, " ").replace('&', " and ");
    let unpriced = unpriced.trim_start_matches(|c: char| !c.is_alphanumeric());
    let phrase = plain_words(FIRST_PHRASE.find(unpriced).map_or("", |found| found.as_str()));
    let of = |clause: &str| {
        let is_short = clause.split(' ').count() <= MOST_WORDS
            && clause.chars().filter(|c| is_han(*c)).count() <= MOST_HAN;
        let applies = |when| if matches!(when, BearsPrice) { bears_price } else { holds(when) };
        let fitting =
            RULES.iter().find(|(_, when, pattern)| is_short && pattern.is_match(clause) && applies(*when));
        fitting.map_or(Unknown, |(meaning, ..)| *meaning)
    };
    let whole = of(&phrase);
    // "Yes, delete", "Slide to pay", "Agree and continue", "Hide and delete".
    let clauses =
        phrase.split(" and ").flat_map(|clause| clause.split('并')).map(|clause| LEAD_IN.replace(clause, ""));
    let parts: Vec<_> = clauses.filter(|clause| *clause != phrase).map(|clause| of(&clause)).collect();
    let is_navigation = whole == Harmless && !phrase.contains(" and ") && !phrase.contains('并');
    match parts.iter().find(|part| matches!(part, Risky(_))) {
        Some(risky) if !is_navigation && !matches!(whole, Risky(_)) => *risky,
        _ if whole == Unknown && parts.contains(&Confirms) => Confirms,
        _ => whole,
    }
}

/// Without emoji and punctuation, and without the spaces that Chinese buttons are padded with.
fn plain_words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
    words.fold(String::new(), |joined, word| {
        let no_gap = joined.is_empty() || joined.ends_with(is_han) && word.starts_with(is_han);
        joined + if no_gap { "" } else { " " } + word
    })
}

pub fn consequence(text: &str) -> Option<Risk> {
    let text = fold(&cut(text, 4 * READ_CHARS));
    let said = CONSEQUENCES.iter().find(|(_, pattern)| pattern.is_match(&text)).map(|(risk, _)| *risk);
    // A question names its deed as a button would: "Turn off 2-Step Verification?"
    said.or_else(|| {
        match meaning(&ASKING.replace(text.strip_suffix('?')?, ""), |when| matches!(when, Always)) {
            Risky(risk) => Some(risk),
            _ => None,
        }
    })
}
