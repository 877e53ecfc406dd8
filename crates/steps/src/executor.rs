use crate::{
    Lease, Sink, Step, Tool, ToolInfo,
    policy::Guard,
    tool::{Entry, Registered},
    tools,
    typed::Typed,
};
use bytes::Bytes;
use parking_lot::{Mutex, RwLock};
use serde::{Deserialize, Serialize};
use std::{any::Any, collections::BTreeMap, sync::Arc};
use tapline_base::{Clock, Image, Words, words};
use tapline_phone::{Device, Phone, settled};
use tapline_screen::{Marks, Screen};

/// The `[tools]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Tools", "工具"]))]
pub struct ToolSettings {
    #[schemars(extend(
        "label" = ["Switched off", "已关闭的工具"],
        "help" = ["Names of tools that nobody may use.", "任何人都不能使用的工具名称。"]
    ))]
    pub off: Vec<String>,
    #[schemars(extend(
        "label" = ["Shared folders", "可访问的文件夹"],
        "help" = [
            "The folders of the phone's storage whose files may be listed and sent to you.",
            "手机存储中可以列出文件并发送给你的文件夹。"
        ]
    ))]
    pub folders: Vec<String>,
    #[schemars(extend(
        "label" = ["Read notifications", "读取通知"],
        "help" = ["For the model and for triggers.", "供模型和触发器使用。"]
    ))]
    pub read_notifications: bool,
    #[schemars(extend(
        "label" = ["Reply from notifications", "回复通知"],
        "help" = ["Only in the messengers below, and after you approve the text.", "仅限下列聊天应用，且须你批准内容。"]
    ))]
    pub reply_to_notification: bool,
    #[schemars(extend(
        "label" = ["Messengers", "聊天应用"],
        "help" = ["Names or packages of the apps whose notifications may be answered.", "允许回复其通知的应用名称或包名。"]
    ))]
    pub messengers: Vec<String>,
    #[schemars(extend(
        "label" = ["Send SMS", "发送短信"],
        "help" = ["After you approve the number and text.", "须你批准号码和内容。"]
    ))]
    pub send_sms: bool,
    #[schemars(extend(
        "label" = ["Senses", "手机状态"],
        "help" = ["Battery, screen, network, what is playing, sensors.", "电量、屏幕、网络、播放内容和传感器。"]
    ))]
    pub senses: bool,
}

const MESSENGERS: [&str; 12] = [
    "com.google.android.apps.messaging",
    "com.samsung.android.messaging",
    "com.android.mms",
    "com.whatsapp",
    "org.telegram.messenger",
    "org.thoughtcrime.securesms",
    "com.facebook.orca",
    "com.discord",
    "com.Slack",
    "jp.naver.line.android",
    "com.tencent.mm",
    "com.tencent.mobileqq",
];

impl ToolSettings {
    /// For a tool that is off until its own key is set: that key's value.
    pub fn opted_in(&self, tool: &str) -> Option<bool> {
        match tool {
            "read_notifications" => Some(self.read_notifications),
            "reply_to_notification" => Some(self.reply_to_notification),
            "send_sms" => Some(self.send_sms),
            "senses" => Some(self.senses),
            _ => None,
        }
    }
}

impl Default for ToolSettings {
    fn default() -> Self {
        Self {
            off: Vec::new(),
            folders: ["Download", "Documents", "DCIM", "Pictures"].map(String::from).into(),
            read_notifications: false,
            reply_to_notification: false,
            messengers: MESSENGERS.map(String::from).into(),
            send_sms: false,
            senses: false,
        }
    }
}

