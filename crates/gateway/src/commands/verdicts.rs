//! `/verdicts`: the controls that go unasked on a second opinion or the owner's word.

use super::{CommandCall, Reply};
use crate::state::Shared;
use tapline_base::{Lang, Part, Words, text::fold, words};
use tapline_steps::{Opinion, StoredVerdict};

const MAX_LISTED: usize = 30;

pub(super) fn verdicts(shared: &Shared, call: &CommandCall) -> Result<Reply, Words> {
    let argument = fold(&call.text);
    match to_revoke(&argument) {
        Some(which) => revoke(shared, which),
        None => Ok(list(shared, &argument, call)),
    }
}

/// What a folded argument such as "revoke #3" names.
pub(super) fn to_revoke(argument: &str) -> Option<&str> {
    let which = ["revoke", "撤销"].iter().find_map(|verb| argument.strip_prefix(verb))?;
    Some(which.trim().trim_start_matches('#'))
}

fn is_of_app(verdict: &StoredVerdict, name: &str) -> bool {
    [&verdict.control.app, &verdict.control.package].iter().any(|own| fold(own) == name)
}

fn revoke(shared: &Shared, which: &str) -> Result<Reply, Words> {
    let number = which.parse().ok();
    let is_all = matches!(which, "all" | "全部" | "所有");
    let is_meant =
        |verdict: &StoredVerdict| is_all || Some(verdict.number) == number || is_of_app(verdict, which);
    match shared.executor.revoke_verdicts(is_meant)? {
        0 if !is_all => Err(words!(
            "No verdict fits that. Give a number from /verdicts, an app's name or all, as in: /verdicts revoke 3",
            "没有符合的结果。请给出 /verdicts 中的编号、应用名称或 all，例如：/verdicts revoke 3"
        )),
        count => Ok(Reply::Say(words!(
            "Verdicts revoked: {count}. Those controls will be judged again.",
            "已撤销 {count} 项，这些控件会重新判断。"
        ))),
    }
}

/// The owner's own first, then the newest.
fn list(shared: &Shared, app: &str, call: &CommandCall) -> Reply {
    let mut all = shared.executor.verdicts();
    all.retain(|verdict| verdict.opinion == Opinion::Harmless && (app.is_empty() || is_of_app(verdict, app)));
    all.sort_by_key(|verdict| !verdict.by_owner);
    if all.is_empty() {
        let none = words!("No such control is remembered as harmless.", "没有已记为无害的此类控件。");
        return Reply::Private(vec![call.part(&none)]);
    }
    let lines: Vec<_> = all.iter().take(MAX_LISTED).map(|verdict| line(verdict, call.lang)).collect();
    let mut how = words!(
        "/verdicts revoke takes a number, an app's name or all.",
        "发送 /verdicts revoke 加上编号、应用名称或 all 即可撤销。"
    );
    if let more @ 1.. = all.len() - lines.len() {
        let rest = words!(
            "And {more} more: /verdicts APP lists one app's, and the console all.",
            "另有 {more} 项：发送 /verdicts 应用名称 查看，或在控制台查看全部。"
        );
        how = rest.then(&how);
    }
    Reply::Private(vec![
        call.part(&words!("These controls are remembered as harmless:", "以下控件已记为无害：")),
        Part::Untrusted(lines.join("\n")),
        call.part(&how),
    ])
}

fn line(verdict: &StoredVerdict, lang: Lang) -> String {
    let StoredVerdict { number, control, by_owner, .. } = verdict;
    let by_whom = words!("by your word", "由你认定");
    let facts =
        [control.name.get(lang), &control.app, &control.page, if *by_owner { by_whom.get(lang) } else { "" }];
    format!("{number}. {}", facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · "))
}
