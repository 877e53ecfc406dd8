use super::bounded;
use crate::{Lease, StepError, StepOutput, Tool, target::quoted};
use schemars::JsonSchema;
use serde::Deserialize;
use std::time::Duration;
use tapline_base::{
    Part, Words,
    text::{cut, fold},
    words,
};
use tapline_phone::Ability;
use tapline_screen::{Element, Marks, Point};

const MAX_MATCHES: usize = 20;
const MAX_CHARS: usize = 20_000;
pub const LONGEST_WAIT_MS: u32 = 120_000;
const LOOK_EVERY: Duration = Duration::from_millis(300);

#[derive(Deserialize, JsonSchema)]
pub struct GetScreenInfo {}

impl Tool for GetScreenInfo {
    const NAME: &str = "get_screen_info";
    const ONLY_LOOKS: bool = true;
    const DESCRIPTION: &str = "Read the screen mid-batch, or ask to see a private app";

    fn about() -> Words {
        words!("Read the screen", "读取屏幕内容")
    }

    /// Callers show the screen after every step, so this one need only look anew.
    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        lease.judge_reading().await?;
        Ok(StepOutput { doing: words!("read the screen", "读取屏幕"), ..StepOutput::default() })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct FindNodeInfo {
    element: Option<u32>,
    text: Option<String>,
}

impl Tool for FindNodeInfo {
    const NAME: &str = "find_node_info";
    const ONLY_LOOKS: bool = true;
    const DESCRIPTION: &str = "Read an element's uncut text, id and bounds";

    fn about() -> Words {
        words!("Read an element's whole text and position", "读取元素的完整文字和位置")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        lease.judge_reading().await?;
        let screen = lease.screen().await?;
        let wanted = fold(self.text.as_deref().unwrap_or_default().trim_end_matches('…'));
        let mentions = |element: &&Element| {
            element.texts_and_value().chain([&*element.id]).any(|text| fold(text).contains(&wanted))
        };
        let matches = match self.element.filter(|n| *n > 0) {
            Some(n) => vec![lease.numbered(&screen, n)?],
            None => screen.elements().iter().filter(mentions).take(MAX_MATCHES).collect(),
        };
        if matches.is_empty() {
            let name = quoted(&wanted);
            return Err(words!("{name} is not on the screen.", "屏幕上没有{name}。"; name).into());
        }
        let frame = lease.frame(screen.tree().size);
        let describe = |element: &Element| {
            let from = frame.to_frame(Point { x: element.bounds.left, y: element.bounds.top });
            let to = frame.to_frame(Point { x: element.bounds.right, y: element.bounds.bottom });
            let texts: Vec<_> = element.texts_and_value().collect();
            format!(
                "element {}: {texts:?} id={:?} from {},{} to {},{}",
                element.n, element.id, from.x, from.y, to.x, to.y
            )
        };
        let found = matches.into_iter().map(describe).collect::<Vec<_>>().join("\n");
        Ok(StepOutput {
            doing: words!("read closely", "查看详情"),
            found: cut(&found, MAX_CHARS).into(),
            ..StepOutput::default()
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct TakeScreenshot {
    to_owner: Option<bool>,
}

impl Tool for TakeScreenshot {
    const NAME: &str = "take_screenshot";
    const ONLY_LOOKS: bool = true;
    const DESCRIPTION: &str = "See the screen as a picture; to_owner sends it to them instead";
    const NEEDS: Option<Ability> = Some(Ability::Screenshot);

    fn about() -> Words {
        words!("Take a screenshot", "截屏")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        lease.judge_reading().await?;
        let mut done = StepOutput { doing: words!("take a screenshot", "截屏"), ..StepOutput::default() };
        if self.to_owner == Some(true) {
            let screen = lease.screen().await?;
            done.for_owner = Some(Part::Image(lease.executor.masked_screenshot(&screen, Marks::None).await?));
        } else {
            done.wants_picture = true;
        }
        Ok(done)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Wait {
    ms: Option<u32>,
    until: Option<String>,
}

impl Tool for Wait {
    const NAME: &str = "wait";
    const ONLY_LOOKS: bool = true;
    const DESCRIPTION: &str = "Wait for a slow job: ms, or until a text appears";

    fn about() -> Words {
        words!("Wait a while, or until some text shows", "等待一段时间，或等到某段文字出现")
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let ms = bounded("ms", self.ms, if self.until.is_some() { 10_000 } else { 1000 }, LONGEST_WAIT_MS)?;
        let clock = lease.clock().clone();
        let end = clock.uptime() + Duration::from_millis(ms.into());
        let before = lease.screen().await?.tree().fingerprint();
        let name = self.until.as_deref().map(quoted);
        let doing = name
            .as_ref()
            .map_or(words!("wait", "等待"), |name| words!("wait for {name}", "等待{name}出现"; name));
        lease.announce(&doing);
        match self.until.zip(name) {
            None => clock.sleep_until(end).await,
            Some((text, name)) => {
                while !lease.screen().await?.shows(&text) {
                    if clock.uptime() >= end {
                        return Err(words!("{name} did not appear.", "{name}没有出现。"; name).into());
                    }
                    clock.sleep(LOOK_EVERY).await;
                }
            }
        }
        // A screen that stays as it is says nothing against waiting.
        let changed = (lease.screen().await?.tree().fingerprint() != before).then_some(true);
        Ok(StepOutput { doing, changed, ..StepOutput::default() })
    }
}
