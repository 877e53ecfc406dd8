//! Remembers how the model's last call went, for the console's status.

use async_trait::async_trait;
use parking_lot::Mutex;
use std::sync::Arc;
use tapline_base::Words;
use tapline_model::{Failure, Model, ModelError, ModelWrapper, Reply, Request};

pub(crate) struct MonitoredModel {
    model: Arc<dyn Model>,
    last_call: Mutex<Option<Result<(), Words>>>,
}

impl MonitoredModel {
    pub fn new(model: Arc<dyn Model>) -> Arc<Self> {
        Arc::new(Self { model, last_call: Mutex::default() })
    }

    /// `None` before the first.
    pub fn last_call(&self) -> Option<Result<(), Words>> {
        self.last_call.lock().clone()
    }
}

#[async_trait]
impl ModelWrapper for MonitoredModel {
    fn wrapped(&self) -> &dyn Model {
        &*self.model
    }

    async fn ask_wrapped(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let reply = self.model.ask(request).await;
        match &reply {
            Ok(_) => *self.last_call.lock() = Some(Ok(())),
            Err(ModelError { kind: Failure::Final, why }) => *self.last_call.lock() = Some(Err(why.clone())),
            // The caller tries again in another way, and that call tells.
            Err(_) => {}
        }
        reply
    }
}
