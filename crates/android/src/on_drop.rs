/// Runs when dropped, which is how a cancelled future cleans up.
pub(crate) struct OnDrop(Box<dyn Fn() + Send + Sync>);

impl OnDrop {
    pub fn new(undo: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Box::new(undo))
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        (self.0)();
    }
}
