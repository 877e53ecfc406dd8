//! Rows, tabs and icons that only lead somewhere, told by how the screen is built.

use super::{
    language,
    lexicon::consequence,
    scene::{Scene, id_words},
};
use tapline_base::{Pattern, text::fold};
use tapline_screen::Element;

/// In the id of a row that does something, or whose list holds a different function in each row.
static COMMAND_ID: Pattern =
    Pattern::new(r"menu|action|option|setting|pref|btn|button|sheet|dialog|select|choice|pay|plan|sku|offer");
static TAB: Pattern = Pattern::new(r"\btabs?\b|\bnav(?:igation)?\b");
/// A title with such a word may name a deed, or something that is bought with one tap.
static HINTS_AT_DEED: Pattern = Pattern::new(
    r"\b(?:all|now|my|this|everything|account|trash|bin|reset|clear|empty|end|stop|leave|cancel|close|terminate|disconnect|unlink|forget|destroy|purge|share|invite|report
      |submit|confirm|accept|approve|join|get|add|use|upgrade|(?:un)?subscribe|renew|unlock|redeem|tip|gift|plan|premium|pro|pass|pack|coins|gems|credits|month(?:ly|s)?|year(?:ly|s)?)\b
      |[除删清退销付购买订充送发转捐赏兑币]|立即|一键|确认|会员|套餐|包[月年]|解[绑锁散]|关闭|重置|分享|举报",
);

impl Scene<'_> {
    pub fn only_navigates(&self, element: &Element) -> bool {
        let title = element.label();
        (self.is_content_row(element) || self.is_tab(element))
            && !HINTS_AT_DEED.is_match(&fold(title))
            && consequence(title).is_none()
            && !self.is_foreign_locale
            && language::is_read(title, self.texts())
    }

    /// Whether it spans a list.
    pub fn is_list_row(&self, element: &Element) -> bool {
        self.screen.list_around(element).is_some_and(|list| element.bounds.width() > list.width() / 4 * 3)
            && !element.class.ends_with("Button")
    }

    /// A chat, mail, product or note in the list of a page: a title with more about it. A row of
    /// one text, or one in a menu or sheet, is as likely a command.
    fn is_content_row(&self, element: &Element) -> bool {
        let display = self.screen.tree().size;
        let fills_page = self.screen.list_around(element).is_some_and(|list| {
            list.height() > display.height as i32 / 3 && list.top < display.height as i32 / 3
        });
        let id = id_words(element);
        fills_page
            && self.is_list_row(element)
            && element.texts.len() > 1
            && !id.is_empty()
            && !COMMAND_ID.is_match(&id)
            && !self.is_web_page(Some(element))
    }

    /// One of a strip in which another is selected. A bar of actions has none that is.
    fn is_tab(&self, element: &Element) -> bool {
        let is_named_so = |one: &Element| one.class.contains("Tab") || TAB.is_match(&id_words(one));
        let is_selected_twin = |other: &&Element| {
            other.selected && other.class == element.class && other.bounds.top == element.bounds.top
        };
        is_named_so(element) && self.elements.iter().any(is_selected_twin)
    }

    /// On the home screen, an icon that bears the name of an installed app opens that app.
    pub fn is_app_icon(&self, element: &Element) -> bool {
        self.app_labels.iter().any(|label| label == element.label())
    }
}
