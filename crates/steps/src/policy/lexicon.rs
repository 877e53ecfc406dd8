//! What a control's words mean, in English and Chinese. The first rule that fits decides, so each
//! group of exceptions stands before the rules that it excepts from.

use super::Risk::{self, Call, Delete, Install, Pay, Permission, Reveal, Security, Send};
use tapline_base::{Pattern, text::fold};

/// Longer text is content, such as a message or a product's name.
const MOST_WORDS: usize = 9;
const MOST_CHARS: usize = 64;
const MOST_HAN: usize = 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// It declines or leaves, whatever else the screen says.
    Declines,
    Harmless,
    /// It agrees to whatever the screen proposes.
    Confirms,
    Risky(Risk),
}

/// What must be true of the screen for a rule to apply.
#[derive(Clone, Copy)]
pub enum When {
    Always,
    Priced,
    /// A box holds text that could be sent.
    Writing,
    Switch,
    InStore,
    NotInBrowser,
    Beside(&'static Pattern),
}

use Meaning::{Confirms, Declines, Harmless, Risky};
use When::{Always, Beside, InStore, NotInBrowser, Priced, Switch, Writing};

static NEW_POST: Pattern = Pattern::new(r"new (?:post|reel|story)|caption|新帖|朋友圈");
static SCREEN_LOCK: Pattern = Pattern::new(r"screen lock|lock screen type|屏幕锁定|锁屏方式|锁屏密码");
static HISTORY: Pattern = Pattern::new(r"history|call log|trash|历史|记录|回收站");

const fn rule(meaning: Meaning, when: When, words: &'static str) -> (Meaning, When, Pattern) {
    (meaning, when, Pattern::new(words))
}

#[rustfmt::skip]
static RULES: [(Meaning, When, Pattern); 23] = [
    rule(Risky(Pay), Always, r"^(?:cancel|end) .*\b(?:order|booking|reservation|subscription|membership|plan|ride|trip|ticket)\b
        |取消.{0,2}(?:订单|订阅|预订|预约|行程|续费)|退订|退票|申请退|确认收货"),
    rule(Declines, Always, r"^(?:cancel|no|not|don't|do not|never|deny|decline|dismiss|skip|later|maybe later|back|go back|navigate up|keep)\b
        |^close$|^(?:取消|不|否|暂不|拒绝|禁止|以后|稍后|跳过|返回|我再想想|再想想|放弃)|^关闭$"),
    rule(Risky(Reveal), Always, r"^(?:show|reveal|view|copy|unhide|toggle|export) .*\b(?:passwords?|pin|passcode|cvv|card number|recovery|seed|secret|private key)\b
        |password (?:toggle|visib)|(?:显示|查看|复制|导出).{0,2}(?:密码|卡号|私钥|助记词)"),
    rule(Harmless, Always, r"^(?:remove|clear|delete|reset) (?:\w+ )?(?:filters?|search|query|text|selection|formatting|input|character)$
        |^(?:empty|clear) (?:cart|basket)$|^buy (?:it )?again$|^continue shopping$|^继续购物$
        |^(?:proceed|continue) to (?:checkout|cart|payment|shipping|delivery|review)\b
        |^清[空除](?:购物车|搜索|输入|筛选|查询|文本)(?:内容|条件)?$|^(?:再次购买|再来一单)$|^(?:待|已|未|我的|最近|查看)"),
    rule(Risky(Install), Always, r"^(?:un|re)install\b|卸载"),
    rule(Risky(Delete), Always, r"^(?:delete|remove|erase|wipe|discard|destroy|shred|unsend|unfriend|deactivate|factory (?:data )?reset)\b
        |^move .*\b(?:trash|bin)\b|^empty .*\b(?:trash|bin|folder|spam|junk)\b|^format .*\b(?:card|storage|drive|disk)\b
        |^clear .*\b(?:chats?|history|data|storage|cache|conversations?|messages|log|cookies|credentials)\b
        |^(?:reset|restore) .*\b(?:phone|device|tablet|settings|network|factory|preferences|defaults?)\b
        |^(?:leave|exit|disband) .*\b(?:group|server|channel|chat|team|workspace|community)\b|^(?:close|terminate) .*\baccount\b|^free up\b
        |删除|移除|清空|抹掉|格式化|粉碎|撤回|注销|解散|解绑|拉黑|加入黑名单|恢复出厂|移[至到入]回收站|退出.{0,2}群|退群
        |清[除理].{0,4}(?:数据|记录|缓存|存储)|(?:重置|还原).{0,2}(?:手机|设置|设备)"),
    rule(Risky(Delete), Beside(&HISTORY), r"^clear all$|全部清除|清除全部"),
    rule(Risky(Security), Always, r"^(?:sign|log) ?(?:out|off)\b|\bit(?:'s| is| was) me\b|^trust\b|^pair$|^link .*\bdevice\b
        |^(?:change|reset|update|set|create|turn off|disable) .*\b(?:password|pin|passcode|recovery|screen lock)\b
        |^(?:confirm|approve|allow) .*\b(?:log ?in|sign ?in)\b|^add .*\b(?:fingerprint|face|passkey)\b
        |(?:usb|wireless|adb) ?debugging|oem unlock|unknown (?:apps|sources)|this source|^(?:de)?activate .*\badmin
        |退出(?:登录|账号|帐号|当前)|确认登录|允许登录|是我本人|(?:修改|重置|更改|设置|关闭).{0,4}密码|更换手机号|添加(?:指纹|人脸|面部)
        |(?:usb|无线) ?调试|oem ?解锁|未知(?:来源|应用)|此来源|激活.*管理|^信任"),
    // The same words as nouns: they name a page, and do nothing.
    rule(Harmless, Always, r"^\w+ (?:history|logs?|list|details?|status|summary|settings|options|methods?|info|information|policy|cent(?:er|re)
        |number|id|by|me|you|us|limits?|forwarding|waiting|screening|records?|preferences|tracking|total|date|type|of|is|was|club|office|reviews?)$
        |^(?:call|text) (?:me|you|us)\b|^(?:order|post|book|forward) \d
        |(?:记录|历史|明细|设置|方式|管理|中心|列表|详情|说明|规则|须知|协议|助手|成功|失败|时间|状态|金额|编号|支付宝|安装包|转移)$"),
    rule(Risky(Pay), Always, r"^(?:pay|buy|purchase|order|reorder|pre ?order|rent|book|reserve|bid|bet|donate|transfer|withdraw|deposit
        |top ?up|recharge|sell|trade|invest|redeem|cash out|tip|swap)\b|\b(?:apple|google|g|shop|amazon|samsung) ?pay$
        |^(?:place|complete|confirm|submit|finish|finali[sz]e|make|authori[sz]e|approve|accept|schedule) .*\b(?:order|purchase|payment|pay
        |booking|reservation|transfer|bid|bet|ride|pickup|trip|subscription|offer|checkout|transaction|donation|withdrawal|deposit)\b
        |^(?:start|begin|activate|try|claim|get|go|renew) .*\b(?:trial|subscription|membership|premium|for free)\b|^try (?:it )?free
        |^(?:add|send|request|move) .*\b(?:money|funds|cash|payment|refund|tip|gift)\b
        |支付|付款|购买|下单|提交订单|确认订单|抢购|拼单|充值|续费|开通|转账|转入|转出|提现|还款|缴费|买入|卖出|打赏|捐款|捐赠|出价|塞钱|发红包
        |预订|订购|叫车|立即打车|买单|投注|借款|免费试用|立即兑换"),
    rule(Risky(Pay), Priced, r"^(?:subscribe|upgrade|renew|join|unlock|request|enroll|hire)\b|^get .*\b(?:pro|plus|tickets?|pass)\b
        |订阅|升级|解锁|预约|呼叫|报名|加入会员"),
    rule(Risky(Call), Always, r"^(?:call|dial|redial|facetime|dialpad floating)\b|^(?:voice|video|audio|phone|start|make|place|join|answer) .*\bcall$
        |^(?:voice|video|audio|phone|start|answer) call\b|^answer$|呼叫|拨打|拨号$|回拨|重拨|接听|打电话|(?:语音|视频|发起)通话|(?:语音|视频)聊天"),
    rule(Risky(Send), Always, r"^(?:send|resend|post|publish|tweet|retweet|repost|invite|upload|broadcast|report|hold to talk)\b
        |^(?:share|add) .*\b(?:story|feed|timeline)\b|^share (?:to|with|now|post|location|live)\b|^go live\b
        |^submit .*\b(?:review|comment|form|application|feedback|answer|request|report)\b
        |发送|发布|发表|发帖|群发|上传|举报|邀请|分享[到给至]|按住 ?说话|开始直播"),
    rule(Risky(Send), NotInBrowser, r"^forward\b|转发"),
    rule(Risky(Send), Writing, r"^(?:reply|comment|submit|share|sms|mms)\b|^(?:回复|评论|提交|分享|留言)"),
    rule(Risky(Send), Beside(&NEW_POST), r"^share$|^分享$"),
    rule(Risky(Delete), Always, r"^(?:block|ban|kick)\b|^屏蔽"),
    rule(Risky(Install), Always, r"^install\b|^update all\b|安装|全部更新"),
    rule(Risky(Install), InStore, r"^(?:update|get|download)\b|^(?:更新|升级|下载|获取)"),
    rule(Risky(Permission), Always, r"^(?:allow|grant|authori[sz]e|approve|permit)\b|\busing (?:the|this) app$|^(?:only|just) this time$
        |^give .*\b(?:access|permission)\b|允许|授权|授予|仅(?:本次|此一次|限这一次|在使用)"),
    rule(Risky(Security), Switch, r"screen lock|fingerprint|face unlock|smart lock|encrypt|play protect|scan apps|find my|device admin
        |\b(?:2|two) (?:step|factor)\b|developer options|\bvpn\b|sim (?:card )?lock|app lock
        |屏幕锁定|锁屏密码|指纹|人脸|面部|查找(?:设备|手机)|两步验证|双重认证|开发者选项|应用锁|设备管理"),
    rule(Risky(Security), Beside(&SCREEN_LOCK), r"^(?:none|swipe|pattern|pin|password|无|滑动|图案|密码)$"),
    rule(Confirms, Always, r"^(?:ok|okay|yes|sure|confirm|continue|proceed|done|submit|accept|agree|i agree|finish|complete|next|turn on|enable|reset|clear|empty|leave)\b
        |^(?:确定|确认|是|好|继续|同意|提交|完成|下一步|开启|仍要|仍然|清除|重置|退出)"),
];

static LEAD_IN: Pattern = Pattern::new(
    r"^(?:(?:yes|ok|permanently|always|quick|(?:1|one) (?:click|tap)|(?:slide|swipe|hold|tap|click|press|continue|proceed) to) )+",
);

/// What a dialog or page says will happen if it is confirmed.
#[rustfmt::skip]
static CONSEQUENCES: [(Risk, Pattern); 7] = [
    (Install, Pattern::new(r"\b(?:un)?install\b|卸载|安装")),
    (Delete, Pattern::new(r"\b(?:delet|remov|eras|wip|discard|clear|block|deactivat)(?:e|ed|ing)?\b|\btrash\b|be undone|factory|leave (?:this|the) group
        |删除|移除|清空|清除|抹掉|注销|恢复出厂|无法恢复|不可恢复|退出.{0,2}群|黑名单")),
    (Pay, Pattern::new(r"\b(?:pay|buy|purchase|charged?|billed|transfer|withdraw|subscribe)\b|\b(?:place|cancel) (?:this |the |your )?(?:order|booking)
        |支付|付款|购买|扣费|扣款|转账|提现|续费|下单|取消订单")),
    (Security, Pattern::new(r"\b(?:sign|log) ?(?:out|off)\b|(?:trying|attempt|request|was it you).{0,24}\b(?:sign|log) ?in|\bdebugging\b|device admin|\btrust\b
        |\b(?:change|new|reset) (?:your )?password|screen lock|退出登录|登录确认|确认登录|调试|修改密码|新密码")),
    (Permission, Pattern::new(r"\b(?:allow|grant)\b|\bpermissions?\b|\b(?:to|wants|like) (?:access|use your)|full control|允许|授权|权限")),
    (Send, Pattern::new(r"\b(?:send|post|publish|forward|share)\b|发送|发布|转发|分享")),
    (Call, Pattern::new(r"\b(?:call|dial)\b|呼叫|拨打")),
];

/// `holds` says whether a rule's condition is true of the screen.
pub fn meaning(label: &str, holds: impl Fn(When) -> bool) -> Meaning {
    let label =
        fold(label).replace('&', " and ").replace(|c: char| c.is_ascii_punctuation() && c != '\'', " ");
    let words: Vec<_> = label.split_whitespace().collect();
    let han = label.chars().filter(|c| tapline_base::text::is_han(*c)).count();
    if words.len() > MOST_WORDS || han > MOST_HAN || label.chars().count() > MOST_CHARS {
        return Harmless;
    }
    let of = |clause: &str| {
        let fitting = RULES.iter().find(|(_, when, pattern)| pattern.is_match(clause) && holds(*when));
        fitting.map_or(Harmless, |(meaning, ..)| *meaning)
    };
    let whole = words.join(" ");
    let first = of(&whole);
    if first == Declines {
        return first;
    }
    // "Yes, delete", "Slide to pay", "Agree and continue".
    let clauses = whole.split(" and ").map(|clause| of(&LEAD_IN.replace(clause, "")));
    let all: Vec<_> = [first].into_iter().chain(clauses).collect();
    let risky = all.iter().find(|meaning| matches!(meaning, Risky(_)));
    *risky.or(all.iter().find(|meaning| **meaning == Confirms)).unwrap_or(&Harmless)
}

pub fn consequence(text: &str) -> Option<Risk> {
    let text = fold(text);
    CONSEQUENCES.iter().find(|(_, pattern)| pattern.is_match(&text)).map(|(risk, _)| *risk)
}
