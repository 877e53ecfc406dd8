//! The second opinion, which settles what the rules are unsure of. It is asked about a screen's
//! controls together, if possible while the acting model thinks, and its verdicts are remembered.

mod consult;
mod control;
mod request;
mod verdicts;

pub use control::{Control, Gesture};
pub use request::{Opinion, OpinionRequest};
pub use verdicts::{JudgedControl, StoredVerdict, Verdicts};

use super::{Risk, Ruling, hide::is_hidden_note, scene::Scene};
use crate::{
    Lease, Tokens, View,
    target::{describe_control, touch_area},
};
use async_trait::async_trait;
use consult::{Cost, consult};
use control::ControlKey;
use std::{collections::HashMap, sync::Arc};
use tapline_base::{Image, Words, redact, text::cut};
use tapline_phone::Ability;
use tapline_screen::{Marks, Screen};
use tokio::task::JoinHandle;

/// In one request. Any others are asked about when a step needs one of them.
const MAX_CONTROLS: usize = 40;
/// Of one screen, so many controls are looked at ahead of a step.
const MAX_LOOKED_AT: usize = 150;
const TITLE_CHARS: usize = 40;

/// Whoever gives second opinions: a model, asked with [`OpinionRequest::INSTRUCTIONS`] and no tools.
#[async_trait]
pub trait Adviser: Send + Sync {
    fn takes_images(&self) -> bool;

    /// False for a stand-in, whose verdicts must not outlast its task.
    fn is_remembered(&self) -> bool {
        true
    }

    /// The reply's text and what it cost, or why there is none.
    async fn advise(&self, request: &OpinionRequest) -> Result<(String, Tokens), Words>;
}

/// What one lease knows of second opinions.
#[derive(Default)]
pub struct Opinions {
    adviser: Option<Arc<dyn Adviser>>,
    /// Those that are not on disk: of web pages and private apps, and where the model was unsure.
    for_this_task: HashMap<ControlKey, Opinion>,
    pending: Vec<Pending>,
    versions: HashMap<String, Option<String>>,
}

/// A request that is under way. It ends with its lease.
struct Pending {
    keys: Vec<ControlKey>,
    answer: JoinHandle<Vec<(ControlKey, Opinion)>>,
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.answer.abort();
    }
}

/// What came of asking about one control.
pub struct Advice {
    /// `None` if no model is set.
    pub opinion: Option<Opinion>,
    /// The control, if a verdict on it can be kept.
    pub lasting: Option<JudgedControl>,
    /// Time has passed, so the screen may have changed.
    pub waited: bool,
}

impl Advice {
    pub fn risk(&self) -> Option<Risk> {
        match self.opinion {
            Some(Opinion::Harmless) => None,
            Some(Opinion::Risky(risk)) => Some(risk),
            None => Some(Risk::Unsure),
        }
    }
}

/// A control, with what its verdict is kept under.
struct KeyedControl<'a> {
    control: Control<'a>,
    judged: JudgedControl,
    lasts: bool,
}

impl Lease {
    /// Without one, the owner is asked about whatever the rules are unsure of.
    pub fn set_adviser(&mut self, adviser: Option<Arc<dyn Adviser>>) {
        self.opinions.adviser = adviser;
    }

    /// Starts to ask about the unsure controls of a screen that a model is about to think over.
    /// Icons that need a picture of their own wait until a step aims at one.
    pub async fn ask_opinions_ahead(&mut self, view: &View) {
        let Some(scene) = self.scene(&view.screen, None).filter(|_| self.opinions.adviser.is_some()) else {
            return;
        };
        self.collect_finished().await;
        let can_see = self.adviser_can_see().await;
        let picture = view.picture.clone().and_then(Result::ok).filter(|_| can_see);
        let with_icons = picture.is_some() || !can_see;
        let mut controls = self.unjudged_controls(&scene).await;
        controls.retain(|keyed| with_icons || !keyed.control.needs_picture(&scene));
        let picture = picture.filter(|_| controls.iter().any(|keyed| keyed.control.needs_picture(&scene)));
        self.start_request(&scene, controls, picture);
    }

    pub(super) async fn second_opinion(&mut self, scene: &Scene<'_>, control: Control<'_>) -> Advice {
        let can_see = self.adviser_can_see().await;
        let is_bare = control.is_bare_point(scene);
        let mut picture = None;
        if is_bare && can_see {
            picture = self.marked_picture(scene.screen, Marks::Target(touch_area(control.at))).await;
        }
        let mut keyed = self.keyed(scene, control, picture.as_ref()).await;
        // Without a picture, nothing tells whether a canvas is still the one that was judged.
        keyed.lasts &= !is_bare || picture.is_some();
        let lasting = (keyed.lasts && !is_bare).then(|| keyed.judged.clone());
        let judged = keyed.judged.clone();
        self.collect_finished().await;
        let known = self.known_opinion(&judged);
        if known.is_some() || self.opinions.adviser.is_none() {
            return Advice { opinion: known, lasting, waited: false };
        }
        if is_bare && picture.is_none() && control.surroundings(scene).is_empty() {
            return Advice { opinion: Some(Opinion::UNSURE), lasting, waited: false };
        }
        let forget_afterwards = is_bare && picture.is_none();
        if !self.is_pending(&judged.key) {
            self.ask_now(scene, keyed, picture, can_see).await;
        }
        if let Some(at) = self.opinions.pending.iter().position(|pending| pending.keys.contains(&judged.key))
        {
            self.collect(at).await;
        }
        let opinion = self.known_opinion(&judged).unwrap_or(Opinion::UNSURE);
        if forget_afterwards {
            self.opinions.for_this_task.remove(&judged.key);
        }
        Advice { opinion: Some(opinion), lasting, waited: true }
    }

