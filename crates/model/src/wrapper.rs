use crate::{Coordinates, Model, ModelError, Reply, Request};
use async_trait::async_trait;

/// Does something around each call of a model, and is that model in all else.
#[async_trait]
pub trait ModelWrapper: Send + Sync {
    fn wrapped(&self) -> &dyn Model;

    async fn ask_wrapped(&self, request: Request<'_>) -> Result<Reply, ModelError>;
}

#[async_trait]
impl<Wrapper: ModelWrapper> Model for Wrapper {
    fn name(&self) -> &str {
        self.wrapped().name()
    }

    fn takes_images(&self) -> bool {
        self.wrapped().takes_images()
    }

    fn coordinates(&self) -> Coordinates {
        self.wrapped().coordinates()
    }

    fn needs_screenshots(&self) -> bool {
        self.wrapped().needs_screenshots()
    }

    async fn ask(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        self.ask_wrapped(request).await
    }
}
