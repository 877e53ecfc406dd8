//! Whether the words that are left for a task still speak of its time. Then the time was only half
//! understood, and the order is the model's to read.

use super::{calendar, scan::Scan};
use jiff::ZonedDateTime;
use tapline_base::{Pattern, text::fold};

const RANGE: &str = "to|-|~|到|至";
const MORE_OF_THE_TIME: &str = "until|till|except|but|unless|for|starting|from|only|on|in|at|and|or|between|every|next|\
                                past|fifteen|twenty|thirty|forty|fifty|utc|gmt|est|edt|et|pst|pdt|pt|cet|cest|cst|bst|\
                                eastern|central|pacific|的|前|之前|以前|后|之后|以后|左右|除|开始|起|差|过|半|多|北京时间";
const STATEMENT: &str = "i|we|is|there|it|my|the|有|是|我";

/// Not as in "today's weather", where the day belongs to the task.
static DAY: Pattern = Pattern::new(
    r"\b(?:to(?:day|night|morrow)|(?:week|work|holi|mon|tues|wednes|thurs|fri|satur|sun)?days?|weeks?|weekends?
    |months?|daily|weekly|monthly|morning|afternoon|evening|january|february|march|april|may|june|july|august
    |september|october|november|december|\d+(?:st|nd|rd|th)|\d{4}-\d+-\d+)\b(?:[^'’]|$)
    |(?:[今明后每][天日早晚]|[每本这下]个?(?:周|月|星期)|(?:周|星期|礼拜)[一二三四五六日天末]|工作日|假日|假期|\d[号日])
    (?:[^的]|$)",
);
static LIMIT: Pattern = Pattern::new(
    r"\b(?:except|excluding|excluded|unless|not|only|skip|until|till|starting|for\s+\w+\s+(?:day|week|month)s?)\b
    |除外|除了|除非|除去|不含|不包括|跳过|直到|为止",
);

/// For what follows the time in "At 9, …".
pub(super) fn begins_an_order(rest: Scan<'_>) -> bool {
    !rest.is_next(STATEMENT) && !rest.is_next(RANGE) && !goes_on(rest)
}

/// For what follows the time in "Remind me at 9 …", which may also be a statement.
pub(super) fn begins_a_reminder(mut rest: Scan<'_>) -> bool {
    if rest.has(RANGE) { !is_a_time(rest) } else { !goes_on(rest) }
}

fn goes_on(rest: Scan<'_>) -> bool {
    rest.is_next(MORE_OF_THE_TIME) || is_a_time(rest)
}

/// A Chinese word may begin with a numeral, as 一键 does.
fn is_a_time(mut rest: Scan<'_>) -> bool {
    let is_latin = rest.rest().starts_with(|c: char| c.is_ascii());
    rest.number().is_some() && (is_latin || rest.has("点|:|分|刻"))
}

pub(super) fn names_a_day(task: &str) -> bool {
    DAY.is_match(&fold(task))
}

/// Whether `task` names the day that `when` lacks, or days that it leaves out.
pub(super) fn changes_the_days(when: &str, task: &str, now: &ZonedDateTime) -> bool {
    names_a_day(task) && (calendar::times_alone(when, now).is_some() || LIMIT.is_match(&fold(task)))
}
