//! Requests that are about Tapline's own memory: a fact to keep, a day to report, a thing to watch.

use crate::{calendar, scan::Scan};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tapline_base::text::fold;

/// These join a second order to the fact, which only a model can take apart.
const THEN: [&str; 7] = [", and ", " then ", ". ", "然后", "并", "，再", "。"];
/// With one of these, a condition can come true while the page stays the same.
const TIME_WORDS: &str = "today|tomorrow|tonight|yesterday|now|soon|late|overdue|due|ago|before|after|within|\
    deadline|expires|expired|still|time|am|pm|noon|midnight|clock|minute|minutes|hour|hours|day|days|week|weeks|\
    month|months|monday|tuesday|wednesday|thursday|friday|saturday|sunday";
const CHINESE_TIME_WORDS: [&str; 15] = [
    "天", "点", "分钟", "小时", "周", "星期", "月", "今", "之前", "之后", "到期", "过期", "超时", "还没",
    "时间",
];
const TELL_ME: &str = "tell me|let me know|notify me|alert me|warn me";
const CONDITION_WORDS: [(&str, Tells); 2] =
    [("whenever|each time|every time", Tells::EachTime), ("when|if|once|as soon as", Tells::Once)];

/// How often a watch speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tells {
    Once,
    EachTime,
}

/// The fact in "remember that …". "Remember to …" and "remember that song?" hold none.
pub fn fact_to_remember(order: &str) -> Option<&str> {
    let mut scan = Scan::new(order);
    scan.skip_politeness();
    scan.has("请");
    if !scan.has("remember that|remember :|remember ,|记住") {
        scan.need("remember")?;
        if !scan.is_next("my|i|our|we") {
            return None;
        }
    }
    scan.skip_pauses();
    let fact = scan.rest().trim_end().trim_end_matches(['.', '。', '!', '！']);
    let is_question = fact.ends_with(['?', '？', '吗']);
    let points_elsewhere = scan.has("this|these|to|这|那|了|密码");
    let goes_on = THEN.iter().any(|then| fact.to_lowercase().contains(then));
    (!fact.is_empty() && !is_question && !points_elsewhere && !goes_on).then_some(fact)
}

/// The day in "what did you do yesterday?" or "send me a digest".
pub fn day_to_report(order: &str, today: Date) -> Option<Date> {
    let mut scan = Scan::new(order.trim_end().trim_end_matches(['?', '？']));
    scan.skip_politeness();
    scan.has("tell me|send me|give me|告诉我|给我发|发给我");
    scan.has("你");
    let day_first = scan.attempt(|scan| calendar::past_date(scan, today));
    scan.has("你|的");
    scan.has("都|帮我");
    let is_question = scan.has(
        "what did you do|what have you done|what you did|做了什么|做了些什么|干了什么|干了啥|做了哪些事",
    );
    if !is_question {
        scan.has("a|the|my|一份");
        scan.need("daily digest|digest|每日摘要|每日小结")?;
    }
    let day = day_first.or_else(|| scan.attempt(|scan| calendar::past_date(scan, today)));
    // With no day, the question is about the last task.
    day.or((!is_question).then_some(today)).filter(|_| scan.is_done())
}

/// The whole of `text` as a day: the latest such day, unless it names the year.
pub fn parse_past_day(text: &str, today: Date) -> Option<Date> {
    let mut scan = Scan::new(text);
    calendar::past_date(&mut scan, today).filter(|_| scan.is_done())
}

/// Whether a task that runs at intervals is a watch, as "tell me when the price drops" is.
pub fn watch_in(task: &str) -> Option<Tells> {
    let mut scan = Scan::new(task);
    scan.has("check and");
    if scan.has(TELL_ME) {
        return scan.pick(&CONDITION_WORDS);
    }
    let task = task.trim_end_matches(['。', '！', '.', '!', ' ']);
    let condition = ["告诉我", "通知我", "提醒我"].iter().find_map(|end| task.strip_suffix(end))?;
    let condition = condition.trim_end_matches(['，', ',']);
    let is_condition = condition.ends_with(['时', '就', '了']) || condition.starts_with("如果");
    let each_time = condition.contains("每次") || condition.contains("每当");
    is_condition.then_some(if each_time { Tells::EachTime } else { Tells::Once })
}

/// A watch's task without its "tell me when".
pub fn condition_of(task: &str) -> &str {
    let mut scan = Scan::new(task);
    scan.has("check and");
    scan.has(TELL_ME);
    if scan.pick(&CONDITION_WORDS).is_none() {
        scan.has("每次|每当|如果");
    }
    Some(scan.rest()).filter(|rest| !rest.is_empty()).unwrap_or(task)
}

/// Whether a watch's condition may depend on the time.
pub fn involves_time(condition: &str) -> bool {
    let condition = fold(condition).replace("each time", "").replace("every time", "");
    let mut words = condition.split(|c: char| !c.is_ascii_alphabetic());
    let has_clock_time =
        condition.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b':');
    has_clock_time
        || words.any(|word| TIME_WORDS.split('|').any(|known| known == word))
        || CHINESE_TIME_WORDS.iter().any(|word| condition.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Change;

    #[test]
    fn a_fact_is_taken_only_from_an_order_that_is_nothing_else() {
        for (order, fact) in [
            ("Remember that my usual is beef noodles.", Some("my usual is beef noodles")),
            ("please remember I am vegan", Some("I am vegan")),
            ("请记住：我常点牛肉面。", Some("我常点牛肉面")),
            ("remember to call Ann", None),
            ("remember that song?", None),
            ("remember that I like tea, and order one", None),
            ("记住这个地址", None),
        ] {
            assert_eq!(fact_to_remember(order), fact, "{order}");
        }
    }

    #[test]
    fn days_to_report_lie_in_the_past() {
        let friday = jiff::civil::date(2027, 1, 15);
        for (order, day) in [
            ("What did you do yesterday?", Some(14)),
            ("what did you do on Monday", Some(11)),
            ("你昨天都做了什么？", Some(14)),
            ("你这周一做了什么", Some(11)),
            ("what did you do on Saturday", Some(9)),
            ("what did you do on Jan 3rd", Some(3)),
            ("what did you do tomorrow", None),
            ("send me a digest", Some(15)),
            ("what did you do?", None),
            ("what did you do today in Notes", None),
        ] {
            assert_eq!(day_to_report(order, friday).map(Date::day), day, "{order}");
        }
    }

    #[test]
    fn watches_and_changes_are_told_from_other_tasks() {
        assert_eq!(watch_in("tell me when it is under $50"), Some(Tells::Once));
        assert_eq!(watch_in("每次快递状态变化时告诉我"), Some(Tells::EachTime));
        assert_eq!(watch_in("tell me the price"), None);
        assert!(
            involves_time("tell me if it is not here by 6pm")
                && !involves_time("tell me each time it changes")
        );
        for (text, change) in [
            ("time 2 9:30", Change::Time("9:30".into())),
            ("Move schedule 2 to 9:30", Change::Time("9:30".into())),
            ("把定时任务2改到9点", Change::Time("9点".into())),
            ("change the task of schedule #2 to open Clock", Change::Task("open Clock".into())),
        ] {
            assert_eq!(Change::parse(text), Some((change, 2)), "{text}");
        }
    }
}
