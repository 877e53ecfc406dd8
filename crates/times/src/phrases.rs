//! Orders that begin by saying when: they need no model to become a schedule.

use super::{
    calendar, leftover,
    scan::Scan,
    when::{Days, Timetable, When},
};
use jiff::ZonedDateTime;
use tapline_base::{Words, text::fold, words};

const LOW_BATTERY: i16 = 20;
/// The time in such an order belongs to what is to be set, not to the doing of it.
const SETS_A_TIME: [&str; 7] = ["alarm", "wake me", "calendar", "闹钟", "起床", "日历", "日程"];
const WHEN: &str = "whenever|when|every time|each time|on|每当|每次|当";
const WIFI: &str = "wi-fi|wifi|wlan|无线网";
const REMIND: &str = "remind me|提醒我";

/// The whole of `text` as the time or the event of a schedule.
pub fn parse_when(text: &str, now: &ZonedDateTime) -> Result<When, Words> {
    if named_network(text).is_some() {
        return Err(words!(
            "I cannot tell one Wi-Fi network from another: Android gives its name only to apps with location access, \
             which I do not ask for. Nothing was set. “When I join Wi-Fi, …” works for any network.",
            "我无法区分不同的 Wi-Fi：Android 只向有定位权限的应用提供名称，而我不申请这项权限。\
             因此没有设置。可以改说“连上 Wi-Fi 时……”，任何网络都会触发。"
        ));
    }
    let mut scan = Scan::new(text);
    time_or_event(&mut scan, now).filter(|_| scan.is_done()).ok_or_else(|| {
        words!(
            "I cannot read that as a time. Write it like: every weekday at 08:55; every Mon and Thu at 9:00 and 18:00; \
             every month on the 1st at 10:00; every 30 minutes (5 or more, dividing a day); tomorrow at 19:00; \
             every 3 days at 9:00 until March 1; every other Friday between 8:40 and 8:55; \
             2027-03-01 at 08:00; in 20 minutes; when the battery is below 20%; when charging starts; \
             when I join Wi-Fi (any network: I cannot see its name); \
             when a notification from NAME contains \"WORD\".",
            "无法识别这个时间。请这样写：每个工作日 8:55；每周一、四 9:00 和 18:00；每月 1 号 10:00；\
             每 30 分钟（至少 5 分钟，且能整除一天）；明天 19:00；2027-03-01 8:00；20 分钟后；\
             每 3 天 9:00，到 3 月 1 日为止；每两周的周五 8:40 到 8:55 之间；\
             开始充电时；连上 Wi-Fi 时（任意网络，我看不到名称）；电量低于 20% 时；收到某应用包含“某词”的通知时。"
        )
    })
}

/// A new time for a schedule. A time of day alone keeps its days, and its end date stays unless
/// another is given.
pub fn retime(old: &Timetable, text: &str, now: &ZonedDateTime) -> Result<When, Words> {
    if let Some(times) = calendar::times_alone(text, now) {
        return Ok(When::Clock(Timetable { times, ..old.clone() }));
    }
    let mut when = parse_when(text, now)?;
    if let When::Clock(new) = &mut when
        && !matches!(new.days, Days::Once(_))
    {
        new.until = new.until.or(old.until);
    }
    Ok(when)
}

/// An order's time or event, and its task.
pub fn split_order<'a>(order: &'a str, now: &ZonedDateTime) -> Option<(&'a str, String)> {
    let mut scan = Scan::new(order);
    if scan.is_next("can you|could you") {
        scan = Scan::new(order.trim_end().trim_end_matches(['?', '？']));
    }
    scan.skip_politeness();
    scan.has("请");
    scan.has("在");
    let start = scan.rest();
    if scan.has(REMIND) {
        return split_reminder(start, scan, now);
    }
    let when = time_or_event(&mut scan, now)?;
    let said = start[..start.len() - scan.rest().len()].trim();
    scan.skip_pauses();
    scan.has("then|就");
    scan.skip_politeness();
    let task = scan.rest().trim();
    let sets_a_time = when.is_timed()
        && reminder(task).is_none()
        && SETS_A_TIME.iter().any(|word| fold(task).contains(word));
    let is_whole = leftover::begins_an_order(scan) && leftover::is_whole_time(&when, said, task, now);
    (!task.is_empty() && !sets_a_time && is_whole).then(|| (said, task.to_owned()))
}