/// Holds the phone and the tools. Anyone may look; acting takes the one [`Lease`].
pub struct Executor {
    pub(crate) phone: Arc<dyn Phone>,
    pub(crate) clock: Clock,
    pub(crate) settings: RwLock<ToolSettings>,
    pub(crate) guard: Mutex<Guard>,
    pub(crate) typed: Mutex<Typed>,
    pub(crate) holder: Mutex<Option<String>>,
    /// Ordered, so that the prompt is the same bytes every time.
    tools: RwLock<BTreeMap<&'static str, Arc<dyn Registered>>>,
    handles: RwLock<BTreeMap<&'static str, Box<dyn Any + Send + Sync>>>,
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl Executor {
    pub fn new(phone: Arc<dyn Phone>, clock: Clock, settings: ToolSettings) -> Arc<Self> {
        let executor = Self {
            phone,
            clock,
            settings: RwLock::new(settings),
            guard: Mutex::default(),
            typed: Mutex::default(),
            holder: Mutex::default(),
            tools: RwLock::default(),
            handles: RwLock::default(),
            turn: Arc::default(),
        };
        tools::register(&executor);
        Arc::new(executor)
    }

    pub fn add<T: Tool>(&self) {
        self.tools.write().insert(T::NAME, Arc::new(Entry::<T>::new()));
    }

    /// For a tool that works on something besides the phone, which it gets from `handle_of`.
    pub fn add_with<T: Tool>(&self, handle: impl Any + Send + Sync) {
        self.handles.write().insert(T::NAME, Box::new(handle));
        self.add::<T>();
    }

    pub fn handle_of<T: Tool, Handle: Any + Clone>(&self) -> Option<Handle> {
        self.handles.read().get(T::NAME)?.downcast_ref().cloned()
    }

    pub fn remove<T: Tool>(&self) {
        self.tools.write().remove(T::NAME);
        self.handles.write().remove(T::NAME);
    }

    pub fn configure(&self, settings: ToolSettings) {
        *self.settings.write() = settings;
    }

    pub fn is_on(&self, tool: &str) -> bool {
        let settings = self.settings.read();
        settings.opted_in(tool) != Some(false)
            && !settings.off.iter().any(|off| off.trim().eq_ignore_ascii_case(tool))
    }

    pub fn tool_names(&self) -> Vec<&'static str> {
        self.tools.read().keys().copied().collect()
    }

    /// The tools that are on and that this device supports.
    pub fn offered(&self, device: &Device) -> Vec<ToolInfo> {
        let tools = self.tools.read();
        tools
            .values()
            .filter(|tool| self.is_on(tool.info().name))
            .filter_map(|tool| tool.offered_on(device))
            .collect()
    }

    /// Every tool, on or off, whatever the device.
    pub fn registered(&self) -> Vec<ToolInfo> {
        self.tools.read().values().map(|tool| tool.info().clone()).collect()
    }

    /// A tool as this device has it, if it does.
    pub fn on_device(&self, tool: &str, device: &Device) -> Option<ToolInfo> {
        self.tools.read().get(tool)?.offered_on(device)
    }

    /// Whether a step names a tool that is on, with arguments that it takes.
    pub fn check(&self, step: &Step) -> Result<(), Words> {
        self.tool(&step.tool)?.check(step)
    }

    pub(crate) fn tool(&self, name: &str) -> Result<Arc<dyn Registered>, Words> {
        let tool = self.tools.read().get(name).cloned();
        match tool {
            Some(tool) if self.is_on(name) => Ok(tool),
            Some(_) => Err(words!(
                "The tool {name} is switched off under [tools] in the settings.",
                "工具 {name} 已在设置的 [tools] 中关闭。"
            )),
            None => Err(words!("There is no tool “{name}”.", "没有“{name}”这个工具。")),
        }
    }

    /// Waits until nobody else is acting. `holder` says who is, to those who find it busy.
    pub async fn lease(self: &Arc<Self>, holder: String, events: Sink) -> Lease {
        let turn = self.turn.clone().lock_owned().await;
        *self.holder.lock() = Some(holder);
        Lease::new(self.clone(), turn, events)
    }

    /// The lease if it is free, or else who has it.
    pub fn try_lease(self: &Arc<Self>, holder: String, events: Sink) -> Result<Lease, String> {
        let turn =
            self.turn.clone().try_lock_owned().map_err(|_| self.holder.lock().clone().unwrap_or_default())?;
        *self.holder.lock() = Some(holder);
        Ok(Lease::new(self.clone(), turn, events))
    }

    pub async fn device(&self) -> Result<Device, Words> {
        self.phone.device().await.map_err(|error| error.words())
    }

    pub async fn screen(&self) -> Result<Arc<Screen>, Words> {
        let tree = settled(&*self.phone, &self.clock).await.map_err(|error| error.words())?;
        self.admit(tree).await.map_err(|error| error.words())
    }

    /// For the owner: without marks.
    pub async fn screenshot(&self) -> Result<Image, Words> {
        self.photograph(&*self.screen().await?, Marks::None).await.map_err(|error| error.words())
    }

    pub async fn save_download(&self, name: &str, content: Bytes) -> Result<String, Words> {
        self.phone.save_download(name, content).await.map_err(|error| error.words())
    }

    /// Whether the agent typed this text, in which case it is not the owner's order.
    pub fn typed_lately(&self, text: &str) -> bool {
        self.typed.lock().holds(text, self.clock.uptime())
    }
}
