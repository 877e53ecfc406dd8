//! Reads `/commands`, and the plain words that stand for `/stop`, `/pause` and `/resume`.

use tapline_base::text;

/// A command as it was typed.
#[derive(Debug, PartialEq)]
pub(crate) struct ParsedCommand<'a> {
    pub name: String,
    pub argument: &'a str,
}

impl<'a> ParsedCommand<'a> {
    /// Words that can only mean `/stop` count as that.
    pub fn parse(said: &'a str) -> Option<Self> {
        const CLOSING: [char; 4] = ['.', '!', '。', '?'];
        let said = trim(said);
        let Some(after_slash) = said.strip_prefix(['/', '／']) else {
            let stops = PlainRequest::parse(said) == Some(PlainRequest::Stop);
            return stops.then(|| Self { name: "stop".into(), argument: "" });
        };
        // Chinese needs no space after the name.
        let after_slash = after_slash.trim_start();
        let end =
            after_slash.find(|c: char| c.is_whitespace() || text::is_han(c)).unwrap_or(after_slash.len());
        let (word, argument) = after_slash.split_at(end);
        let word = text::fold(word);
        let name = word.split('@').next()?.trim_end_matches(CLOSING).trim_end_matches([':', ',']);
        // A path such as /sdcard/a.pdf starts an order.
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        is_name.then(|| Self { name: name.to_owned(), argument: argument.trim() })
    }

    pub fn is_stop(&self) -> bool {
        self.name == "stop"
    }
}

pub(crate) fn trim(said: &str) -> &str {
    said.trim_matches(|c: char| c.is_whitespace() || text::is_invisible(c))
}

/// Whether a message that answers no question would count as `/stop`.
pub fn says_stop(said: &str) -> bool {
    let is_command = ParsedCommand::parse(said).is_some_and(|command| command.is_stop());
    is_command || PlainRequest::parse(said) == Some(PlainRequest::Cancel)
}

/// A message that asks for one of these and for nothing else. Of several, the last here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PlainRequest {
    Resume,
    /// "Wait": a pause, but only of work that is under way.
    Wait,
    Pause,
    /// "Cancel": a stop, unless it answers a question.
    Cancel,
    Stop,
}

/// No such request is longer.
const REQUEST_BYTES: usize = 120;

const VERBS: [(PlainRequest, &str); 5] = [
    (
        PlainRequest::Stop,
        "stop|stahp|halt|abort|terminate|end task|end the task|end this task|kill the task|\
         停|停止|停下|停下来|停下來|停掉|停手|住手|打住|中止|终止|終止|结束任务|結束任務|结束当前任务",
    ),
    (
        PlainRequest::Cancel,
        "cancel|never mind|nevermind|nvm|forget it|forget about it|give up|call it off|dont continue|do not continue|\
         dont go on|dont do it|dont do that|quit|enough|thats enough|\
         够了|取消|取消掉|算了|放弃|放棄|不用了|不要了|不做了|不弄了|别做|别弄|别继续|别执行|\
         别操作|別做|別弄|不要继续|不用继续|不要做|不用做|不要执行|不用执行|不要繼續",
    ),
    (PlainRequest::Pause, "pause|暂停|暫停|停一下|停一停|停一会|停一会儿|先停一下"),
    (
        PlainRequest::Wait,
        "wait|hold on|hang on|hold it|hold up|等等|等一下|等一等|等下|等会|等会儿|等一会|等一会儿|稍等|慢着|别动|別動",
    ),
    (
        PlainRequest::Resume,
        "resume|continue|unpause|go on|go ahead|carry on|keep going|proceed|继续|繼續|恢复|恢復|接着|接着来|接著",
    ),
];
/// These can only mean our own work, so "cancel the task" is no answer to a question.
const WORK: &str = "task|tasks|job|jobs|everything|任务|任務";
/// These add nothing to a request. Any other word makes the message an order: "stop the music".
const FILLERS: &str = "please|pls|plz|kindly|thanks|thank you|ok|okay|hey|oh|no|just|now|right now|for now|immediately|\
    can you|could you|you can|you may|it|that|this|the|all|current|running|working|doing|what youre doing|\
    what you are doing|already|right away|right there|at once|asap|i said|i want you to|i need you to|would you|\
    bot|tapline|request|本次|这次|這次|此|正在|我说|\
    a sec|a second|a moment|a minute|a bit|for|\
    请|請|麻烦|帮我|给我|你|先|快|快点|赶紧|赶快|马上|馬上|立刻|立即|现在|現在|好|好的|可以|把|这个|這個|当前|當前|所有|全部|都|的|\
    执行|執行|运行|操作|做|一下|一会|一会儿|下|吧|啊|呀|啦|了|哦|谢谢|謝謝";

