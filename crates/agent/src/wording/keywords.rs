//! The words that make a request unfit for a routine, or a value unfit for a slot. Each list errs
//! towards the model: a word too many costs one task's tokens, a word too few a wrong replay.

use super::Phrase;
use tapline_base::{
    Pattern,
    text::{fold, is_han},
};

/// Without quotes, anything longer may be a description of the value rather than the value.
pub const VALUE_CHARS: usize = 40;
const VALUE_WORDS: usize = 4;
const VALUE_HAN: usize = 8;

/// Lists are words parted by spaces; `_` is a space within one.
const DATES: &str = "today today's tonight tomorrow tomorrow's yesterday yesterday's ago weekend next_week \
    next_month last_week last_month this_week this_month from_now monday tuesday wednesday thursday friday \
    saturday sunday 今天 今日 今晚 今早 明天 明日 明早 明晚 后天 昨天 昨日 昨晚 前天 本周 这周 下周 上周 本月 这个月 下个月 \
    上个月 周末 星期 礼拜 周一 周二 周三 周四 周五 周六 周日 分钟后 小时后";
const CHOICES: &str = "if when whenever once until after before while 的时候 之后 以后 之前 就 unless whether whichever latest newest oldest last first top next previous recent \
    unread cheapest best nearest closest most least any random all every each reply toggle flip cheap \
    如果 要是 假如 的话 最 第一 下一 上一 未读 随便 任意 所有 全部 每 回复 切换 便宜";
pub const REFERENCES: &str =
    "it that this them those these him her his their there same again back 它 他 她 那 这 刚才 同样 一样 再";
pub const SEEKING: &str = "find search search_for look_up 搜索 查找";
pub const RELATIVE: &str = "by up down more less louder quieter brighter dimmer 高 低 大 小 加 减 暗 再";
/// A request with one of these may be met by a form that is only filled in.
pub const FILLING_IN: &str =
    "draft compose prepare type enter fill dial find search look 草稿 起草 输入 填 拨号 搜 找 查";
const QUESTIONS: &str = "is are was were does did has have am what which why how 是否 是不是";
pub const OPENINGS: &str = "open launch go show view see check look take 打开 进入 启动 查看 看 去 显示";
const NO_VALUE: &str = "and then but also or nor so after before when while once until because instead except \
    without only just not no never don't dont cannot can't won't stop cancel nothing none a an the my your our \
    me i i'm you we us some something someone somebody anything everything everyone everybody whatever what \
    who where why how which to in on at for from with about by of via using under over into as like than off \
    now later soon twice times please delete remove send buy pay order call open close turn add set tell ask \
    forward share save install search find text type tap play make take write other another both \
    然后 并 和 跟 与 及 或 还 也 又 就 才 但 而 后 前 时 不 别 没 勿 非 除 取消 算了 我 你 的 个 些 条 什么 哪 谁 怎 吗 呢 几 多少 \
    给 在 到 用 把 从 向 对 次 遍 顺便 接着 大家 删 发 买 付 下单 打 关 加 设 告诉 问 转 存 装 搜 找 查 说 写 一下";
const DISMISSALS: &str = "not_now no_thanks no,_thanks maybe_later later remind_me_later dismiss got_it close \
    close_ad × ✕ 以后再说 稍后再说 下次再说 暂不 暂不更新 暂不开启 稍后 我知道了 知道了 关闭广告 关闭弹窗 关闭 残忍拒绝";
const SKIPS: &str = "skip skip_ad skip_ads 跳过 跳过广告 点击跳过";
pub const HALVES_OF_THE_DAY: &str = "am pm 上午 下午";
pub const WAYS_BACK: &str = "back navigate_up cancel 返回 向上导航 转到上一层级 取消";