/// The same for "when I join the Office Wi-Fi, …", whose event [`parse_when`] refuses with the reason.
pub fn split_at_named_network(order: &str) -> Option<(&str, String)> {
    let mut scan = named_network(order).filter(|_| !order.trim_end().ends_with(['?', '？']))?;
    let when = &order[..order.len() - scan.rest().len()];
    scan.skip_pauses();
    (!scan.is_done()).then(|| (when, scan.rest().to_owned()))
}

/// "Remind me at 9 to call Ann", or "remind me to call Ann at 9".
fn split_reminder<'a>(order: &'a str, scan: Scan<'a>, now: &ZonedDateTime) -> Option<(&'a str, String)> {
    const LONGEST: usize = 400;
    let rest = Some(scan.rest()).filter(|rest| rest.len() < LONGEST)?;
    let remind = &order[..order.len() - rest.len()];
    let mut after = scan;
    if let Some(when) = calendar::timetable(&mut after, now).map(When::Clock) {
        let said = rest[..rest.len() - after.rest().len()].trim();
        after.skip_pauses();
        let is_whole =
            leftover::begins_a_reminder(after) && leftover::is_whole_time(&when, said, after.rest(), now);
        return (!after.is_done() && is_whole).then(|| (said, format!("{remind}{}", after.rest())));
    }
    let mut halves = rest.match_indices(' ').map(|(at, _)| rest.split_at(at));
    let (about, said, when) =
        halves.find_map(|(about, said)| Some((about, said, parse_when(said, now).ok()?)))?;
    let is_whole = !leftover::names_a_day(about) && leftover::is_whole_time(&when, said, about, now);
    is_whole.then(|| (said.trim(), format!("{remind}{about}")))
}

/// What a task such as "remind me to stretch" is to say. It needs no phone.
pub fn reminder(task: &str) -> Option<&str> {
    let mut scan = Scan::new(task);
    scan.need(REMIND)?;
    scan.has("to|about|that|of|一下|:");
    Some(scan.rest())
}

/// Whether a trigger's task only asks to be told.
pub fn only_forwards(task: &str) -> bool {
    let mut scan = Scan::new(task);
    scan.has(
        "forward it to me|forward them to me|forward to me|forward it|forward them|forward|send it to me|\
         tell me|let me know|notify me|warn me|alert me|remind me|\
         转发给我|转发|发给我|告诉我|通知我|提醒我",
    );
    scan.is_done()
}

fn time_or_event(scan: &mut Scan<'_>, now: &ZonedDateTime) -> Option<When> {
    let timed = scan.attempt(|scan| calendar::timetable(scan, now)).map(When::Clock);
    timed.or_else(|| {
        let opened = scan.has(WHEN);
        let event = scan
            .attempt(battery)
            .or_else(|| scan.attempt(charging))
            .or_else(|| scan.attempt(wifi))
            .or_else(|| scan.attempt(notification))
            .or_else(|| chinese_notification(scan))?;
        (scan.has("的时候|时|就") || opened || scan.is_done()).then_some(event)
    })
}

fn battery(scan: &mut Scan<'_>) -> Option<When> {
    scan.has("the|my|手机");
    let mut low = scan.has("low|低");
    scan.need("battery level|battery|电池电量|电量")?;
    scan.has("is|drops|falls|gets|goes|runs");
    let below =
        if scan.has("below|under|less than|<|低于|不足|少于|小于") { scan.number() } else { None };
    low |= below.is_none() && scan.has("low|过低|低");
    scan.has("%|percent");
    let below = below.or(low.then_some(LOW_BATTERY)).filter(|below| (2..=95).contains(below))?;
    Some(When::Battery { below: below.try_into().ok()? })
}

fn charging(scan: &mut Scan<'_>) -> Option<When> {
    scan.has("the phone|my phone|it|i|手机|我");
    scan.has("starts|start|is|am|gets");
    scan.need(
        "charging starts|charging|plugged in|plug it in|plug in the phone|plug in my phone|plug in|\
         开始充电|插上充电器|插上电源|充电",
    )?;
    ends_event(*scan).then_some(When::Charging)
}

fn joins(scan: &mut Scan<'_>) -> bool {
    scan.has("the phone|my phone|it|i|手机|我");
    scan.has("joins|join|joining|connects to|connect to|connecting to|连接到|连接上|连接|连上")
}

/// What follows the event, if that is joining one Wi-Fi network in particular.
fn named_network(text: &str) -> Option<Scan<'_>> {
    let mut scan = Scan::new(text);
    scan.skip_politeness();
    let opened = scan.has(WHEN);
    if wifi(&mut { scan }).is_some() || !joins(&mut scan) {
        return None;
    }
    let start = scan.rest();
    // The second goes on after a quoted name.
    for _ in 0..2 {
        scan.name("then|的时候|时|就");
    }
    let network = fold(&start[..start.len() - scan.rest().len()]);
    let is_event = scan.has("的时候|时|就") || opened;
    (is_event && WIFI.split('|').any(|word| network.contains(word))).then_some(scan)
}

