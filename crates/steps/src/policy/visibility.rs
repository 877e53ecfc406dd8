//! What may be seen of the phone.

use super::{
    PolicySettings, apps, card_numbers,
    hide::{Hidden, OWN_PACKAGE, hide},
    previews::{self, AppSign},
    settings::covers,
};
use crate::{Executor, hand};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};
use tapline_base::{Image, Words, text::fold};
use tapline_phone::{App, PhoneError, PixelWatch};
use tapline_screen::{Marks, Node, Picture, Rect, Screen, Tree, render_screenshot};

#[derive(Default)]
pub struct PolicyState {
    pub settings: PolicySettings,
    /// Folded.
    pub(super) bot_names: Vec<String>,
    /// By package; empty for one that has no launcher icon.
    labels: BTreeMap<String, String>,
    /// Made from `labels`, by package.
    label_signs: BTreeMap<String, AppSign>,
    /// The private apps that the owner has allowed for as long as this lease lasts.
    pub allowed_private_apps: BTreeSet<String>,
}

impl PolicyState {
    pub fn app(&self, package: &str) -> App {
        let label = self.labels.get(package).filter(|label| !label.is_empty());
        App { label: label.map_or(package, String::as_str).to_owned(), package: package.to_owned() }
    }

    fn note_label(&mut self, package: String, label: String) {
        match AppSign::new(&label, &package) {
            Some(sign) => self.label_signs.insert(package.clone(), sign),
            None => self.label_signs.remove(&package),
        };
        self.labels.insert(package, label);
    }

    /// Whether nothing may open this app, even with approval.
    pub fn is_off_limits(&self, package: &str) -> bool {
        package == OWN_PACKAGE || self.hides(package) == Some(Hidden::Denied)
    }

    pub(super) fn app_labels(&self) -> Vec<String> {
        self.labels.values().filter(|label| !label.is_empty()).cloned().collect()
    }

    /// Whether the owner's settings want a question, however harmless the step.
    pub(super) fn asks(&self, app: &App, tool: &str) -> bool {
        let ruled = |rules: &[String]| covers(rules, app, Some(tool));
        ruled(&self.settings.ask) || self.settings.strict && !ruled(&self.settings.allow)
    }

    pub fn hides_app(&self, package: &str) -> bool {
        package == OWN_PACKAGE || self.hides(package).is_some()
    }

    /// Also while the owner has allowed it.
    pub(super) fn is_private_or_off_limits(&self, package: &str) -> bool {
        self.hides_app(package) || self.allowed_private_apps.contains(package)
    }

    pub(super) fn hides(&self, package: &str) -> Option<Hidden> {
        let (app, settings) = (self.app(package), &self.settings);
        let private = covers(&settings.private_apps, &app, None)
            || apps::is_private(&app) && !covers(&settings.allow, &app, None);
        if covers(&settings.deny, &app, None) {
            Some(Hidden::Denied)
        } else {
            (private && !self.allowed_private_apps.contains(package)).then_some(Hidden::Private)
        }
    }
}

impl Executor {
    pub fn set_policy(&self, settings: PolicySettings) {
        self.policy.lock().settings = settings;
    }

    /// A warning, if one of the owner's rules names an app that the phone does not have.
    pub async fn rules_without_app(&self) -> Option<Words> {
        let settings = self.policy.lock().settings.clone();
        // Listing the apps takes a phone some time, which is wasted if no rule names one.
        settings.unknown_apps(&[])?;
        settings.unknown_apps(&self.apps().await.ok()?)
    }

    /// Whether an app is neither private nor off limits, and no rule holds up its opening.
    pub fn is_open_to_all(&self, app: &App) -> bool {
        let policy = &mut *self.policy.lock();
        policy.note_label(app.package.clone(), app.label.clone());
        !policy.is_private_or_off_limits(&app.package)
            && !policy.asks(app, "open_app")
            && !covers(&policy.settings.deny, app, Some("open_app"))
    }

    /// The names under which the bots appear in their owners' chat apps.
    pub fn set_bot_names(&self, names: &[String]) {
        let names = names
            .iter()
            .map(|name| fold(name).trim_start_matches('@').to_owned())
            .filter(|name| !name.is_empty());
        self.policy.lock().bot_names = names.collect();
    }

    /// Every tree passes here on its way to anyone.
    pub(crate) async fn filter_tree(&self, mut tree: Tree) -> Result<Arc<Screen>, PhoneError> {
        self.lock_state.refuse_looks_while_entering()?;
        self.learn_labels(tree.windows.iter().map(|window| window.package.clone()).collect()).await?;
        self.read_pixels(&mut tree).await?;
        self.secrets.mask_tree(&mut tree);
        card_numbers::mask(&mut tree);
        let posted = self.notification_signs(&tree).await;
        {
            let policy = self.policy.lock();
            let signs: Vec<_> = policy.label_signs.values().chain(&posted).collect();
            previews::hide(&mut tree, &signs, |package| policy.hides(package));
            hide(&mut tree, &policy.bot_names, |package| policy.hides(package));
        }
        Ok(Arc::new(Screen::new(tree)))
    }

    /// Since Android 12, a collapsed notification does not name its app.
    async fn notification_signs(&self, tree: &Tree) -> Vec<AppSign> {
        let mut signs = Vec::new();
        if tree.windows.iter().any(previews::shows_notifications) {
            for posted in self.phone.notifications().await.unwrap_or_default() {
                signs.extend(AppSign::new(&posted.title, &posted.package));
                signs.extend(AppSign::new(&posted.text, &posted.package));
            }
        }
        signs
    }

    /// Listing apps is slow on a phone, so it is done only when a new package turns up.
    pub(crate) async fn learn_labels(&self, packages: Vec<String>) -> Result<(), PhoneError> {
        if packages.iter().any(|package| !self.policy.lock().labels.contains_key(package)) {
            let apps = self.phone.apps().await?;
            let policy = &mut *self.policy.lock();
            packages.into_iter().for_each(|package| policy.note_label(package, String::new()));
            apps.into_iter().for_each(|app| policy.note_label(app.package, app.label));
        }
        Ok(())
    }

    pub(crate) async fn masked_screenshot(&self, screen: &Screen, marks: Marks) -> Result<Image, PhoneError> {
        let shot = self.find_black_areas(self.phone.screenshot().await?, screen, &self.pixels).await?;
        render_screenshot(&shot.picture, screen, marks, &shot.black).map_err(PhoneError::Failed)
    }

    /// What is hidden just before or just after the picture was taken must be black in it.
    pub(crate) async fn find_black_areas(
        &self,
        picture: Picture,
        before: &Screen,
        pixels: &PixelWatch,
    ) -> Result<Screenshot, PhoneError> {
        let after = pixels.with_picture(self.phone.tree().await?, picture.clone());
        let after = self.filter_tree(after).await?;
        let is_secret = |node: &&Node| {
            node.password
                || Hidden::of(node).is_some()
                || card_numbers::is_masked(node)
                || hand::is_masked(node)
        };
        let nodes = before.tree().nodes().chain(after.tree().nodes());
        let black = nodes.filter(is_secret).map(|node| node.bounds).collect();
        Ok(Screenshot { picture, after, black })
    }
}

/// A picture as the phone gave it, which nobody may be shown.
pub(crate) struct Screenshot {
    pub picture: Picture,
    pub after: Arc<Screen>,
    pub black: Vec<Rect>,
}
