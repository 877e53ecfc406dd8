//! Whether an order bears out an action: it holds a cue for it, and no word that is unaccounted
//! for. So a negation, a second instruction or another object passes the order on.

use crate::plain_words::strip_politeness;
use tapline_base::text::{fold, is_han};

/// In words or Chinese characters.
const LONGEST_ORDER: usize = 16;
const FILLERS: &str = "the|a|an|my|me|it|i|i'd|to|just|now|right now|quickly|quick|hey|ok|want|need|would|like|let's|let|go|get|\
    take|bring|show|give|see|for|phone|phone's|bit|little|some|把|将|给|我|我要|想|让|你|帮|一下|下|一点|点儿|一些|个|手机|的|了|快|现在|到|去|看|啊|呀";

/// Each list holds words with `|` between them.
pub struct Action {
    pub name: &'static str,
    /// As the router knows it. A space at its end takes the name of an app or a control.
    order: &'static str,
    /// The order needs one from every list.
    cues: &'static [&'static str],
    allowed: &'static str,
}

const SOUND: &str = "volume|sound|audio|louder|quieter|softer|loud|quiet|音量|声音|大声|小声";
const SOUND_VERBS: &str = "turn|make|put|crank|bump|pump|notch|it's too|is too|调|开|放|点|再";
const SCROLL: &str = "scroll|page|further|list|翻|滚|页面";
const SCROLL_VERBS: &str = "move|keep|scrolling|more|one|screen|this|往|向|再|动|一页|点";

#[rustfmt::skip]
pub const ACTIONS: &[Action] = &[
    Action { name: "open", order: "open ",
        cues: &["open|launch|start|run|load|fire up|pull up|bring up|boot up|switch|go to|go into|get into|jump|head|take me|打开|开|启动|进入|进|切换|切到|切|调出"],
        allowed: "up|over|into|app|application|应用|软件" },
    Action { name: "tap", order: "tap ", cues: &["tap|hit|touch|push|press|click|select|choose|按|戳|点|单击|选择|选"],
        allowed: "on|button|option|row|entry|item|按钮|选项|那个" },
    Action { name: "back", order: "back", cues: &["back|previous|返回|后退|退回|上一|回去"],
        allowed: "one|step|page|screen|return|navigate|hit|press|button|key|last|回|退|页|页面|步|级|界面|按|键" },
    Action { name: "home", order: "home", cues: &["home screen|homescreen|main screen|home button|home key|launcher|desktop|桌面|主屏|主界面"],
        allowed: "back|return|exit|jump|head|hit|press|返回|回|退|退出|切|切换|幕|显示" },
    Action { name: "lock", order: "lock", cues: &["lock|锁"], allowed: "screen|display|device|up|屏|幕|上|住|定" },
    Action { name: "lock", order: "lock", cues: &["off|sleep|关|熄|息", "screen|display|屏"], allowed: "turn|switch|put|幕|掉|闭|灭" },
    Action { name: "recents", order: "recents", cues: &["recent|recents|recently|switcher|overview|multitasking|最近|多任务|后台"],
        allowed: "open|up|pull|app|apps|task|tasks|used|view|screen|打开|显示|应用|任务|使用|用过|界面|列表" },
    Action { name: "notifications", order: "open notifications", cues: &["shade|notification panel|notification drawer|notification bar|通知栏|通知中心|状态栏"],
        allowed: "notification|open|pull|swipe|drag|drop|down|expand|打开|拉|展开|来" },
    Action { name: "volume_up", order: "volume up", cues: &[SOUND, "up|louder|raise|increase|higher|too quiet|大点|大一|大些|调大|开大|放大|加大|调高|提高|高一|高点|大声|太小"], allowed: SOUND_VERBS },
    Action { name: "volume_down", order: "volume down", cues: &[SOUND, "down|quieter|softer|lower|decrease|reduce|too loud|小点|小一|小些|调小|关小|调低|降低|低一|低点|小声|太大"], allowed: SOUND_VERBS },
    Action { name: "scroll_down", order: "scroll down", cues: &[SCROLL, "down|next|下"], allowed: SCROLL_VERBS },
    Action { name: "scroll_up", order: "scroll up", cues: &[SCROLL, "up|上"], allowed: SCROLL_VERBS },
    Action { name: "screenshot", order: "screenshot", cues: &["screenshot|screen shot|screencap|screengrab|capture|grab|snap|snapshot|picture|pic|截|图", "screenshot|screencap|screengrab|screen|display|截|屏"],
        allowed: "send|of|make|current|发|来|张|一|幕|当前|取" },
    Action { name: "read_screen", order: "read the screen", cues: &["screen|display|屏幕", "what|what's|describe|read|什么|啥|念|读|描述"],
        allowed: "tell|is|does|say|says|on|out|showing|shown|currently|上|是|有|写|着|显示|内容|都" },
];

impl Action {
    /// The router's orders that `order` may mean by this action.
    pub fn readings(&self, order: &str) -> Vec<String> {
        let order = fold(strip_politeness(order));
        let pieces = pieces(&order);
        if pieces.len() > LONGEST_ORDER {
            return Vec::new();
        }
        if !self.order.ends_with(' ') {
            return Vec::from_iter(self.fits(&[&pieces]).then(|| self.order.to_owned()));
        }
        if !self.cues.iter().all(|cues| cues.split('|').any(|cue| order.contains(cue))) {
            return Vec::new();
        }
        // The longest name first, since an app may be called "My Files".
        let lengths = (1..pieces.len()).rev();
        let spans = lengths.flat_map(|length| (0..=pieces.len() - length).map(move |at| (at, at + length)));
        let names = spans.filter(|(start, end)| self.fits(&[&pieces[..*start], &pieces[*end..]]));
        let text = |(start, end): (usize, usize)| {
            &order[pieces[start].0..pieces[end - 1].0 + pieces[end - 1].1.len()]
        };
        names.map(|span| format!("{}\"{}\"", self.order, text(span))).collect()
    }

    fn fits(&self, runs: &[&[(usize, &str)]]) -> bool {
        let lists = self.cues.iter().chain([&self.allowed, &FILLERS]);
        let mut cued = vec![false; self.cues.len()];
        let accounted = runs.iter().all(|run| {
            let mut known = vec![false; run.len()];
            for (list, phrase) in
                lists.clone().enumerate().flat_map(|(n, list)| list.split('|').map(move |phrase| (n, phrase)))
            {
                let phrase = pieces(phrase);
                for (at, window) in run.windows(phrase.len()).enumerate() {
                    if window.iter().zip(&phrase).all(|(a, b)| a.1 == b.1) {
                        known[at..at + phrase.len()].fill(true);
                        if let Some(cued) = cued.get_mut(list) {
                            *cued = true;
                        }
                    }
                }
            }
            !known.contains(&false)
        });
        accounted && !cued.contains(&false)
    }
}

/// Words and single Chinese characters, each with its place.
fn pieces(text: &str) -> Vec<(usize, &str)> {
    let mut found: Vec<(usize, &str)> = Vec::new();
    for (at, c) in text.char_indices().filter(|(_, c)| !" ,\"“”".contains(*c)) {
        let end = at + c.len_utf8();
        match found.last_mut() {
            Some((start, word)) if *start + word.len() == at && !is_han(c) && !word.starts_with(is_han) => {
                *word = &text[*start..end];
            }
            _ => found.push((at, &text[at..end])),
        }
    }
    found
}
