//! The options that every command takes, and the platform that they describe.

use std::{env, path::PathBuf, str::FromStr, sync::Arc};
use tapline_base::{Clock, Desktop, Words, words};
use tapline_config::Source;
use tapline_daemon::Platform;
use tapline_phone::{Adb, Phone, ShellPhone};
use tapline_sim::{RecordedPhone, SimPhone};
use tapline_storage::DataFolder;

const CONFIG_NAME: &str = "channels.toml";

#[derive(Clone, clap::Args)]
pub struct Options {
    /// The config file [default: ./channels.toml, or else the one in the data folder]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The data folder [default: ~/.local/share/tapline]
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,
    /// sim, sim:instant, adb, adb:SERIAL or recorded:DIR [default: sim]
    #[arg(long, global = true, value_name = "PHONE")]
    pub phone: Option<PhoneChoice>,
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum PhoneChoice {
    #[default]
    Sim,
    /// Without animation, and so without waiting.
    InstantSim,
    Adb(Option<String>),
    Recorded(PathBuf),
}

impl PhoneChoice {
    pub fn is_simulated(&self) -> bool {
        matches!(self, Self::Sim | Self::InstantSim)
    }
}

impl FromStr for PhoneChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, which) = text.split_once(':').unwrap_or((text, ""));
        match (kind.trim().to_ascii_lowercase().as_str(), which) {
            ("sim", "") => Ok(Self::Sim),
            ("sim", how) if how.trim().eq_ignore_ascii_case("instant") => Ok(Self::InstantSim),
            ("adb", serial) => Ok(Self::Adb((!serial.is_empty()).then(|| serial.to_owned()))),
            ("recorded", folder) if !folder.is_empty() => {
                Ok(Self::Recorded(std::fs::canonicalize(folder).unwrap_or_else(|_| folder.into())))
            }
            _ => Err("write sim, sim:instant, adb, adb:SERIAL or recorded:DIR"),
        }
    }
}

impl Options {
    pub fn data(&self) -> Result<PathBuf, Words> {
        let shared = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let usual =
            shared.or_else(|| Some(env::home_dir()?.join(".local/share"))).map(|path| path.join("tapline"));
        self.data.clone().or(usual).ok_or_else(|| {
            words!(
                "There is no home folder. Name a data folder with --data.",
                "找不到主目录，请用 --data 指定数据文件夹。"
            )
        })
    }

    pub fn config(&self) -> Result<Source, Words> {
        let file = match &self.config {
            Some(named) if !named.exists() => {
                let named = named.display();
                return Err(words!(
                    "There is no config file {named}. Check the path, or copy channels.toml.example there.",
                    "找不到配置文件 {named}。请检查路径，或把 channels.toml.example 复制到那里。"
                ));
            }
            Some(named) => named.clone(),
            None if PathBuf::from(CONFIG_NAME).exists() => CONFIG_NAME.into(),
            None => self.data()?.join(CONFIG_NAME),
        };
        let environment = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Ok(Source::new(file, environment))
    }

    pub fn platform(&self, folder: DataFolder) -> Result<Platform, Words> {
        let clock = Clock::system();
        let phone: Arc<dyn Phone> = match self.phone.clone().unwrap_or_default() {
            PhoneChoice::Sim => Arc::new(SimPhone::open(clock.clone(), folder.path())?),
            PhoneChoice::InstantSim => Arc::new(SimPhone::open(clock.clone(), folder.path())?.instant()),
            PhoneChoice::Adb(serial) => Arc::new(ShellPhone::new(Adb::new(serial), clock.clone())),
            PhoneChoice::Recorded(episode) => Arc::new(RecordedPhone::open(&episode, folder.path())?),
        };
        Ok(Platform { phone, clock, host: Arc::new(Desktop), folder, config: self.config()? })
    }
}
