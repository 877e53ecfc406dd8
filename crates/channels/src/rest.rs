//! HTTP calls to a vendor, with time and size limits and errors that hold no address.

use crate::ChannelError;
use bytes::Bytes;
use std::time::Duration;
use tapline_base::{Clock, Words, words};
use tapline_net::{BodyError, Route};

pub const CALL_LIMIT: Duration = Duration::from_secs(30);
pub const TRANSFER_LIMIT: Duration = Duration::from_secs(300);

pub struct Rest {
    /// The vendor's name, for errors.
    pub vendor: Words,
    pub http: reqwest::Client,
    pub clock: Clock,
}

impl Rest {
    pub fn new(vendor: Words, route: &Route, clock: Clock) -> Result<Self, Words> {
        Ok(Self { vendor, http: route.http()?, clock })
    }

    pub async fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Result<T, ChannelError> {
        self.clock.timeout(limit, work).await.map_err(|elapsed| self.unreachable(&elapsed.to_string()))
    }

    pub fn unreachable(&self, cause: &str) -> ChannelError {
        let vendor = &self.vendor;
        ChannelError::passing(words!(
            "{vendor} cannot be reached ({cause}). Check the network, or set a proxy.",
            "无法连接{vendor}（{cause}）。请检查网络，或设置代理。";
            vendor
        ))
    }

    pub fn refusal(&self, detail: &str) -> Words {
        let (vendor, detail) = (&self.vendor, tapline_base::text::cut(detail, 200));
        words!("{vendor} refused: {detail}", "{vendor}拒绝了请求：{detail}"; vendor)
    }

    pub async fn download(&self, url: &str, limit: usize) -> Result<Bytes, ChannelError> {
        let work = async {
            let broken = |error| self.unreachable(&tapline_net::cause(&error));
            let response = self.http.get(url).send().await.map_err(broken)?;
            if !response.status().is_success() {
                return Err(ChannelError::Rejected(self.refusal(&response.status().to_string())));
            }
            match tapline_net::read_capped(response, limit).await {
                Ok(body) => Ok(body.into()),
                Err(BodyError::TooLarge) => Err(too_large(limit)),
                Err(BodyError::Broken(error)) => Err(broken(error)),
            }
        };
        self.within(TRANSFER_LIMIT, work).await?
    }
}

pub fn too_large(limit: usize) -> ChannelError {
    let megabytes = limit.div_ceil(1 << 20);
    ChannelError::Rejected(words!("The file is larger than {megabytes} MB.", "文件超过了 {megabytes} MB。"))
}