    /// Asks about a control, and about the screen's others that can go into the same request.
    async fn ask_now(
        &mut self,
        scene: &Scene<'_>,
        wanted: KeyedControl<'_>,
        mut picture: Option<Image>,
        can_see: bool,
    ) {
        let control = wanted.control;
        let mut controls = Vec::new();
        if !control.is_bare_point(scene) {
            if can_see && control.needs_picture(scene) {
                picture = self.marked_picture(scene.screen, Marks::Numbers).await;
            }
            let with_icons = picture.is_some() || !can_see;
            controls = self.unjudged_controls(scene).await;
            controls.retain(|other| {
                let is_wanted = other.control.element.map(|e| e.n) == control.element.map(|e| e.n);
                !is_wanted && (with_icons || !other.control.needs_picture(scene))
            });
        }
        controls.insert(0, wanted);
        self.start_request(scene, controls, picture);
    }

    /// The controls of a window that the rules are unsure of, and that nobody has been asked about.
    async fn unjudged_controls<'a>(&mut self, scene: &Scene<'a>) -> Vec<KeyedControl<'a>> {
        let takes_taps = scene.elements.iter().filter(|element| {
            let is_control = element.clickable || element.checked.is_some() || scene.is_list_row(element);
            is_control && !element.disabled && !element.scrollable && !element.covered
        });
        let mut unjudged: Vec<KeyedControl> = Vec::new();
        for element in takes_taps.take(MAX_LOOKED_AT) {
            let control = Control::tap_on(element);
            if is_hidden_note(element)
                || control.is_bare_point(scene)
                || scene.rule_on_touch(Some(element)) != Ruling::Unsure
            {
                continue;
            }
            let keyed = self.keyed(scene, control, None).await;
            let is_twin = unjudged.iter().any(|other| other.judged.key == keyed.judged.key);
            if !is_twin && !self.is_pending(&keyed.judged.key) && self.known_opinion(&keyed.judged).is_none()
            {
                unjudged.push(keyed);
            }
        }
        unjudged
    }

    async fn keyed<'a>(
        &mut self,
        scene: &Scene<'_>,
        control: Control<'a>,
        picture: Option<&Image>,
    ) -> KeyedControl<'a> {
        let package = scene.window.package.clone();
        if !self.opinions.versions.contains_key(&package) {
            let version = self.executor.phone.app_version(&package).await;
            self.opinions.versions.insert(package.clone(), version);
        }
        let (app, is_private) = {
            let policy = self.executor.policy.lock();
            (policy.app(&package).label, policy.allowed_private_apps.contains(&package))
        };
        let name = describe_control(control.element, control.at, scene.screen.tree().size);
        let title = control.surroundings(scene).first().map_or("", |title| title.label());
        let judged = JudgedControl {
            key: control.key(scene, picture.map_or(&[], |picture| &picture.jpeg)),
            version: self.opinions.versions[&package].clone(),
            package,
            app,
            name: Words { en: redact(&name.en), zh: redact(&name.zh) },
            page: cut(&redact(title), TITLE_CHARS).replace(char::is_control, " "),
        };
        KeyedControl { control, judged, lasts: !is_private && !scene.is_web_page(control.element) }
    }

    fn known_opinion(&self, control: &JudgedControl) -> Option<Opinion> {
        let stored = self.executor.verdicts.lock().get(&control.key, control.version.as_deref());
        stored.or_else(|| self.opinions.for_this_task.get(&control.key).copied())
    }

    fn is_pending(&self, key: &ControlKey) -> bool {
        self.opinions.pending.iter().any(|pending| pending.keys.contains(key))
    }

    async fn adviser_can_see(&mut self) -> bool {
        self.opinions.adviser.as_ref().is_some_and(|adviser| adviser.takes_images())
            && self.device().await.is_ok_and(|device| device.can(Ability::Screenshot))
    }

    async fn marked_picture(&self, screen: &Screen, marks: Marks) -> Option<Image> {
        self.executor.masked_screenshot(screen, marks).await.ok()
    }

    fn start_request(&mut self, scene: &Scene, mut controls: Vec<KeyedControl>, picture: Option<Image>) {
        let Some(adviser) = self.opinions.adviser.clone().filter(|_| !controls.is_empty()) else { return };
        controls.truncate(MAX_CONTROLS);
        let app = self.executor.policy.lock().app(&scene.window.package);
        let asked: Vec<_> = controls.iter().map(|keyed| keyed.control).collect();
        let request = OpinionRequest::new(&app, scene, &asked, picture);
        let keys = controls.iter().map(|keyed| keyed.judged.key.clone()).collect();
        let controls = controls.into_iter().map(|keyed| (keyed.judged, keyed.lasts)).collect();
        let cost = Cost::estimated(&request, self.events.clone(), self.clock().clone());
        let answer = tokio::spawn(consult(self.executor.clone(), adviser, request, controls, cost));
        self.opinions.pending.push(Pending { keys, answer });
    }

    async fn collect_finished(&mut self) {
        while let Some(at) = self.opinions.pending.iter().position(|pending| pending.answer.is_finished()) {
            self.collect(at).await;
        }
    }

    async fn collect(&mut self, at: usize) {
        let mut pending = self.opinions.pending.swap_remove(at);
        self.opinions.for_this_task.extend((&mut pending.answer).await.unwrap_or_default());
    }
}
