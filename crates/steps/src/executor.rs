use crate::{
    Lease, Sink, Step, Tool, ToolInfo, ToolSettings,
    hand::{LatestSight, Secrets},
    lock::LockState,
    pixels::Draft,
    policy::{PolicyState, Verdicts},
    step_lock::StepLock,
    tool::{Entry, Registered},
    tools,
    typed_text::TypedTexts,
};
use bytes::Bytes;
use parking_lot::{Mutex, RwLock};
use std::{any::Any, collections::BTreeMap, sync::Arc};
use tapline_base::{Clock, Image, Words, words};
use tapline_ocr::Reader;
use tapline_phone::{App, Device, Phone, PhoneError, PixelWatch, Senses};
use tapline_screen::{Marks, Screen, Tree};

/// Holds the phone and the tools. Anyone may look; acting takes the one [`Lease`].
pub struct Executor {
    pub(crate) phone: Arc<dyn Phone>,
    pub(crate) clock: Clock,
    pub(crate) settings: RwLock<ToolSettings>,
    pub(crate) policy: Mutex<PolicyState>,
    pub(crate) verdicts: Mutex<Verdicts>,
    pub(crate) typed: Mutex<TypedTexts>,
    pub(crate) secrets: Secrets,
    pub(crate) latest_sight: LatestSight,
    pub(crate) step_lock: StepLock,
    pub(crate) pixels: PixelWatch,
    pub(crate) reader: Mutex<Option<Arc<Reader>>>,
    pub(crate) draft: Mutex<Option<Draft>>,
    /// The fingerprint of the last screen, if it stayed blank for as long as it was waited for.
    blank: Mutex<Option<u64>>,
    pub(crate) holder: Mutex<Option<String>>,
    /// Ordered, so that the prompt is the same bytes every time.
    tools: RwLock<BTreeMap<&'static str, Arc<dyn Registered>>>,
    handles: RwLock<BTreeMap<&'static str, Box<dyn Any + Send + Sync>>>,
    pub(crate) turn: Arc<tokio::sync::Mutex<()>>,
    pub(crate) lock_state: LockState,
}

impl Executor {
    pub fn new(phone: Arc<dyn Phone>, clock: Clock, settings: ToolSettings) -> Arc<Self> {
        let executor = Self {
            phone,
            clock,
            settings: RwLock::new(settings),
            policy: Mutex::default(),
            verdicts: Mutex::default(),
            typed: Mutex::default(),
            secrets: Secrets::default(),
            latest_sight: LatestSight::default(),
            step_lock: StepLock::default(),
            pixels: PixelWatch::default(),
            reader: Mutex::default(),
            draft: Mutex::default(),
            blank: Mutex::default(),
            holder: Mutex::default(),
            tools: RwLock::default(),
            handles: RwLock::default(),
            turn: Arc::default(),
            lock_state: LockState::default(),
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
        self.tool(&step.tool)?.read(step).map(drop)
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
        Lease::new(self.clone(), Some(turn), events)
    }

    /// The lease if it is free, or else who has it.
    pub fn try_lease(self: &Arc<Self>, holder: String, events: Sink) -> Result<Lease, String> {
        let turn =
            self.turn.clone().try_lock_owned().map_err(|_| self.holder.lock().clone().unwrap_or_default())?;
        *self.holder.lock() = Some(holder);
        Ok(Lease::new(self.clone(), Some(turn), events))
    }

    pub async fn apps(&self) -> Result<Vec<App>, Words> {
        Ok(self.phone.apps().await?)
    }

    pub async fn device(&self) -> Result<Device, Words> {
        Ok(self.phone.device().await?)
    }

    /// For Tapline's own use; a model gets it only through the `senses` tool.
    pub async fn senses(&self) -> Option<Senses> {
        self.phone.senses(false).await.ok()
    }

    pub async fn screen(&self) -> Result<Arc<Screen>, Words> {
        let tree = self.settled_tree().await?;
        Ok(self.filter_settled_tree(tree).await?)
    }

    /// A game's window never fills, so it is waited for only once.
    pub(crate) async fn settled_tree(&self) -> Result<Tree, PhoneError> {
        let blank = *self.blank.lock();
        if blank.is_some()
            && let Ok(tree) = self.settler().glance().await
            && Some(tree.fingerprint_of_source()) == blank
        {
            return Ok(tree);
        }
        self.settler().look().await
    }

    pub(crate) async fn filter_settled_tree(&self, tree: Tree) -> Result<Arc<Screen>, PhoneError> {
        *self.blank.lock() = tree.is_blank().then(|| tree.fingerprint_of_source());
        self.filter_tree(tree).await
    }

    /// For the owner: without marks.
    pub async fn screenshot(&self) -> Result<Image, Words> {
        Ok(self.masked_screenshot(&*self.screen().await?, Marks::None).await?)
    }

    pub async fn save_download(&self, name: &str, content: Bytes) -> Result<String, Words> {
        Ok(self.phone.save_download(name, content).await?)
    }
}
