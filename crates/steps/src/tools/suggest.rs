//! Names a tool that is off and that an order seems to call for. It costs the model nothing.

use super::senses::{ReadNotifications, ReplyToNotification, SendSms, Senses};
use crate::{Executor, Tool};
use tapline_base::{Pattern, Words, text::fold, words};
use tapline_phone::Device;

static ABOUT_NOTIFICATIONS: Pattern =
    Pattern::new(r"\bnotifications?\b|\b(?:unread|new) (?:messages?|texts?)\b|通知|未读|新消息");
static ABOUT_REPLYING: Pattern = Pattern::new(r"\breply\b|\bwrite back\b|回复");
static ABOUT_SMS: Pattern =
    Pattern::new(r"\bsend\b.*\b(?:sms|text)\b|^(?:please )?(?:text|sms) |发.{0,20}短信");
static ABOUT_SENSES: Pattern = Pattern::new(
    r"\bbattery (?:level|left)|how much battery|is the battery|\bcharging\b|\bplaying\b|\bsensors?\b|\bonline\b\W*$|电量|多少电|充电|在播放|在放什么|传感器",
);

impl Executor {
    pub fn suggest_disabled_tool(&self, order: &str, device: &Device) -> Option<Words> {
        let order = fold(order);
        self.suggest::<SendSms>(&ABOUT_SMS, &order, device)
            .or_else(|| self.suggest::<ReplyToNotification>(&ABOUT_REPLYING, &order, device))
            .or_else(|| self.suggest::<ReadNotifications>(&ABOUT_NOTIFICATIONS, &order, device))
            .or_else(|| self.suggest::<Senses>(&ABOUT_SENSES, &order, device))
    }

    fn suggest<T: Tool>(&self, cue: &Pattern, order: &str, device: &Device) -> Option<Words> {
        let is_supported = T::NEEDS.is_some_and(|ability| device.can(ability));
        if self.is_on(T::NAME) || !is_supported || !cue.is_match(order) {
            return None;
        }
        let (name, about) = (T::NAME, T::about());
        Some(words!(
            "A tool that is off may have helped: “{about}”. Switch on {name} on the console's Tools page, or under [tools].",
            "有个未开启的工具也许能帮上忙：“{about}”。可在控制台的“工具”页或 [tools] 中开启 {name}。";
            about
        ))
    }
}
