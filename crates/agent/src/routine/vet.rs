//! The signs that the same steps would not be the same job another time, whatever the model says.

use super::{
    Unfit, cues,
    prune::{Stride, only_moves},
    trail::Print,
    wording::{Phrase, Wording},
};
use crate::Task;
use tapline_base::text::{fold, is_han};
use tapline_screen::{Element, Node, Rect};

pub fn request(task: &Task, wording: &str) -> Result<(), Unfit> {
    let (words, plain) = (Phrase::new(wording), !task.text.contains(['{', '}']));
    let fits = Wording::read(wording)
        .ok()
        .zip(Phrase::of_request(&task.text))
        .and_then(|(w, request)| w.fit(&request));
    match () {
        () if cues::mentions(&words, cues::DATES) => Err(Unfit::Dated),
        () if cues::mentions(&words, cues::CHOICES) => Err(Unfit::Chooses),
        () if !task.context.is_empty() && cues::mentions(&words, cues::REFERENCES) => Err(Unfit::EarlierChat),
        () if !plain || fits.is_none() => Err(Unfit::Ambiguous),
        () => Ok(()),
    }
}

pub fn way(
    task: &Task,
    request: &Phrase,
    prints: &[Print],
    strides: &[Stride],
    then_read: bool,
) -> Result<(), Unfit> {
    let steps = || strides.iter().map(|stride| &stride.print);
    let earlier: Vec<_> =
        task.context.iter().flat_map(|e| [&e.asked, &e.answered]).map(|t| Phrase::new(t)).collect();
    let unasked_row = |print: &&Print| {
        let is_row = print.element.as_ref().is_some_and(|element| print.before.is_row(element));
        is_row && !print.opens_app() && !is_menu(print) && !request.has(print.label())
    };
    if steps().filter(unasked_row).any(|print| earlier.iter().any(|said| said.has(print.label()))) {
        return Err(Unfit::EarlierChat);
    }
    let nudges = strides.windows(2).any(|pair| {
        let [a, b] = [&pair[0].print, &pair[1].print];
        let in_place = a.before.headings() == b.before.headings() && !a.is_key("back");
        in_place
            && a.step.tool == b.step.tool
            && typed(a).is_none()
            && (a.step == b.step || !a.label().is_empty() && a.label() == b.label())
    });
    if nudges && !cues::mentions(request, "times twice 次 遍") {
        return Err(Unfit::Nudges);
    }
    if then_read {
        return Ok(());
    }
    // A job that was found done leaves only the way to it, which another day does not do it.
    let ends_on_the_way = steps().next_back().is_some_and(only_moves);
    let touched: Vec<_> = steps().map(|print| fold(print.label())).collect();
    let is_left_alone = |switch: &Element| {
        switch.checked.is_some()
            && stems(switch.label()).any(|stem| {
                stems(&request.folded).any(|asked| asked == stem)
                    && !touched.iter().any(|label| stems(label).any(|done| done == stem))
            })
    };
    if ends_on_the_way && !cues::opens_with(request, cues::OPENINGS)
        || prints.iter().flat_map(|print| print.after.elements()).any(is_left_alone)
    {
        return Err(Unfit::DoneAlready);
    }
    Ok(())
}

/// Words of three letters or more, and pairs of Chinese characters.
fn stems(text: &str) -> impl Iterator<Item = String> {
    let text = fold(text).replace('-', "");
    let words = text.split(|c: char| !c.is_alphanumeric() || is_han(c)).filter(|word| word.len() > 2);
    let letters: Vec<_> = text.chars().collect();
    let pairs = letters.windows(2).filter(|pair| pair.iter().all(|c| is_han(*c))).map(String::from_iter);
    let stems: Vec<_> = words.map(String::from).chain(pairs).collect();
    stems.into_iter().filter(|stem| {
        !["the", "and", "for", "off", "use", "set", "关闭", "开启", "打开", "设置"].contains(&&**stem)
    })
}

/// The system's settings are the one list that is known to be a fixed menu.
pub fn is_menu(print: &Print) -> bool {
    print.before.package().ends_with(".settings")
}

/// On a slider, a map or a page, where a tap falls is what it means.
pub fn point_matters(print: &Print) -> bool {
    print.element.as_ref().is_some_and(|element| {
        let is_large = element.bounds.area() > Rect::from(print.before.tree().size).area() / 5;
        print.before.nodes_of(element).any(Node::is_slider) || is_large && print.step.args.contains_key("x")
    })
}

pub fn typed(print: &Print) -> Option<String> {
    let name = match &*print.step.tool {
        "input_text" => "text",
        "search_app_in_store" => "name",
        _ => return None,
    };
    print.step.text(name)
}

/// The filters of a search start unset, so if the task made that search, their state is known.
pub fn narrows_own_search(print: &Print, earlier: &[Stride]) -> bool {
    let mut since_search =
        earlier.iter().map(|stride| &stride.print).skip_while(|print| typed(print).is_none());
    since_search.any(|opener| {
        cues::is_among(opener.label(), "filter filters 筛选")
            && print.before.headings().iter().any(|heading| heading.starts_with(opener.label()))
    })
}

/// The state that a tap left a switch in. `None` if it was no switch.
pub fn state_set_by(print: &Print) -> Result<Option<bool>, Unfit> {
    let Some(element) = print.element.as_ref().filter(|_| print.step.tool == "tap") else { return Ok(None) };
    let (before, after) = (&print.before, &print.after);
    let has_node = |kinds: &[&str]| {
        let is_one = |node: &Node| {
            let names = fold(&format!("{} {}", node.class, node.id.rsplit('/').next().unwrap_or_default()));
            kinds.iter().any(|kind| names.contains(kind)) && !names.contains("switcher")
        };
        before.nodes_of(element).any(is_one)
    };
    // Choosing twice is choosing once, and closes a dialog that a set state would leave open.
    if has_node(&["radiobutton", "checkedtextview"]) && before.headings() != after.headings() {
        return Ok(None);
    }
    if let Some(state) =
        print.step.args.get("state").and_then(|state| state.as_str()).filter(|s| !s.is_empty())
    {
        return Ok(Some(fold(state) == "on"));
    }
    let same_page = before.package() == after.package() && before.headings() == after.headings();
    let now = after.elements().iter().find(|now| {
        same_page && (now.label(), &now.id, &now.class) == (element.label(), &element.id, &element.class)
    });
    let is = now.and_then(|now| after.switch_of(now)?.checked);
    match (before.switch_of(element).and_then(|switch| switch.checked), is) {
        (Some(was), Some(is)) if was != is || has_node(&["radiobutton"]) => Ok(Some(is)),
        (Some(was), None) if element.checked.is_some() => Ok(Some(!was)),
        (Some(_), None) => Ok(None),
        (None, _)
            if !has_node(&["switch", "toggle", "checkbox"])
                && now.is_none_or(|now| now.texts == element.texts) =>
        {
            Ok(None)
        }
        _ => Err(Unfit::UnreadSwitch),
    }
}