fn wifi(scan: &mut Scan<'_>) -> Option<When> {
    joins(scan);
    scan.has("any|a|任意");
    scan.need(WIFI)?;
    scan.has("network|connects|网络|络");
    ends_event(*scan).then_some(When::Wifi)
}

/// Other words may turn the event into another: "charging stops", "Wi-Fi Office".
fn ends_event(mut scan: Scan<'_>) -> bool {
    scan.is_done() || scan.has(",|:|then|的时候|时|就")
}

fn notification(scan: &mut Scan<'_>) -> Option<When> {
    const NOTIFICATION: &str = "notifications|notification|messages|message";
    const CONTAINS: &str = "that contains|containing|contains|mentioning|mentions|saying|says|with";
    const ARRIVES: &str = "arrives|comes in|comes";
    scan.has("i get|i receive|there is");
    let has_article = scan.has("an|a|any|each");
    scan.has("new");
    let mut from = None;
    if !scan.has(NOTIFICATION) {
        from = Some(scan.name(NOTIFICATION).filter(|_| has_article)?);
        scan.need(NOTIFICATION)?;
    }
    scan.has(ARRIVES);
    if from.is_none() && scan.has("from") {
        from = Some(scan.name(&format!("{CONTAINS}|{ARRIVES}"))?);
    }
    scan.has(ARRIVES);
    let containing = if scan.has(CONTAINS) { Some(scan.name(ARRIVES)?) } else { None };
    scan.has(ARRIVES);
    Some(matching(from, containing))
}

fn chinese_notification(scan: &mut Scan<'_>) -> Option<When> {
    const NOTIFICATION: &str = "的通知|通知|的消息|消息";
    const CONTAINS: &str = "包含|含有|带有";
    scan.need("收到")?;
    scan.has("来自|任何|新");
    let from = scan.name(&format!("{CONTAINS}|{NOTIFICATION}|发来|的"));
    scan.has("发来");
    scan.has("的");
    let containing = if scan.has(CONTAINS) { Some(scan.name(NOTIFICATION)?) } else { None };
    scan.need(NOTIFICATION)?;
    Some(matching(from, containing))
}

