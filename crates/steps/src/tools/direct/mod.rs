//! Jobs that Android does in one step. The list is closed: no caller names an intent, since the
//! shell's rights would let one place calls or reach any app's insides.

mod evidence;
mod plan;

use super::{apps::open, scroll::ScrollToFind};
use crate::{Lease, Step, StepError, StepOutput, Tool};
use evidence::Evidence;
use plan::{Plan, Way};
use schemars::JsonSchema;
use serde::Deserialize;
use std::time::Duration;
use tapline_base::{Words, words};
use tapline_phone::{Ability, Action, Adjusted, Adjustment, Intent};

/// An app may save and draw a little after its window has come to rest.
const EVIDENCE_WITHIN: Duration = Duration::from_millis(1500);
const LOOK_EVERY: Duration = Duration::from_millis(300);
/// Not every clock scrolls to its new alarm.
const MAX_PAGES: u32 = 8;

#[derive(Deserialize, JsonSchema)]
pub struct Direct {
    action: Job,
    value: String,
    text: Option<String>,
    detail: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Job {
    Alarm,
    Timer,
    Event,
    Contact,
    Dial,
    Sms,
    Mail,
    Map,
    Directions,
    Search,
    Play,
    Share,
    Settings,
    AppInfo,
    Torch,
    Volume,
    Brightness,
    Media,
}

impl Tool for Direct {
    const NAME: &str = "direct";
    const ACTS: bool = true;
    const NEEDS: Option<Ability> = Some(Ability::Direct);
    const DESCRIPTION: &str = "Prefer this to taps. value, text, detail: alarm H:MM, label, weekdays; timer 5 min; \
        event YYYY-MM-DD H:MM, title, end; contact number, name; sms/mail to, body, subject; \
        settings wifi/display/sound…; torch on/off; volume 0-100; media play/pause/next. Forms open unsaved, unsent";

    fn about() -> Words {
        words!(
            "Set an alarm or timer, open a map, form or Settings page, work the torch, volume or music",
            "设置闹钟或计时器，打开地图、表单或设置页面，控制手电筒、音量和音乐"
        )
    }

    fn needs_screen(&self) -> bool {
        !matches!(self.action, Job::Torch | Job::Volume | Job::Brightness | Job::Media)
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let Plan { doing, way } = self.plan(lease).await?;
        match way {
            Way::Adjust(adjustment) => adjust(lease, doing, adjustment).await,
            Way::Start(intent, evidence) => {
                // A draft or a shared text may end up in the bot's own conversation.
                if matches!(self.action, Job::Sms | Job::Mail | Job::Share) {
                    self.text.iter().chain([&self.value]).for_each(|text| lease.executor.note_typed(text));
                }
                start(lease, doing, intent, &evidence).await
            }
        }
    }
}

impl Lease {
    /// The package that a `direct` step would open, if it is one app.
    pub async fn direct_app(&self, step: &Step) -> Option<String> {
        let direct: Direct = self.executor.tool(Direct::NAME).ok()?.info().read(step).ok()?;
        let Way::Start(intent, _) = direct.plan(self).await.ok()?.way else { return None };
        self.executor.phone.handler(&intent).await.ok()?
    }
}

async fn adjust(lease: &mut Lease, doing: Words, adjustment: Adjustment) -> Result<StepOutput, StepError> {
    lease.judge_without_screen(&doing)?;
    lease.announce(&doing);
    let adjusted = lease.executor.phone.adjust(adjustment).await.map_err(|error| not_done(error.into()))?;
    if adjusted == Adjusted::Checked {
        return Ok(StepOutput { doing, verified: true, ..StepOutput::default() });
    }
    let doing = words!("{doing} (I cannot tell whether a player took it)", "{doing}（无法确认播放器是否响应）"; doing);
    let found = "The key was sent. Nothing tells whether a player took it.".into();
    Ok(StepOutput { doing, found, ..StepOutput::default() })
}

async fn start(
    lease: &mut Lease,
    doing: Words,
    mut intent: Intent,
    evidence: &Evidence,
) -> Result<StepOutput, StepError> {
    // The app is named, so that the one which the gate judged is the one which acts.
    intent.package = lease.executor.phone.handler(&intent).await.map_err(|error| not_done(error.into()))?;
    let package = intent.package.clone();
    let mut done = open(lease, doing, Action::Start(intent)).await?;
    let Some(package) = package else {
        done.found = "Several apps can do this. Nothing is done until one is chosen.".into();
        return Ok(done);
    };
    if !shows(lease, evidence, &package, done.changed == Some(true)).await? {
        return Err(StepError::Refused(words!(
            "The app was asked, but its screen does not show the result. It may still have been done, so look before doing it again.",
            "已向应用发出请求，但屏幕上看不到结果。它也可能已经完成，请先查看，再决定是否重做。"
        )));
    }
    if matches!(evidence, Evidence::Form(_)) {
        done.found = "The form is filled in. Nothing is saved, sent or dialled yet.".into();
    } else {
        done.verified = true;
        done.found = if matches!(evidence, Evidence::Page) { "" } else { "It is set." }.into();
    }
    Ok(done)
}

async fn shows(
    lease: &mut Lease,
    evidence: &Evidence,
    package: &str,
    has_changed: bool,
) -> Result<bool, StepError> {
    let clock = lease.clock().clone();
    let began = clock.uptime();
    let mut pages_left = if matches!(evidence, Evidence::Alarm(_)) { MAX_PAGES } else { 0 };
    loop {
        let screen = lease.screen().await?;
        if evidence.is_on(&screen, package, has_changed) {
            return Ok(true);
        } else if clock.since(began) < EVIDENCE_WITHIN {
            clock.sleep(LOOK_EVERY).await;
        } else if pages_left > 0 && screen.package() == package && scrolls(lease).await {
            pages_left -= 1;
        } else {
            return Ok(false);
        }
    }
}

async fn scrolls(lease: &mut Lease) -> bool {
    ScrollToFind::default().run(lease).await.is_ok_and(|done| done.changed == Some(true))
}

fn not_done(error: StepError) -> StepError {
    let StepError::Refused(why) = error else { return error };
    why.then(&words!(
        "Nothing was done, so it can be done by tapping.",
        "没有执行任何操作，可以改用点按完成。"
    ))
    .into()
}
