use tapline_base::{Words, words};

/// Why a task that the model marked reusable leaves no routine.
#[derive(Clone, Copy)]
pub enum NotLearnable {
    NotAlone,
    EarlierChat,
    OwnerTookPart,
    Private,
    Unseen,
    Long,
    NoSteps,
    Dated,
    Chooses,
    Ambiguous,
    OwnText,
    OwnAddress,
    ByPosition,
    Lookalikes,
    Stepwise,
    UnreadSwitch,
    DoneAlready,
    Unsubmitted,
    OtherTool,
}

impl NotLearnable {
    pub fn words(self) -> Words {
        let (en, zh) = match self {
            Self::NotAlone => (
                "it leans on an attachment, the last task or what was on the screen",
                "它依赖附件、上一个任务或当时的屏幕",
            ),
            Self::EarlierChat => ("it depends on earlier chat", "它依赖之前的对话"),
            Self::OwnerTookPart => ("you took part in it", "过程中有你的参与"),
            Self::Private => ("it read a private app", "它读取了私密应用"),
            Self::Unseen => ("the screen could not be read at every step", "有些步骤的屏幕无法读取"),
            Self::Long => ("the request or the task is too long", "请求或任务太长"),
            Self::NoSteps => ("it took no steps", "它没有执行任何步骤"),
            Self::Dated => ("it depends on the date", "它与日期有关"),
            Self::Chooses => ("it depends on what the phone shows at the time", "它取决于手机当时显示的内容"),
            Self::Ambiguous => ("its wording can be read in several ways", "它的说法有多种理解"),
            Self::OwnText => ("it typed something that is not in your request", "它输入了请求中没有的内容"),
            Self::OwnAddress => {
                ("it opened an address that is not in your request", "它打开了请求中没有的网址")
            }
            Self::ByPosition => {
                ("it tapped or scrolled by position, not to a label", "它按位置而不是按文字点按或滚动")
            }
            Self::Lookalikes => ("it chose among things that look alike", "它在几个相似的元素中做了选择"),
            Self::Stepwise => {
                ("it stepped towards a value from wherever that stood", "它是从当时的数值一步步调整的")
            }
            Self::UnreadSwitch => {
                ("it flipped a switch whose state cannot be read", "它切换了一个无法读取状态的开关")
            }
            Self::DoneAlready => ("some of it was done already", "其中一部分原本就已完成"),
            Self::Unsubmitted => {
                ("it ended on a form that was not saved or sent", "它停在了尚未保存或发送的表单上")
            }
            Self::OtherTool => ("it used a tool that routines do not repeat", "它用到了例程不会重复的工具"),
        };
        words!("Not kept as a routine: {en}.", "没有保存为例程：{zh}。")
    }
}
