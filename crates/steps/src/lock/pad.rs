//! Finds the PIN pad of the system's lock screen in a tree.
//!
//! Keys are told by their labels: a scrambled pad moves the digits between its views, and some
//! pads have no ids.

use tapline_base::{Pattern, Words, text::fold, words};
use tapline_phone::NodeRef;
use tapline_screen::{Node, SYSTEM_UI, Tree, Window, WindowKind};

/// The system's other pads: a SIM's, and the one that it shows for an app.
static OTHER_PAD_ID: Pattern = Pattern::new(
    r"(?i)[/_](?:sim|uim|puk)(?:_|pin|puk|entry|$)|auth_credential|biometric_prompt|/lockPassword",
);
/// "No SIM" alone stands on many an ordinary lock screen.
static SIM_TEXT: Pattern =
    Pattern::new(r"\bpuk\b|\b[su]im\b.{0,20}(?:\bpin\b|密码)|\bpin\b.{0,30}\b[su]im\b");
static WARNING_TEXT: Pattern = Pattern::new(
    r"try again in|(?:attempts?|tries) (?:left|remaining)|more (?:\w+ )?attempts?|后重试|后再试|还.{0,4}尝试",
);
const ENTER_LABELS: [&str; 8] = ["enter", "ok", "done", "confirm", "确定", "确认", "完成", "输入"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NoPad {
    NotFound,
    /// It is a SIM's or an app's.
    Foreign,
    /// Android counts down a lock-out, or the tries that are left.
    Warning,
}

impl NoPad {
    pub fn words(self) -> Words {
        match self {
            Self::NotFound => words!(
                "I found no PIN pad on the lock screen. I cannot enter a pattern or a password.",
                "锁屏上没有找到数字密码键盘。我无法输入图案或混合密码。"
            ),
            Self::Foreign => words!(
                "The pad on the screen belongs to a SIM card or an app, and I enter a PIN only on the lock screen.",
                "屏幕上的键盘属于 SIM 卡或某个应用，而我只在锁屏上输入密码。"
            ),
            Self::Warning => words!(
                "The lock screen warns of too many wrong PINs, so I did not try one.",
                "锁屏提示输错次数过多，因此我没有尝试。"
            ),
        }
    }
}

pub(super) struct PinPad {
    /// By digit.
    digits: Vec<NodeRef>,
    /// A pad that confirms by itself has none.
    pub enter: Option<NodeRef>,
}

impl PinPad {
    pub fn find(tree: &Tree) -> Result<Self, NoPad> {
        let mut windows = tree.windows.iter().enumerate().rev();
        let found = windows.find_map(|(index, window)| Some((index, window, Self::in_window(tree, window)?)));
        let (index, window, pad) = found.ok_or(NoPad::NotFound)?;
        let says = |pattern: &Pattern| {
            window
                .nodes()
                .flat_map(|node| [&node.text, &node.description])
                .any(|text| pattern.is_match(&fold(text)))
        };
        if window.package != SYSTEM_UI
            || window.nodes().any(|node| OTHER_PAD_ID.is_match(&node.id))
            || says(&SIM_TEXT)
        {
            return Err(NoPad::Foreign);
        }
        if says(&WARNING_TEXT) {
            return Err(NoPad::Warning);
        }
        // Through the shell a key is touched, and an app above it would take that touch.
        let covers_a_key = |above: &Window| {
            above.kind == WindowKind::App && pad.digits.iter().any(|key| above.bounds.contains(key.at))
        };
        if tree.windows[index + 1..].iter().any(covers_a_key) { Err(NoPad::Foreign) } else { Ok(pad) }
    }

    pub fn key(&self, digit: u8) -> NodeRef {
        self.digits[usize::from(digit)]
    }

    /// `None` unless each digit is on exactly one key.
    fn in_window(tree: &Tree, window: &Window) -> Option<Self> {
        let keys: Vec<_> = window.nodes().filter(|node| is_key(node)).collect();
        let reference = |key: &&Node| NodeRef {
            generation: tree.generation,
            handle: key.handle,
            at: key.bounds.centre(),
        };
        let only_key = |digit| {
            let mut showing = keys.iter().filter(|key| digit_of(key) == Some(digit));
            showing.next().filter(|_| showing.next().is_none()).map(reference)
        };
        let digits = (0..10).map(only_key).collect::<Option<_>>()?;
        Some(Self { digits, enter: keys.iter().find(|key| is_enter(key)).map(reference) })
    }
}

fn is_key(node: &Node) -> bool {
    let is_innermost = || node.walk().skip(1).all(|inner| !inner.clickable);
    node.clickable
        && !node.disabled
        && !node.password
        && !node.editable
        && !node.bounds.is_empty()
        && is_innermost()
}

fn label(key: &Node) -> String {
    let mut texts = key.walk().flat_map(|node| [&node.description, &node.text]);
    texts.find(|text| !text.is_empty()).map(|text| fold(text)).unwrap_or_default()
}

/// Of a label such as "2" or "2, ABC".
fn digit_of(key: &Node) -> Option<u32> {
    let label = label(key);
    let mut characters = label.chars().filter(|character| character.is_alphanumeric());
    let digit = characters.next()?.to_digit(10)?;
    let letters: Vec<_> = characters.collect();
    (letters.len() <= 4 && letters.iter().all(char::is_ascii_alphabetic)).then_some(digit)
}

fn is_enter(key: &Node) -> bool {
    key.id.contains("/key_enter") || ENTER_LABELS.contains(&label(key).as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use tapline_screen::Rect;

    fn text(text: &str) -> Node {
        Node { text: text.into(), ..Node::default() }
    }

    /// The key at each place has that handle, and shows `order[place]`.
    fn lock_screen(order: &[u8], label: impl Fn(u8) -> Node, more: Node) -> Tree {
        let keys = (0..).zip(order).map(|(place, digit)| Node {
            handle: place,
            id: format!("{SYSTEM_UI}:id/key{place}"),
            clickable: true,
            bounds: Rect::new(0, 100 * place as i32, 100, 100 * place as i32 + 100),
            ..label(*digit)
        });
        let root = Node { clickable: true, children: keys.chain([more]).collect(), ..Node::default() };
        let window = Window { package: SYSTEM_UI.into(), root: Some(root), ..Window::default() };
        Tree { windows: vec![window], ..Tree::default() }
    }

    fn plain_pad(more: Node) -> Tree {
        lock_screen(&Vec::from_iter(0..10), |digit| text(&digit.to_string()), more)
    }

    proptest! {
        #[test]
        fn keys_are_found_by_label_wherever_they_are(
            order in Just(Vec::from_iter(0..10u8)).prop_shuffle(),
            style in 0..3,
        ) {
            let label = |digit: u8| match style {
                0 => Node { description: format!("{digit}, A, B, C"), ..Node::default() },
                1 => Node { children: vec![text(&digit.to_string()), text("WXYZ")], ..Node::default() },
                _ => text(&char::from_u32(0xff10 + u32::from(digit)).unwrap().to_string()),
            };
            let pad = PinPad::find(&lock_screen(&order, label, text("9:41"))).unwrap();
            for digit in 0..10 {
                prop_assert_eq!(order[pad.key(digit).handle as usize], digit);
            }
        }
    }

    #[test]
    fn only_the_lock_screens_own_pad_is_taken() {
        let id = |id: &str| Node { id: format!("{SYSTEM_UI}:id/{id}"), ..Node::default() };
        let key = |label| Node { clickable: true, bounds: Rect::new(0, 0, 9, 9), ..text(label) };
        for (more, refusal) in [
            (text("No SIM"), None),
            (text("无 SIM 卡"), None),
            (text("Enter your PIN"), None),
            (id("pinEntry"), None),
            (key("3 notifications"), None),
            (key("3"), Some(NoPad::NotFound)),
            (text("Enter SIM PIN."), Some(NoPad::Foreign)),
            (text("请输入SIM卡PIN码"), Some(NoPad::Foreign)),
            (id("simPinEntry"), Some(NoPad::Foreign)),
            (id("keyguard_sim_puk_view"), Some(NoPad::Foreign)),
            (id("auth_credential_input"), Some(NoPad::Foreign)),
            (text("Try again in 30 seconds."), Some(NoPad::Warning)),
            (text("You have 1 attempt left"), Some(NoPad::Warning)),
            (text("请在 30 秒后重试"), Some(NoPad::Warning)),
        ] {
            assert_eq!(PinPad::find(&plain_pad(more.clone())).err(), refusal, "{more:?}");
        }
        let mut covered = plain_pad(Node::default());
        covered.windows.push(Window { bounds: Rect::new(0, 0, 100, 100), ..Window::default() });
        assert_eq!(PinPad::find(&covered).err(), Some(NoPad::Foreign));
    }
}
