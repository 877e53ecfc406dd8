//! Whether the words that are left for a task still speak of its time. Then the time was only half
//! understood, and the order is the model's to read.

use super::{
    calendar,
    requests::watch_in,
    scan::Scan,
    when::{Days, Times, Timetable, When},
};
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
    |months?|daily|weekly|monthly|morning|afternoon|evening|night|january|february|march|april|may|june|july|august
    |september|october|november|december|\d+(?:st|nd|rd|th)|\d{4}-\d+-\d+)\b(?:[^'’]|$)
    |(?:[今明后每][天日早晚]|[每本这下]个?(?:周|月|星期)|(?:周|星期|礼拜)[一二三四五六日天末]|工作日|假日|假期|\d[号日]
    |早上|上午|下午|晚上|夜里)
    (?:[^的]|$)",
);
static LIMIT: Pattern = Pattern::new(
    r"\b(?:except|excluding|excluded|unless|not|only|skip|until|till|starting)\b
    |除外|除了|除非|除去|不含|不包括|不用|不要|休息|跳过|直到|为止",
);
/// Another time of day, a date, a length or a lead, whatever time came before it.
static TIME: Pattern = Pattern::new(
    r"\d\s*[ap]\.?m\b|\d:\d\d|\d/\d|\b(?:at|until|till)\s+(?:\d{1,2}(?:\s|$)|noon|midnight)
    |\b(?:for\s+\w+\s+(?:day|week|month)s?|this\s+(?:week|month)|christmas|easter|thanksgiving|new\s+year)\b
    |[\d二三四五六七八九十两]点|(?:连续|持续|共)\s*[\d一二三四五六七八九十两]+\s*个?[天周月星]|月底|年底|提前",
);
static QUOTATION: Pattern = Pattern::new(r#""[^"]*"|“[^”]*”|「[^」]*」"#);
static SAYS_NIGHT: Pattern = Pattern::new(r"a\.?m\b|morning|早|晨|上午|\b0\d:");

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

/// The words that could be about the time: none of a script, and none that are quoted.
fn own_words(task: &str) -> String {
    let task = fold(task);
    if task.starts_with(['#', '/']) { String::new() } else { QUOTATION.replace_all(&task, "").into_owned() }
}

pub(super) fn names_a_day(task: &str) -> bool {
    DAY.is_match(&own_words(task))
}

/// Whether `when`, which was read from `said`, is all that the order says of its time.
pub(super) fn is_whole_time(when: &When, said: &str, task: &str, now: &ZonedDateTime) -> bool {
    let When::Clock(timetable) = when else { return true };
    let words = own_words(task);
    let lacks_day = calendar::times_alone(said, now).is_some();
    let changes_days = DAY.is_match(&words) && (lacks_day || LIMIT.is_match(&words));
    // A watch's condition may well be about a time.
    let is_watch = when.is_interval() && watch_in(task).is_some();
    let has_another_time = TIME.is_match(&words) && !is_watch;
    !changes_days && !has_another_time && !is_likely_afternoon(timetable, said)
}

/// "Tomorrow at 3" reads as 03:00, and only the task can tell whether that is meant.
fn is_likely_afternoon(timetable: &Timetable, said: &str) -> bool {
    let (Days::Once(_), Times::At(times)) = (&timetable.days, &timetable.times) else { return false };
    let is_at_night = times.iter().any(|time| (1..=5).contains(&time.hour()));
    is_at_night && names_a_day(said) && !SAYS_NIGHT.is_match(&fold(said))
}