fn matching(from: Option<&str>, containing: Option<&str>) -> When {
    let [from, containing] = [from, containing].map(|text| text.unwrap_or_default().to_owned());
    When::Notification { from, package: String::new(), containing }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A Friday.
    fn now() -> ZonedDateTime {
        jiff::civil::date(2027, 1, 15).at(14, 0, 0, 0).to_zoned_datetime(jiff::tz::TimeZone::UTC).unwrap()
    }

    #[test]
    fn orders_are_read_as_people_type_them() {
        for (order, said) in [
            ("Every weekday at 8:55, clock in", "Monday to Friday at 08:55: clock in"),
            ("\u{feff}ＥＶＥＲＹ　day at ８：５５，Open Clock", "every day at 08:55: Open Clock"),
            (
                "please, at 6.30 pm every Mon, Wed and Fri: go home",
                "every Monday, Wednesday, Friday at 18:30: go home",
            ),
            (
                "Mon-Sat 9:00 and 18:00 clock in",
                "every Monday, Tuesday, Wednesday, Thursday, Friday, Saturday at 09:00, 18:00: clock in",
            ),
            ("on Sundays at noon lock", "every Sunday at 12:00: lock"),
            ("every evening at 9 lock", "every day at 21:00: lock"),
            ("every day at 12 am, lock", "every day at 00:00: lock"),
            ("every 2 hours take a screenshot", "every day every 2 hours from midnight: take a screenshot"),
            ("on the 31st of every month at 10am pay rent", "on day 31 of every month at 10:00: pay rent"),
            ("today at 4 lock", "on Fri 15 Jan 2027 at 16:00: lock"),
            ("今天4点锁屏", "on Fri 15 Jan 2027 at 16:00: 锁屏"),
            ("today at 04:00 lock", "on Fri 15 Jan 2027 at 04:00: lock"),
            ("every 3 days at 8 lock", "every 3 days from Fri 15 Jan 2027 at 08:00: lock"),
            ("every other day at 8 lock", "every 2 days from Fri 15 Jan 2027 at 08:00: lock"),
            ("at 5pm every other Monday, lock", "every other Monday from Mon 18 Jan 2027 at 17:00: lock"),
            ("每两周的周三晚上8点锁屏", "every other Wednesday from Wed 20 Jan 2027 at 20:00: 锁屏"),
            (
                "每3天早上8点，到3月1日为止，浇花",
                "every 3 days from Fri 15 Jan 2027 at 08:00, until Mon 1 Mar 2027: 浇花",
            ),
            ("every day at 8 for a week clock in", "every day at 08:00, until Fri 22 Jan 2027: clock in"),
            (
                "every evening between 8 and 9, lock",
                "every day at a random time between 20:00 and 21:00: lock",
            ),
            (
                "工作日8:40到8:55之间随机打卡",
                "Monday to Friday at a random time between 08:40 and 08:55: 打卡",
            ),
            ("when I plug in my phone, lock", "when charging starts: lock"),
            ("开始充电时锁屏", "when charging starts: 锁屏"),
            ("when I join Wi-Fi, lock", "when the phone joins any Wi-Fi network: lock"),
            ("连上WiFi时锁屏", "when the phone joins any Wi-Fi network: 锁屏"),
            ("at 3, lock", "on Fri 15 Jan 2027 at 15:00: lock"),
            ("at 03:00, lock", "on Sat 16 Jan 2027 at 03:00: lock"),
            ("tonight at 9 lock", "on Fri 15 Jan 2027 at 21:00: lock"),
            ("in an hour and 5 minutes, lock", "on Fri 15 Jan 2027 at 15:05: lock"),
            ("on Monday at 8am lock", "on Mon 18 Jan 2027 at 08:00: lock"),
            ("Jan 3rd at 8:00 lock", "on Mon 3 Jan 2028 at 08:00: lock"),
            ("2027-03-01 08:00 lock", "on Mon 1 Mar 2027 at 08:00: lock"),
            ("Remind me to call Ann tomorrow at 9", "on Sat 16 Jan 2027 at 09:00: Remind me to call Ann"),
            ("Can you remind me to call Bob at 6pm?", "on Fri 15 Jan 2027 at 18:00: remind me to call Bob"),
            ("请在明天上午9点提醒我开会", "on Sat 16 Jan 2027 at 09:00: 提醒我开会"),
            ("每天8点请假", "every day at 08:00: 请假"),
            ("remind me in 20 minutes to stretch", "on Fri 15 Jan 2027 at 14:20: remind me to stretch"),
            ("at 3 tell me today's weather", "on Fri 15 Jan 2027 at 15:00: tell me today's weather"),
            (
                "in 5 minutes remind me to book Friday",
                "on Fri 15 Jan 2027 at 14:05: remind me to book Friday",
            ),
            (
                "every day at 8 archive all mail except Ann's",
                "every day at 08:00: archive all mail except Ann's",
            ),
            ("tomorrow at 3am lock", "on Sat 16 Jan 2027 at 03:00: lock"),
            ("daily at 7 send good morning to Mom", "every day at 07:00: send good morning to Mom"),
            ("daily at 7 text Ann “see you at 8pm”", "every day at 07:00: text Ann “see you at 8pm”"),
            ("每天7点把音量调高一点", "every day at 07:00: 把音量调高一点"),
            ("提醒我明天9点到公司", "on Sat 16 Jan 2027 at 09:00: 提醒我到公司"),
            ("提醒我明天9点有会", "on Sat 16 Jan 2027 at 09:00: 提醒我有会"),
            ("3点告诉我明天的天气", "on Fri 15 Jan 2027 at 15:00: 告诉我明天的天气"),
            ("每个工作日早上8:55打卡", "Monday to Friday at 08:55: 打卡"),
            ("每周一到周五八点五十五分，帮我打卡", "Monday to Friday at 08:55: 打卡"),
            ("每周一三五晚上九点半锁屏", "every Monday, Wednesday, Friday at 21:30: 锁屏"),
            ("每周一三点锁屏", "every Monday at 03:00: 锁屏"),
            ("每天8点一键签到", "every day at 08:00: 一键签到"),
            ("每月1号上午10点交房租", "on day 1 of every month at 10:00: 交房租"),
            ("下周一中午1点截图", "on Mon 18 Jan 2027 at 13:00: 截图"),
            ("2月14日晚上8点提醒我买花", "on Sun 14 Feb 2027 at 20:00: 提醒我买花"),
            ("半小时后截图", "on Fri 15 Jan 2027 at 14:30: 截图"),
            ("When the battery is low, tell me", "when the battery drops below 20%: tell me"),
            ("电量低于15%时打开省电模式", "when the battery drops below 15%: 打开省电模式"),
            (
                "whenever a notification from Parcel Post contains \"locker, door\", forward it",
                "on each notification from a sender named “Parcel Post” that contains “locker, door”: forward it",
            ),
            (
                "when I get a Shop notification, open Shop",
                "on each notification from a sender named “Shop”: open Shop",
            ),
            (
                "收到微信包含“快递”的通知时，转发给我",
                "on each notification from a sender named “微信” that contains “快递”: 转发给我",
            ),
        ] {
            let (time, task) = split_order(order, &now()).expect(order);
            assert_eq!(format!("{}: {task}", parse_when(time, &now()).expect(order).words()), said);
        }
    }

    #[test]
    fn a_named_network_is_refused_with_the_reason() {
        for order in [
            "when I join Wi-Fi Office, lock",
            "When my phone connects to the “Home 5G” wifi then open Notes",
            "连上公司WiFi时打开钉钉",
            "当手机连接到 WLAN Office，锁屏",
        ] {
            let (event, _) = split_at_named_network(order).expect(order);
            assert!(parse_when(event, &now()).unwrap_err().en.contains("location access"), "{order}");
        }
        for order in [
            "when I join any Wi-Fi network, lock",
            "when I join Wi-Fi lock the phone",
            "connect to the Office Wi-Fi, then open Mail",
            "连接公司WiFi，然后打开钉钉",
            "when I connect to wifi it drops, why?",
            "when I join the meeting, turn Wi-Fi off",
        ] {
            assert_eq!(split_at_named_network(order), None, "{order}");
        }
    }

    #[test]
    fn what_is_not_wholly_understood_is_left_alone() {
        for order in [
            "set an alarm every weekday at 7",
            "tomorrow at 7 wake me up",
            "明天早上7点的闹钟",
            "3点的会议改到4点",
            "tomorrow at 9 I have a meeting, note it",
            "every day at 8 except Sunday, clock in",
            "every day at 8 for a while clock in",
            "every hour between 9 and 17 lock",
            "when charging stops, lock",
            "when I join Wi-Fi Office, lock",
            "every day at 25:00 lock",
            "every day at 9:00 and 6 pm clock in",
            "every other month at 8 lock",
            "every 7 minutes lock",
            "at 9 UTC lock",
            "今晚12点锁屏",
            "on 1/2 at 8:00 lock",
            "5 minutes timer",
            "when did the last message arrive",
            "电量低于20%了吗",
            "every day at 8",
            "Remind me in an hour and a half to leave",
            "Remind me to call Ann next week at 9",
            "Remind me tomorrow to call Ann at 9",
            "Remind me at 9 to call Ann on Friday",
            "Remind me every day at 8 except Sunday to run",
            "Remind me at 5 thirty to leave",
            "Remind me at 5 to 9 to leave",
            "Remind me tomorrow at 3pm EST to call",
            "at 5 ten lock",
            "remind me to take pills at 8am and 8pm",
            "every day at 8am remind me to take pills, and again at 8pm",
            "every day at 8am remind me to take pills this week",
            "remind me every hour to drink water until 6pm",
            "remind me to pay the bill on 1/15 at 9am",
            "remind me to call Mom on Christmas at 9am",
            "remind me tomorrow at 3 to pick up the kids",
            "remind me to send the report on Monday at 4:30",
            "明天3点提醒我接孩子",
            "每天早晚8点提醒我吃药",
            "每天8点提醒我打卡，周末不用",
            "每天8点提醒我吃药，连续7天",
            "每小时提醒我喝水，晚上不要",
            "明天上午10点开会，提前半小时提醒我",
            "at 8 clock in every weekday",
            "every day at 8 clock in, but not on Sundays",
            "every day at 8 clock in for two weeks",
            "每天8点，周末除外，打开时钟",
            "每天8点打卡，节假日除外",
            "明天八点差五分提醒我开会",
            "提醒我9点给妈妈打电话，明天",
        ] {
            assert_eq!(split_order(order, &now()), None, "{order}");
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn what_is_split_off_reads_as_a_time(
            order in "((every|day|at|in|on|when|a|message|from|Mon|to|and|remind me|pm|minutes|每|周|一|十|点|收到|通知|时|[0-9]{1,5}|[:,“”-]|\\PC) ?){0,9}"
        ) {
            if let Some((time, task)) = split_order(&order, &now()) {
                proptest::prop_assert!(parse_when(time, &now()).is_ok() && !task.is_empty());
            }
        }
    }
}
