use tapline_base::{Words, words};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.words())]
pub enum PhoneError {
    /// Nothing will work until the owner mends it; the words say how.
    Unreachable(Words),
    /// Behind a PIN, pattern or password.
    Locked,
    /// The node has gone, or belongs to an older tree. Nothing was done.
    Stale,
    /// This request failed or is not possible here; others may work.
    Failed(Words),
}

impl PhoneError {
    pub fn not_installed(package: &str) -> Self {
        Self::Failed(words!("No app {package} is installed.", "没有安装应用 {package}。"))
    }

    pub fn nothing_opens(url: &str) -> Self {
        Self::Failed(words!("No app on the phone opens {url}.", "手机上没有能打开 {url} 的应用。"))
    }

    pub fn no_handler() -> Self {
        Self::Failed(words!(
            "No app on the phone does that in one step.",
            "手机上没有能一步完成此操作的应用。"
        ))
    }

    pub fn no_field() -> Self {
        Self::Failed(words!("There is no text field to type into.", "没有可输入文字的输入框。"))
    }

    pub fn secret_refused() -> Self {
        Self::Failed(words!(
            "No field took the secret. Tap the field, and send it again.",
            "没有输入框接受这个密码。请点按输入框后重新发送。"
        ))
    }

    pub fn notification_gone() -> Self {
        Self::Failed(words!("That notification can no longer be answered.", "这条通知已无法回复。"))
    }

    pub fn only_in_the_app() -> Self {
        Self::Failed(words!(
            "This works only with the Tapline app running on the phone.",
            "此功能需要在手机上运行 Tapline 应用。"
        ))
    }

    pub fn words(&self) -> Words {
        match self {
            Self::Unreachable(why) | Self::Failed(why) => why.clone(),
            Self::Locked => words!("The phone is locked with a PIN.", "手机已被密码锁定。"),
            Self::Stale => words!("That element is no longer on the screen.", "该元素已不在屏幕上。"),
        }
    }
}

impl From<PhoneError> for Words {
    fn from(error: PhoneError) -> Self {
        error.words()
    }
}
