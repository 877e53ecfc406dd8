//! The picture that an owner drives with. Each new one replaces the last, where the vendor can.

use super::{Outbox, QueuedMessage};
use crate::origin::{Address, Origin};
use tapline_base::Part;
use tapline_channels::Purpose;

/// What makes a message one of those pictures. It is not stored, since no session outlasts the process.
#[derive(Clone, Copy)]
pub(crate) struct PanelMark {
    pub picture: u32,
    pub in_place: bool,
    /// It says nothing that matters once there is a newer one.
    pub may_be_skipped: bool,
}

/// The last one that a chat was sent.
#[derive(Default)]
pub(super) struct SentPanel {
    picture: Option<u32>,
    /// The vendor's id, if it can be edited.
    vendor_id: Option<String>,
}

impl Outbox {
    /// As a question, for which a reply quota always keeps room.
    pub fn post_panel(&mut self, to: &Origin, parts: Vec<Part>, mark: PanelMark, silent: bool) {
        let address = &to.address;
        let is_needless = |message: &&QueuedMessage| {
            message.is_untried() && message.panel.is_some_and(|panel| panel.may_be_skipped)
        };
        // The oldest may be in its sender's hands already.
        let waiting = self.queue(address).messages.iter().skip(1);
        for id in waiting.filter(is_needless).map(|message| message.id).collect::<Vec<_>>() {
            self.remove(address, id);
        }
        if !self.owners.rejects(to) {
            let message = self.new_message(address, parts, Purpose::Question);
            self.push(QueuedMessage { panel: Some(mark), silent, ..message });
        }
    }

    /// The picture that typed words refer to.
    pub fn picture_shown(&self, address: &Address) -> Option<u32> {
        self.queues.get(address)?.panel.picture
    }

    /// It counts as shown from now, since an answer may come before the vendor's receipt. Returns
    /// the message to edit, if there is one.
    pub fn begin_panel(&mut self, address: &Address, mark: PanelMark) -> Option<String> {
        let panel = &mut self.queue(address).panel;
        panel.picture = Some(mark.picture);
        panel.vendor_id.clone().filter(|_| mark.in_place)
    }

    pub fn end_panel(&mut self, address: &Address, vendor_id: Option<String>) {
        self.queue(address).panel.vendor_id = vendor_id;
    }
}
