use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tapline_base::{Desktop, Host, Secret, Words};
use tapline_channels::ChannelSettings;
use tapline_config::{ChangeError, ChangeErrorKind, Draft, Source, masked, schema};
use tapline_model::ModelSettings;
use tapline_net::NetSettings;

const KEY: &str = "sk-0123456789abcdef";

#[derive(Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
struct Settings {
    model: ModelSettings,
    network: NetSettings,
    #[serde(flatten)]
    channels: ChannelSettings,
}

fn draft_on(
    host: &dyn Host,
    text: &str,
    environment: &[(&str, &str)],
    changes: Value,
) -> Result<Draft<Settings>, ChangeError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let environment = environment.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    Source::new(file.path().into(), environment).draft(&serde_json::from_value(changes).unwrap(), host)
}

fn saved(text: &str, changes: Value) -> String {
    draft_on(&Desktop, text, &[], changes).unwrap().text
}

fn refused(text: &str, changes: Value) -> (ChangeErrorKind, Vec<String>) {
    let objection = draft_on(&Desktop, text, &[], changes).err().unwrap();
    (objection.kind, objection.fields)
}

#[test]
fn comments_and_layout_stay() {
    let before =
        "# Mine\n[model]   # the brain\n# which one\nname   = 'a'   # cheap\nstream = false\n\n# The end\n";
    let after = "# Mine\n[model]   # the brain\n# which one\nname   = \"b\"   # cheap\nmax_tokens = 9\n\n# The end\n\n[telegram]\nowners = [\"7\"]\n";
    let changes =
        json!({"model": {"name": "b", "stream": null, "max_tokens": "9"}, "telegram": {"owners": ["7"]}});
    assert_eq!(saved(before, changes.clone()), after);
    assert_eq!(saved(&before.replace('\n', "\r\n"), changes), after.replace('\n', "\r\n"));
    assert_eq!(saved("model.name = 'a' # x\n", json!({"model": {"name": "b"}})), "model.name = \"b\" # x\n");
    assert_eq!(
        saved("model = { name = 'a' }\n", json!({"model": {"name": "b"}})),
        "model = { name = \"b\" }\n"
    );
}

#[test]
fn tables_are_replaced_whole_and_may_hold_null() {
    for body in [json!({"b": {"c": [1, 2.5]}}), json!({"b": null})] {
        let draft =
            draft_on(&Desktop, "[model.extra_body]\na = 1\n", &[], json!({"model": {"extra_body": body}}));
        assert_eq!(json!(draft.unwrap().settings.model.extra_body), body);
    }
}

struct Sealing;

impl Host for Sealing {
    fn seal(&self, secret: &Secret) -> Result<String, Words> {
        Ok("sealed:".chars().chain(secret.expose().chars().rev()).collect())
    }

    fn unseal(&self, stored: &str) -> Result<Secret, Words> {
        let unsealed = stored.strip_prefix("sealed:").map(|sealed| sealed.chars().rev().collect::<String>());
        Ok(unsealed.as_deref().unwrap_or(stored).into())
    }
}

#[test]
fn a_secret_is_sealed_and_its_mask_changes_nothing() {
    let first =
        draft_on(&Sealing, "", &[], json!({"model": {"api_key": KEY}, "discord": {"token": "short"}}))
            .unwrap();
    assert!(!first.text.contains(KEY) && first.settings.model.api_key.expose() == KEY);
    let shown = masked(&schema::<Settings>(), &json!(first.settings));
    assert_eq!([&shown["model"]["api_key"], &shown["discord"]["token"]], ["****cdef", "****"]);
    assert_eq!(draft_on(&Sealing, &first.text, &[], shown).unwrap().text, first.text);
}

/// Walks the schema, so a new section is covered by itself.
#[test]
fn no_stored_key_follows_any_changed_address_or_proxy() {
    let (schema, mut checked) = (schema::<Settings>(), 0);
    for (section, table) in schema["properties"].as_object().unwrap() {
        let keys = table["properties"].as_object().unwrap();
        for (secret, _) in keys
            .iter()
            .filter(|(key, shape)| shape["writeOnly"] == true && !key.ends_with("url") && *key != "proxy")
        {
            let text = format!("[{section}]\n{secret} = '{KEY}'\n");
            let needed = (ChangeErrorKind::NeedsKeys, vec![format!("{section}.{secret}")]);
            for address in keys.keys().filter(|key| key.ends_with("url") || *key == "proxy") {
                let elsewhere = "http://127.0.0.1:1";
                assert_eq!(refused(&text, json!({section: {address: elsewhere}})), needed);
                assert_eq!(
                    refused(&text, json!({section: {address: elsewhere, secret: "****cdef"}})),
                    needed
                );
                saved(&text, json!({section: {address: elsewhere, secret: KEY}}));
                saved(&text, json!({section: {address: elsewhere, secret: ""}}));
                checked += 1;
            }
            assert_eq!(refused(&text, json!({"network": {"proxy": "http://127.0.0.1:1"}})), needed);
            assert_eq!(refused(&text, json!({"network": {"ca_file": "other.pem"}})), needed);
        }
    }
    assert!(checked >= 18, "{checked}");
}