impl PlainRequest {
    pub fn parse(said: &str) -> Option<Self> {
        let said = trim(said);
        if said.len() > REQUEST_BYTES {
            return None;
        }
        if matches!(said.trim_end_matches('\u{fe0f}'), "🛑" | "⏹") {
            return Some(Self::Stop);
        }
        let words = text::fold(said).replace(['\'', '’'], "").replace(|c: char| !c.is_alphanumeric(), " ");
        let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut rest = words.as_str();
        let mut request = None;
        let mut names_work = false;
        while !rest.is_empty() {
            let verbs = VERBS.iter().map(|(verb, phrases)| (longest_prefix(rest, phrases), Some(*verb)));
            let work = longest_prefix(rest, WORK);
            let filler = longest_prefix(rest, FILLERS).max(work);
            let (length, verb) = verbs.chain([(filler, None)]).max().filter(|(length, _)| *length > 0)?;
            request = request.max(verb);
            names_work |= work > 0;
            rest = rest[length..].trim_start();
        }
        match request? {
            Self::Cancel if names_work => Some(Self::Stop),
            request => Some(request),
        }
    }
}

/// The length of the longest of these `|`-separated phrases that `text` begins with, in whole words.
pub(crate) fn longest_prefix(text: &str, phrases: &str) -> usize {
    let begins_with = |phrase: &&str| {
        let Some(after) = text.strip_prefix(*phrase) else { return false };
        !(phrase.is_ascii() && after.starts_with(|c: char| c.is_ascii_alphanumeric()))
    };
    phrases.split('|').filter(begins_with).map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_read_as_people_type_them() {
        for (said, name, rest) in [
            ("/STOP", "stop", ""),
            ("／ｓｔａｔｕｓ", "status", ""),
            ("\u{feff} /help@My_Bot \r\n", "help", ""),
            ("/later@bot  Open Clock", "later", "Open Clock"),
            ("/later打开时钟", "later", "打开时钟"),
            ("/later：打开时钟", "later", "打开时钟"),
            ("/pair\u{3000}ab12", "pair", "ab12"),
            ("Stop!", "stop", ""),
            ("停。", "stop", ""),
        ] {
            assert_eq!(
                ParsedCommand::parse(said),
                Some(ParsedCommand { name: name.into(), argument: rest }),
                "{said}"
            );
        }
        for order in ["stop the music", "停车场在哪", "/sdcard/a.pdf is what?", "/", "a/b"] {
            assert_eq!(ParsedCommand::parse(order), None, "{order}");
        }
    }

    #[test]
    fn a_message_that_only_asks_to_stop_pause_or_go_on_is_read_as_that() {
        use PlainRequest::*;
        for (request, messages) in [
            (
                Some(Stop),
                "please stop|STOP IT NOW!!|stop stop stop|no, stop|Can you stop?|cancel the task|stop 🛑",
            ),
            (
                Some(Stop),
                "stop what you’re doing|wait, stop|停止任务|快停下来！|请停止当前任务吧|停停停|把任务取消掉|ＳＴＯＰ",
            ),
            (
                Some(Cancel),
                "cancel|Cancel that, please.|never mind|don't continue|取消|算了吧|别做了|不要继续了",
            ),
            (Some(Stop), "stop it already|I said stop|stop the bot|end task|结束任务|取消本次任务|🛑"),
            (Some(Cancel), "quit|that’s enough|please cancel this request|够了"),
            (None, "quit Chrome|end the call|结束通话|I said"),
            (Some(Pause), "pause|pause for a moment|暂停一下|先暂停任务|停一下"),
            (Some(Wait), "wait|hold on a sec|wait wait|等一下|稍等"),
            (Some(Resume), "continue|OK, go on|you can carry on now|继续|好的，继续吧|继续执行|恢复任务"),
            (
                None,
                "stop the music|don't stop|cancel my 7am alarm|pause the video|stopwatch|continue reading|please|no",
            ),
            (
                None,
                "wait 5 seconds|cancel schedule 2|不要停|别停|取消订单|暂停音乐|继续播放|停车|恢复出厂设置|取消定时任务|好的|",
            ),
        ] {
            for message in messages.split('|') {
                assert_eq!(PlainRequest::parse(message), request, "{message}");
                let padded = format!("\u{feff}{message}{}\r\n", " ".repeat(REQUEST_BYTES));
                assert_eq!(PlainRequest::parse(&padded), request, "{message}, padded");
            }
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn what_follows_a_command_is_kept_exactly(rest in "[^\\s\\pC]\\PC{0,40}[^\\s\\pC]") {
            let said = format!("/Later {rest}");
            proptest::prop_assert_eq!(ParsedCommand::parse(&said), Some(ParsedCommand { name: "later".into(), argument: &rest }));
        }
    }
}
