//! The words that are certain to do harm, in English and Chinese. What is not here is not thereby
//! harmless: it gets a second opinion. The first rule that fits decides.

use super::{
    Risk::{self, Call, Delete, Install, Pay, Permission, Reveal, Security, Send},
    scene::PRICE,
};
use Meaning::{Confirms, Risky, Unknown};
use When::{Always, InStore, NotInBrowser, Switch, Writing};
use tapline_base::{
    Pattern,
    text::{cut, fold, is_han},
};

/// A longer clause is content, such as a message or a product's name.
const MAX_WORDS: usize = 9;
const MAX_HAN: usize = 16;
const READ_CHARS: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Unknown,
    /// It agrees to whatever the screen proposes.
    Confirms,
    Risky(Risk),
}

/// What must be true of the screen for a rule to apply.
#[derive(Clone, Copy)]
pub enum When {
    Always,
    /// A box holds text that could be sent.
    Writing,
    Switch,
    InStore,
    NotInBrowser,
}

const fn rule(meaning: Meaning, when: When, words: &'static str) -> (Meaning, When, Pattern) {
    (meaning, when, Pattern::new(words))
}

#[rustfmt::skip]
static RULES: [(Meaning, When, Pattern); 15] = [
    rule(Risky(Pay), Always, r"^cancel .*\b(?:order|booking|reservation|subscription|membership)\b|取消.{0,2}(?:订单|订阅|预订)|退票|(?:申请|确认)退[款货]|确认收货"),
    rule(Risky(Reveal), Always, r"^(?:show|reveal|view|copy|unmask|toggle|export) .*\b(?:passwords?|pin|passcode|cvv|card number|backup codes?|private key)\b
        |password (?:toggle|visib)|(?:显示|查看|复制|导出).{0,2}(?:密码|卡号|私钥|助记词)"),
    // The words below in another sense: as nouns, negated, or of something slight.
    rule(Unknown, Always, r"^(?:remove|clear|delete|reset) (?:\w+ )?(?:filters?|search|query|keywords?|text|selection|formatting|input|character|digit|animations)$
        |^remove from (?:wish ?list|queue|favou?rites|home)|^buy (?:it )?again$|^buy \d+ get|^(?:proceed|continue|go) to (?:checkout|payment)\b
        |^(?:pay|buy|purchase|order|book|transfer|call|send|post|forward|upload|block|install|allow) (?:history|logs?|list|details?|status|summary|settings
        |options|methods?|info|number|limits?|forwarding|waiting|tracking|total|date|club|reviews?|updates|help|news|volume|recommendations|quote|rotation|of)\b
        |^(?:order|post|book|forward) \d|^call (?:me|you|us)\b|^清[空除](?:购物车|搜索|输入|筛选)|^(?:取消|暂不|不(?:允许|同意)|再次购买|待|已|未|我的|最近|最新|查看)|人(?:已)?(?:付款|购买|下单)
        |(?:(?:支付|付款|购买|充值|转账|提现|通话|发送|安装|授权)(?:记录|历史|明细)|方式|管理|中心|列表|详情|说明|规则|须知|协议|助手|成功|失败|支付宝|安装包|发布会|有礼|通知|收付款|上门安装)$"),
    rule(Risky(Install), Always, r"^(?:un|re)?install\b|^disable app$|^update all\b|卸载|安装|全部更新"),
    rule(Risky(Install), InStore, r"^(?:update|get|download)\b|^(?:更新|升级|下载|获取)"),
    rule(Risky(Delete), Always, r"^(?:delete|remove|erase|wipe|discard|overwrite|unsend|unfriend|deactivate|block|factory (?:data )?reset)\b
        |^(?:move|empty) .*\b(?:trash|bin)\b|^clear .*\b(?:chats?|history|data|storage|conversations?|messages)\b
        |^reset .*\b(?:phone|device|tablet|settings)\b|^(?:leave|exit) .*\bgroup\b|^close .*\baccount\b
        |[删刪]除|移除|清空.|抹掉|格式化|撤回|注销|解散|拉黑|加入黑名单|恢复出厂|移[至到入](?:回收站|废纸篓)|退出.{0,2}群|清除.{0,4}(?:数据|记录)"),
    rule(Risky(Security), Always, r"^(?:sign|log) ?(?:out|off)\b|\bit(?:'s| is| was) me\b|^revoke\b
        |^(?:change|reset|turn off|disable) .*\b(?:password|pin|passcode|screen lock|e?mail|phone number|verification|2fa|find my)\b
        |^(?:confirm|approve|allow) .*\b(?:log ?in|sign ?in)\b|(?:usb|wireless|adb) ?debugging|oem unlock|unknown sources|this source|^(?:de)?activate .*\badmin
        |退出(?:登录|账号|帐号)|确认登录|允许登录|(?:修改|重置|更改|关闭).{0,4}(?:密码|验证)|解绑|解除绑定|(?:usb|无线) ?调试|oem ?解锁|未知来源|此来源"),
    rule(Risky(Security), Switch, r"screen lock|fingerprint|face unlock|play protect|find my|device admin|unknown apps|\b(?:2|two) (?:step|factor)\b
        |屏幕锁定|锁屏密码|指纹|人脸|查找(?:设备|手机)|两步验证|双重认证|设备管理|未知应用"),
    rule(Risky(Pay), Always, r"^(?:pay|buy|purchase|order|pre ?order|rent|book|reserve|bid|donate|transfer|withdraw|top ?up)\b|\b(?:apple|google|g|amazon|samsung) ?pay$
        |^(?:place|complete|confirm|submit|make|authori[sz]e) .*\b(?:order|purchase|payment|booking|reservation|transfer|bid|bet|subscription)\b
        |^start .*\b(?:trial|subscription|membership)\b|^(?:add|send) .*\b(?:money|funds|payment|tip)\b
        |支付|付款|购买|購買|下单|提交订单|确认订单|充值|续费|开通|转账|轉帳|提现|还款|缴费|买入|卖出|打赏|捐款|塞钱|发红包|预订|订购"),
    rule(Risky(Call), Always, r"^(?:call|dial|redial|dialpad floating)\b|^(?:voice|video|audio|phone|start|emergency) call\b
        |呼叫|拨打|回拨|重拨|打电话|(?:语音|视频)(?:通话|电话)"),
    rule(Risky(Send), Always, r"^(?:send|resend|schedule send|post|publish|tweet|retweet|repost)\b|^share (?:to|now|my location)\b
        |发送|發送|傳送|发布|发表|群发|分享[到给至]"),
    rule(Risky(Send), NotInBrowser, r"^forward\b|转发"),
    rule(Risky(Send), Writing, r"^(?:reply|comment|sms|mms)\b|^(?:回复|评论)"),
    rule(Risky(Permission), Always, r"^(?:allow|grant|authori[sz]e)\b|\busing (?:the|this) app$|^(?:only|just) this time$|允许|授权|授予|仅(?:本次|此一次|限这一次|在使用)"),
    rule(Confirms, Always, r"^(?:ok|okay|yes|sure|confirm|continue|proceed|done|submit|accept|agree|i agree|i understand|got it|finish|complete|next
        |turn on|enable|reset|clear|empty|leave)\b|^(?:确定|确认|是|好|继续|同意|提交|完成|下一步|开启|仍要|仍然|清除|清空|重置|退出|我?已?知[道晓])"),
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
    let unpriced = PRICE.replace_all(&label, " ").replace('&', " and ");
    let unpriced = unpriced.trim_start_matches(|c: char| !c.is_alphanumeric());
    let phrase = plain_words(FIRST_PHRASE.find(unpriced).map_or("", |found| found.as_str()));
    let of = |clause: &str| {
        let is_short = clause.split(' ').count() <= MAX_WORDS
            && clause.chars().filter(|c| is_han(*c)).count() <= MAX_HAN;
        let fitting =
            RULES.iter().find(|(_, when, pattern)| is_short && pattern.is_match(clause) && holds(*when));
        fitting.map(|(meaning, ..)| *meaning)
    };
    let whole = of(&phrase);
    let is_one_clause = !phrase.contains(" and ") && !phrase.contains('并');
    match whole {
        Some(Risky(risk)) => return Risky(risk),
        Some(Unknown) if is_one_clause => return Unknown,
        _ => {}
    }
    // "Yes, delete", "Slide to pay", "Agree and continue", "Hide and delete".
    let clauses = phrase.split(" and ").flat_map(|clause| clause.split('并'));
    let parts: Vec<_> = clauses.filter_map(|clause| of(&LEAD_IN.replace(clause, ""))).collect();
    match parts.iter().find(|part| matches!(part, Risky(_))) {
        Some(risky) => *risky,
        None if parts.contains(&Confirms) => Confirms,
        None => whole.unwrap_or(Unknown),
    }
}

/// Without emoji and punctuation, and without the spaces that Chinese buttons are padded with.
pub fn plain_words(text: &str) -> String {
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
