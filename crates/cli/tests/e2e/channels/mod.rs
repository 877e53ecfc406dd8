//! One conformance suite: every channel against its fake, through the real daemon.

mod cloud;
mod faults;
mod hands;
mod media;
mod outages;
mod people;
mod quiet;
mod replies;
mod shared;

use crate::harness::{Process, Tapline};
use tapline_testkit::{
    chat::{Cloud, Fake, Sent, Vendor},
    model::FakeModel,
};

const OWNER: i64 = 7;
const STRANGER: i64 = 666;

/// Makes a module of tests for a vendor out of the scenarios that apply to it.
macro_rules! conforms {
    ($module:ident, $vendor:ident $(, $file:ident::$scenario:ident)*) => {
        conforms!(@ $module, $vendor, $($file::$scenario,)*
            people::a_redelivered_order_runs_once_even_across_a_restart,
            people::an_approval_takes_a_button_or_its_code,
            people::a_question_takes_a_button_or_a_typed_answer,
            replies::a_long_reply_arrives_whole_and_in_order,
            replies::a_long_task_leaves_room_for_its_question_and_result,
            media::a_screenshot_and_a_file_arrive,
            faults::rubbish_is_named_and_outlasted,
            outages::an_http_proxy_carries_everything,
            outages::a_socks_proxy_carries_everything,
            outages::a_wrong_credential_stops_only_that_channel,
            outages::a_silent_link_comes_back_after_fifteen_refusals,
            outages::a_slow_model_causes_no_reconnect,
        );
    };
    (@ $module:ident, $vendor:ident, $($file:ident::$scenario:ident,)*) => {
        mod $module {
            $(#[tokio::test]
            async fn $scenario() {
                super::$file::$scenario::<tapline_testkit::chat::$vendor>().await;
            })*
        }
    };
}

/// The same for the vendors whose far end is a person.
macro_rules! chat_conforms {
    ($module:ident, $vendor:ident $(, $file:ident::$scenario:ident)*) => {
        conforms!($module, $vendor, $($file::$scenario,)*
            people::an_owner_pairs_and_a_stranger_or_an_old_order_does_nothing,
            hands::a_login_and_a_captcha_are_finished_from_the_chat,
            shared::a_quoted_photo_reaches_the_model,
            shared::a_split_paste_is_one_task,
            quiet::a_text_a_deletion_a_schedule_and_a_watch_sound_only_to_ask_and_answer,
            replies::quick_replies_keep_to_the_vendors_rate,
            replies::a_dead_token_and_a_rate_limit_lose_nothing,
            media::photos_reach_the_model_files_the_phone_and_voice_becomes_words
        );
    };
}

chat_conforms!(
    telegram,
    Telegram,
    shared::a_forward_goes_with_the_order_before_or_after_it,
    shared::a_location_or_contact_is_data_and_can_answer_a_question,
    shared::the_answer_goes_to_the_thread_of_its_order,
    hands::buttons_drive_and_the_picture_is_replaced_in_place,
    replies::typing_shows_while_a_task_works_and_not_while_it_asks,
    people::only_listed_groups_and_mentions_count,
    replies::progress_is_one_message
);
chat_conforms!(
    discord,
    Discord,
    shared::a_forward_goes_with_the_order_before_or_after_it,
    shared::the_answer_goes_to_the_thread_of_its_order,
    faults::broken_frames_cost_only_a_reconnect,
    hands::buttons_drive_and_the_picture_is_replaced_in_place,
    replies::typing_shows_while_a_task_works_and_not_while_it_asks,
    people::only_listed_groups_and_mentions_count,
    replies::progress_is_one_message
);
chat_conforms!(
    feishu,
    Feishu,
    shared::a_forward_goes_with_the_order_before_or_after_it,
    shared::a_location_or_contact_is_data_and_can_answer_a_question,
    shared::the_answer_goes_to_the_thread_of_its_order,
    hands::buttons_drive_and_the_picture_is_replaced_in_place,
    faults::broken_frames_cost_only_a_reconnect,
    people::only_listed_groups_and_mentions_count
);
chat_conforms!(
    dingtalk,
    DingTalk,
    shared::a_forward_goes_with_the_order_before_or_after_it,
    faults::broken_frames_cost_only_a_reconnect,
    people::only_listed_groups_and_mentions_count
);
chat_conforms!(
    qq,
    Qq,
    shared::a_forward_goes_with_the_order_before_or_after_it,
    shared::a_location_or_contact_is_data_and_can_answer_a_question,
    faults::broken_frames_cost_only_a_reconnect,
    people::only_listed_groups_and_mentions_count,
    replies::what_is_past_the_quota_waits_for_the_owner
);
chat_conforms!(
    wechat,
    WeChat,
    replies::typing_shows_while_a_task_works_and_not_while_it_asks,
    replies::what_is_past_the_quota_waits_for_the_owner
);
conforms!(cloud_tasks, Cloud, faults::broken_frames_cost_only_a_reconnect);

/// A config in which [`OWNER`] owns the channel. Its section comes last, so more keys may follow.
fn owned<V: Vendor>(fake: &Fake<V>, model: &FakeModel) -> String {
    let owner =
        if V::NAME == Cloud::NAME { "accept_tasks = true".to_owned() } else { format!("owners = [{OWNER}]") };
    format!("[gateway]\nlanguage = \"en\"\n{}{}{owner}\n", model.config(), fake.config())
}

/// Starts the daemon, and waits until it has reached the vendor.
async fn connect<V: Vendor>(tapline: &Tapline, fake: &Fake<V>) -> Process {
    let before = fake.links();
    let daemon = tapline.start().await;
    fake.wait_link(before).await;
    daemon
}

/// The owner says something; returns the first new message that holds `expected`.
async fn exchange<V: Vendor>(
    fake: &Fake<V>,
    said: impl Into<tapline_testkit::chat::UserMessage>,
    expected: &str,
) -> Sent {
    let last = fake.sent(OWNER).last().map_or(0, |sent| sent.id);
    fake.say(OWNER, said);
    fake.wait_text_after(OWNER, last, expected).await
}

/// Stops the daemon, and looks for credentials in all that it wrote.
async fn stop_without_leaks<V: Vendor>(daemon: Process, fake: &Fake<V>) {
    let everything = format!("{:?} {:?}", daemon.stop().await, fake.sent(OWNER));
    for secret in [V::SECRET, "access-token-", "p@ss", "p%40ss", "panicked"] {
        assert!(!everything.contains(secret), "{secret} in {everything}");
    }
}
