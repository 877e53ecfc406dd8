use crate::{Executor, Lease, Step, StepError, StepOutput, schema};
use async_trait::async_trait;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tapline_base::{Words, words};
use tapline_phone::{Ability, Device};

/// A tool is the struct of its arguments: its schema is what callers see, so a doc comment on a
/// field costs tokens on every model call.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    /// For the model. Never empty, since some providers refuse that.
    const DESCRIPTION: &'static str;
    const NEEDS: Option<Ability> = None;
    /// Whether it works the screen or asks by itself, so that it is judged once its target is known.
    const ACTS: bool = false;
    /// Whether it changes nothing, on the phone or anywhere else.
    const ONLY_LOOKS: bool = false;

    /// For the owner.
    fn about() -> Words;

    /// Changes the schema that callers see, as by taking out what this device cannot do.
    fn adapt_schema(_schema: &mut Value, _device: &Device) {}

    /// False if it works on a locked phone.
    fn needs_screen(&self) -> bool {
        true
    }

    fn run(self, lease: &mut Lease) -> impl Future<Output = Result<StepOutput, StepError>> + Send;
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct ToolInfo {
    pub name: &'static str,
    pub description: &'static str,
    pub about: Words,
    /// A JSON Schema.
    pub parameters: Value,
    pub only_looks: bool,
}

impl ToolInfo {
    pub fn of<Args: JsonSchema>(name: &'static str, description: &'static str, about: Words) -> Self {
        Self { name, description, about, parameters: schema::of::<Args>(), only_looks: false }
    }

    pub fn read<Args: DeserializeOwned>(&self, step: &Step) -> Result<Args, Words> {
        let name = self.name;
        let why = match schema::conform(&self.parameters, &step.args).map(serde_json::from_value) {
            Ok(Ok(args)) => return Ok(args),
            Ok(Err(error)) => Words::same(format!("{error}.")),
            Err(why) => why,
        };
        Err(words!("Wrong arguments for {name}: {why}", "{name} 的参数有误：{why}"; why))
    }
}

impl Executor {
    /// Whether a tool changes nothing, on the phone or anywhere else.
    pub fn only_looks(&self, tool: &str) -> bool {
        self.tool(tool).is_ok_and(|tool| tool.info().only_looks)
    }

    /// False for a step that works on a locked phone.
    pub fn needs_screen(&self, step: &Step) -> bool {
        self.tool(&step.tool).and_then(|tool| tool.read(step)).map_or(true, |call| call.needs_screen())
    }
}

/// A [`Tool`] as the registry holds it.
pub(crate) trait Registered: Send + Sync {
    fn info(&self) -> &ToolInfo;
    fn offered_on(&self, device: &Device) -> Option<ToolInfo>;
    fn read(&self, step: &Step) -> Result<Box<dyn Call>, Words>;
}

/// A step whose arguments have been read.
#[async_trait]
pub(crate) trait Call: Send {
    fn acts(&self) -> bool;
    fn needs_screen(&self) -> bool;
    async fn execute(self: Box<Self>, lease: &mut Lease) -> Result<StepOutput, StepError>;
}

pub(crate) struct Entry<T> {
    info: ToolInfo,
    tool: std::marker::PhantomData<fn() -> T>,
}

impl<T: Tool> Entry<T> {
    pub fn new() -> Self {
        let info =
            ToolInfo { only_looks: T::ONLY_LOOKS, ..ToolInfo::of::<T>(T::NAME, T::DESCRIPTION, T::about()) };
        Self { info, tool: std::marker::PhantomData }
    }
}

impl<T: Tool> Registered for Entry<T> {
    fn info(&self) -> &ToolInfo {
        &self.info
    }

    fn offered_on(&self, device: &Device) -> Option<ToolInfo> {
        T::NEEDS.is_none_or(|ability| device.can(ability)).then(|| {
            let mut info = self.info.clone();
            T::adapt_schema(&mut info.parameters, device);
            info
        })
    }

    fn read(&self, step: &Step) -> Result<Box<dyn Call>, Words> {
        Ok(Box::new(self.info.read::<T>(step)?))
    }
}

#[async_trait]
impl<T: Tool> Call for T {
    fn acts(&self) -> bool {
        T::ACTS
    }

    fn needs_screen(&self) -> bool {
        Tool::needs_screen(self)
    }

    async fn execute(self: Box<Self>, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let name = T::NAME;
        if let Some(ability) = T::NEEDS
            && !lease.device().await?.can(ability)
        {
            return Err(words!("This phone cannot do {name}.", "这台设备不支持 {name}。").into());
        }
        self.run(lease).await
    }
}
