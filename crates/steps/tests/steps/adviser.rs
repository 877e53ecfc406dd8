//! A stand-in for the model that gives second opinions.

use async_trait::async_trait;
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};
use tapline_base::{Clock, Words};
use tapline_steps::{Adviser, OpinionRequest, Tokens};

pub struct TestAdviser {
    /// `None` fails.
    pub reply: Mutex<Option<&'static str>>,
    pub delay: Mutex<Duration>,
    pub requests: Mutex<Vec<OpinionRequest>>,
}

impl TestAdviser {
    pub fn saying(reply: &'static str) -> Arc<Self> {
        Arc::new(Self { reply: Some(reply).into(), delay: Mutex::default(), requests: Mutex::default() })
    }

    pub fn calls(&self) -> usize {
        self.requests.lock().len()
    }
}

#[async_trait]
impl Adviser for TestAdviser {
    fn takes_images(&self) -> bool {
        true
    }

    async fn advise(&self, request: &OpinionRequest) -> Result<(String, Tokens), Words> {
        self.requests.lock().push(request.clone());
        let delay = *self.delay.lock();
        if !delay.is_zero() {
            Clock::virtual_time().sleep(delay).await;
        }
        let reply = self.reply.lock().ok_or_else(|| Words::same("down"))?;
        Ok((reply.to_owned(), Tokens { input: 100, cached: 0, output: 1 }))
    }
}
