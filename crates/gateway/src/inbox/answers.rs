//! Words that are no command, as the answer to an open question.

use crate::{
    approvals::{AnswerError, AskedBack},
    command_syntax::PlainRequest,
    commands::CommandCall,
    state::State,
};
use std::sync::Weak;
use tapline_agent::{asks_back, means_give_up, means_go_on};
use tapline_base::words;
use tapline_steps::Consent;

/// False if the words are still to be queued.
pub(super) fn answer_open_question(state: &mut State, call: &CommandCall) -> bool {
    if state.approvals.is_asking(&call.origin) {
        return answer_yes_or_no(state, call) || ask_back_or_correct(state, call);
    }
    if let Some(task) = state.queue.task_asking(&call.origin, &state.outbox) {
        return state.queue.close_question(task, Some(&call.text));
    }
    // Every owner is asked about a program's step. Their other words are still orders of their own.
    if state.approvals.is_asking_everyone() {
        return answer_yes_or_no(state, call);
    }
    explain_program_question(state, call)
}

/// Only the code can say yes to an approval.
fn answer_yes_or_no(state: &mut State, call: &CommandCall) -> bool {
    let request = PlainRequest::parse(&call.text);
    if means_go_on(&call.text) || matches!(request, Some(PlainRequest::Resume | PlainRequest::Wait)) {
        state.outbox.say(&call.origin, call.lang, &AnswerError::WrongCode.into());
        return true;
    }
    let is_no = means_give_up(&call.text) || request == Some(PlainRequest::Cancel);
    is_no && state.approvals.decide(Consent::Denied, Some(&call.origin))
}

fn ask_back_or_correct(state: &mut State, call: &CommandCall) -> bool {
    if !asks_back(&call.text) {
        // The step is off, and the words go on to the task as a correction.
        state.approvals.decide(Consent::Corrected, Some(&call.origin));
        return false;
    }
    let question = AskedBack { by: call.origin.clone(), lang: call.lang, text: call.text.clone() };
    if !state.approvals.ask_back(question) {
        let busy = words!("I am still answering your earlier questions.", "我还在回答你之前的问题。");
        state.outbox.say(&call.origin, call.lang, &busy);
    }
    true
}

/// As an order, a bare "yes" would seem to the model to follow on from the sender's last task.
fn explain_program_question(state: &mut State, call: &CommandCall) -> bool {
    let is_yes_or_no = means_go_on(&call.text) || means_give_up(&call.text);
    let may_correct = state.queue.running_for(&call.origin).is_some();
    let newest = state.program_questions.iter().rev().find_map(Weak::upgrade);
    let Some(how_to_answer) = newest.filter(|_| is_yes_or_no && !may_correct) else { return false };
    state.outbox.say(&call.origin, call.lang, &how_to_answer);
    true
}
