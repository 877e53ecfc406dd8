//! Intents and adjustments as commands.

use super::ShellPhone;
use crate::{Adjusted, Adjustment, Extra, Intent, PhoneError, brightness_level, volume_level};
use tapline_base::{Pattern, words};

/// `AudioManager.STREAM_MUSIC`.
const MUSIC: &str = "3";
/// `am` starts only activities of this category, and resolving does not add it by itself.
const DEFAULT: &str = "android.intent.category.DEFAULT";

static VOLUME: Pattern = Pattern::new(r"volume is (\d+) in range \[\d+\.\.(\d+)\]");

impl ShellPhone {
    pub(super) async fn resolve_intent(&self, intent: &Intent) -> Result<Option<String>, PhoneError> {
        let command = ["cmd", "package", "resolve-activity", "--brief", "-c", DEFAULT];
        let found = self.run(&[&command, &filter_of(intent)[..]].concat()).await?.text();
        let component = found.lines().map(str::trim).rfind(|line| line.contains('/') && !line.contains(' '));
        let (package, _) =
            component.and_then(|line| line.split_once('/')).ok_or_else(PhoneError::no_handler)?;
        Ok(Intent::handler_among(package))
    }

    pub(super) async fn start_intent(&self, intent: &Intent) -> Result<(), PhoneError> {
        let extras: Vec<_> = intent.extras.iter().map(|(name, extra)| (name, option_of(extra))).collect();
        let mut arguments = filter_of(intent);
        arguments.extend(extras.iter().flat_map(|(name, (option, value))| [*option, name, value]));
        self.start(&arguments, PhoneError::no_handler()).await
    }

    pub(super) async fn run_adjustment(&self, adjustment: Adjustment) -> Result<Adjusted, PhoneError> {
        match adjustment {
            Adjustment::Torch(_) => Err(PhoneError::Failed(words!(
                "The shell cannot switch the torch. Its tile in the quick settings can.",
                "命令行无法开关手电筒，请使用快捷设置中的开关。"
            ))),
            Adjustment::Volume(percent) => {
                let (_, most) = self.volume(&["--get"]).await?;
                let level = volume_level(percent, most);
                let (found, _) = self.volume(&["--set", &level.to_string(), "--get"]).await?;
                Adjusted::compare(level, found)
            }
            Adjustment::Brightness(percent) => {
                let level = brightness_level(percent);
                self.run(&["settings", "put", "system", "screen_brightness_mode", "0"]).await?;
                self.run(&["settings", "put", "system", "screen_brightness", &level.to_string()]).await?;
                let found = self.run(&["settings", "get", "system", "screen_brightness"]).await?.text();
                Adjusted::compare(level, found.trim().parse().unwrap_or_default())
            }
            Adjustment::Media(key) => {
                self.run(&["input", "keyevent", &(key as i32).to_string()]).await.map(|_| Adjusted::Sent)
            }
        }
    }

    /// The level after these options, and the highest.
    async fn volume(&self, options: &[&str]) -> Result<(u32, u32), PhoneError> {
        let android = &self.known_device().await?.android;
        let is_old = android.split('.').next().and_then(|major| major.parse().ok()) < Some(11);
        let program: &[&str] = if is_old { &["media"] } else { &["cmd", "media_session"] };
        let output = self.run(&[program, &["volume", "--stream", MUSIC], options].concat()).await?;
        let said = output.text();
        let levels =
            VOLUME.captures(&said).and_then(|found| found[1].parse().ok().zip(found[2].parse().ok()));
        levels.ok_or_else(|| output.failure("volume"))
    }
}

/// The part that decides which app takes it.
fn filter_of(intent: &Intent) -> Vec<&str> {
    let optional = [("-d", &intent.data), ("-t", &intent.mime), ("-p", &intent.package)];
    let given = optional.into_iter().filter_map(|(option, value)| Some([option, value.as_deref()?]));
    [["-a", &*intent.action]].into_iter().chain(given).flatten().collect()
}

fn option_of(extra: &Extra) -> (&'static str, String) {
    match extra {
        Extra::Text(text) => ("--es", text.clone()),
        Extra::Flag(flag) => ("--ez", flag.to_string()),
        Extra::Int(number) => ("--ei", number.to_string()),
        Extra::Long(number) => ("--el", number.to_string()),
        Extra::Ints(numbers) => ("--eial", numbers.iter().map(i32::to_string).collect::<Vec<_>>().join(",")),
    }
}