/// Such as 12/25, 2027-03-14, 14 March and 3月14日.
static CALENDAR_DATE: Pattern = Pattern::new(
    r"\b\d{1,2}/\d{1,2}\b|\b\d{4}[-./]\d{1,2}[-./]\d{1,2}\b|\b\d{1,2}[-.]\d{1,2}[-.]\d{2,4}\b
      |\b(?:january|february|march|april|june|july|august|september|october|november|december)\b
      |\b(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)\.? \d|\d (?:of )?(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)\b
      |[\d一二三四五六七八九十] ?[月日号]",
);
/// A place in a list, where something else will be another day.
static POSITION: Pattern = Pattern::new(
    r"\b\d+(?:st|nd|rd|th)\b|\b(?:second|third|[a-z]+teenth|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf)th|bottom|middle)\b
      |\b(?:number|no\.|result|item|row|entry) ?\d\d?\b|#\d|第|倒数|\b(?:earli|high|low|larg|small|bigg|long|short|fast)est\b",
);
/// What comes before words that are themselves the text: a name that is given, or a search.
static ANNOUNCING: Pattern = Pattern::new(
    r"(?:\b(?:called|named|titled|title|labell?ed|search(?: for)?|look up)|叫做|名叫|名为|标题[是为]?|搜索|查找)[ :]*$
      |^(?:find|google) $|^search [^,]* for $|^rename [^,]* to $",
);

/// Whether the same words will mean other steps on another day.
pub fn is_dated(text: &Phrase) -> bool {
    mentions(text, DATES) || CALENDAR_DATE.is_match(&text.folded)
}

/// Whether the steps depend on what the phone shows at the time.
pub fn chooses(text: &Phrase) -> bool {
    mentions(text, CHOICES) || POSITION.is_match(&text.folded)
}

pub fn is_question(text: &Phrase) -> bool {
    opens_with(text, QUESTIONS) || mentions(text, "吗 没有 没 么")
}

/// `before` is the folded request up to a value.
pub fn announces_a_text(before: &str) -> bool {
    ANNOUNCING.is_match(before)
}

fn each(list: &str) -> impl Iterator<Item = String> {
    list.split(' ').map(|cue| cue.replace('_', " "))
}

pub fn mentions(text: &Phrase, list: &str) -> bool {
    list.split(' ').any(|cue| {
        let first_word = cue.split('_').next().unwrap_or(cue);
        text.folded.contains(first_word) && text.has(&cue.replace('_', " "))
    })
}

pub fn is_among(label: &str, list: &str) -> bool {
    let label = fold(label);
    each(list).any(|cue| cue == label)
}

pub fn opens_with(text: &Phrase, list: &str) -> bool {
    each(list).any(|cue| text.places(&cue).first().is_some_and(|place| place.start == 0))
}

/// "Skip 3s" and "Skip 2s" are one button.
pub fn without_countdown(label: &str) -> String {
    let label = fold(label);
    let counts = |word: &str| word.trim_end_matches(['s', '秒']).is_empty();
    let words = label.split(|c: char| c.is_ascii_digit() || " ()|>".contains(c)).filter(|word| !counts(word));
    words.collect::<Vec<_>>().join(" ")
}

pub fn skips_an_advert(label: &str) -> bool {
    is_among(&without_countdown(label), SKIPS)
}

pub fn closes_a_pop_up(label: &str) -> bool {
    is_among(label, DISMISSALS)
}

/// The kind of slot that a value needs, which is also the start of that slot's name.
pub fn kind_of(value: &str) -> &'static str {
    let value = fold(value);
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    match value.split_once(':') {
        Some((hour, minute)) if digits(hour) && digits(minute) && hour.len() <= 2 && minute.len() == 2 => {
            "time"
        }
        _ if value.strip_prefix('+').unwrap_or(&value).split(['.', '-']).all(digits) => "number",
        _ => "text",
    }
}

/// A slot whose name starts with `time` or `number` takes nothing else.
pub fn kind_of_slot(name: &str) -> &'static str {
    ["time", "number"].into_iter().find(|kind| name.starts_with(kind)).unwrap_or("text")
}

pub fn is_quotation(inside: &str) -> bool {
    !inside.trim().is_empty() && !Phrase::new(inside).folded.contains('"')
}

/// Whether no further order, negation, reference or description is among these words.
pub fn are_plain_words(value: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || c == ' ' || c == '-';
    let says_more = |text: &Phrase| {
        mentions(text, NO_VALUE) || mentions(text, REFERENCES) || is_dated(text) || chooses(text)
    };
    value == value.trim()
        && value.chars().all(is_plain)
        && value.contains(char::is_alphanumeric)
        && value.split(' ').count() <= VALUE_WORDS
        && value.chars().filter(|c| is_han(*c)).count() <= VALUE_HAN
        && !says_more(&Phrase::new(value))
}