#[test]
fn a_key_is_asked_for_exactly_when_its_way_changes() {
    let text = format!(
        "[model]\napi_key = '{KEY}'\nbase_url = 'http://127.0.0.1:1/v1'\nproxy = 'none'\n[network]\nproxy = 'http://127.0.0.1:2'\n"
    );
    for change in [json!({"base_url": null}), json!({"provider": "gemini"}), json!({"proxy": ""})] {
        assert_eq!(refused(&text, json!({"model": change})).0, ChangeErrorKind::NeedsKeys);
    }
    saved(
        &text,
        json!({"model": {"base_url": " http://127.0.0.1:1/v1/"}, "network": {"proxy": "http://127.0.0.1:3"}}),
    );
}

#[test]
fn the_environment_cannot_be_overruled_or_led_elsewhere() {
    let draft =
        |changes| draft_on(&Desktop, "", &[("TAPLINE_MODEL__API_KEY", KEY)], json!({"model": changes}));
    for changes in [json!({"api_key": "other"}), json!({"base_url": "http://127.0.0.1:1"})] {
        let objection = draft(changes).err().unwrap();
        assert!(
            objection.kind == ChangeErrorKind::Blocked && objection.why.en.contains("TAPLINE_MODEL__API_KEY")
        );
    }
    assert_eq!(draft(json!({"api_key": "****cdef", "name": "a"})).unwrap().text, "[model]\nname = \"a\"\n");
}

#[test]
fn a_wrong_value_names_its_field() {
    for (key, value) in [
        ("nmae", json!("a")),
        ("name", json!(["a"])),
        ("name", json!("a".repeat(20_000))),
        ("temperature", json!(3)),
        ("base_url", json!("ftp://x")),
        ("api_key", json!("a\nb")),
        ("api_key", json!("****cdefg")),
    ] {
        assert_eq!(
            refused("", json!({"model": {key: value}})),
            (ChangeErrorKind::Wrong, vec![format!("model.{key}")])
        );
    }
    assert_eq!(refused("[model\n", json!({"model": {"name": "a"}})).0, ChangeErrorKind::Blocked);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_is_read_back_as_it_was_given(middle in "[\"'\\\\\r\n#=\\[\\] a的\u{0}]{0,12}", ending in "\r?\n") {
        let name = format!("<{middle}>");
        let draft = draft_on(&Desktop, &format!("[model]{ending}"), &[], json!({"model": {"name": name}}));
        prop_assert_eq!(draft.unwrap().settings.model.name, name);
    }
}

#[test]
fn a_password_or_key_inside_an_address_is_masked_and_sealed() {
    let address = "https://ann:hunter2@llm.example/v1?key=abc123";
    let draft = draft_on(&Sealing, "", &[], json!({"model": {"base_url": address}})).unwrap();
    assert!(!draft.text.contains("hunter2"), "{}", draft.text);
    assert_eq!(draft.settings.model.base_url, address);

    let shown = masked(&schema::<Settings>(), &json!(draft.settings))["model"]["base_url"].clone();
    assert_eq!(shown, "https://•••@llm.example/v1?key=•••");
    let unchanged = draft_on(&Sealing, &draft.text, &[], json!({"model": {"base_url": shown}})).unwrap();
    assert_eq!(unchanged.text, draft.text);
    let edited = json!({"model": {"base_url": "https://•••@other.example/v1"}});
    assert!(draft_on(&Sealing, &draft.text, &[], edited).err().unwrap().why.en.contains("anew"));
}

#[test]
fn a_copy_that_a_kill_left_beside_the_file_is_removed() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join(format!("{}x", tapline_base::files::UNFINISHED));
    std::fs::write(&copy, KEY).unwrap();
    Source::new(folder.path().join("channels.toml"), []).remove_unfinished_copies();
    assert!(!copy.exists());
}
