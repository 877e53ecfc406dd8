//! A checked list that is kept in memory too.

use crate::DataFolder;
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use std::sync::Arc;
use tapline_base::Words;

/// Reading never waits for the disk. A change does, and is seen only once it has been saved.
pub struct SavedList<T> {
    folder: DataFolder,
    name: &'static str,
    items: Mutex<Arc<Vec<T>>>,
    /// Held for a whole change, so that none is lost to another.
    writing: Mutex<()>,
}

impl<T: Clone + Serialize + DeserializeOwned> SavedList<T> {
    pub fn load(folder: &DataFolder, name: &'static str) -> Result<Self, Words> {
        let items = Mutex::new(Arc::new(folder.read_list(name)?));
        Ok(Self { folder: folder.clone(), name, items, writing: Mutex::default() })
    }

    pub fn items(&self) -> Arc<Vec<T>> {
        self.items.lock().clone()
    }

    /// After an error nothing has changed.
    pub fn update(&self, change: impl FnOnce(&mut Vec<T>) -> Result<(), Words>) -> Result<(), Words> {
        let _writing = self.writing.lock();
        let mut items = self.items().to_vec();
        change(&mut items)?;
        self.folder.write_list(self.name, &items)?;
        *self.items.lock() = Arc::new(items);
        Ok(())
    }

    pub fn push(&self, item: T) -> Result<(), Words> {
        self.update(|items| {
            items.push(item);
            Ok(())
        })
    }

    pub fn remove_where(&self, chosen: impl Fn(&T) -> bool) -> Result<(), Words> {
        if !self.items().iter().any(&chosen) {
            return Ok(());
        }
        self.update(|items| {
            items.retain(|item| !chosen(item));
            Ok(())
        })
    }
}
