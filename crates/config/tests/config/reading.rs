use serde::Deserialize;
use tapline_base::{Desktop, Host, Secret, Words};
use tapline_channels::ChannelSettings;
use tapline_config::Source;
use tapline_model::{ModelSettings, Provider};

#[derive(Debug, Default, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(default)]
struct Settings {
    model: ModelSettings,
    gateway: Limits,
    #[serde(flatten)]
    channels: ChannelSettings,
}

#[derive(Debug, Default, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(default)]
struct Limits {
    daily_tokens: u64,
    #[schemars(range(min = 1, max = 1440))]
    answer_minutes: u64,
}

fn parse(text: &str, environment: &[(&str, &str)]) -> Result<Settings, Words> {
    let environment = environment.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    Source::new("my.toml".into(), environment).parse(text, &Desktop)
}

#[test]
fn the_environment_wins_and_is_typed_by_the_schema() {
    let environment = [
        ("TAPLINE_MODEL__API_KEY", "00123"),
        ("TAPLINE_MODEL__NAME", "true"),
        ("TAPLINE_MODEL__STREAM", "False"),
        ("TAPLINE_MODEL__TEMPERATURE", "0.5"),
        ("TAPLINE_MODEL__EXTRA_BODY", "{\"topK\": 1}"),
        ("TAPLINE_MODEL__PROVIDER", ""),
        ("TAPLINE_GATEWAY__DAILY_TOKENS", "1_000"),
        ("TAPLINE_TELEGRAM__OWNERS", "007, 8"),
        ("TAPLINE_TELEGRAM__GROUPS", "[-1, \"-2\"]"),
        ("TAPLINE_LOG", "debug"),
    ];
    let file = "[model]\nname = 'x'\nprovider = 'Gemini'\n[telegram]\ntoken = '1:a'\nowners = [1]";
    let Settings { model, gateway, channels } = parse(file, &environment).unwrap();
    assert_eq!((model.api_key.expose(), &*model.name, model.stream), ("00123", "true", false));
    assert_eq!(
        (model.temperature, model.provider, gateway.daily_tokens),
        (Some(0.5), Provider::Gemini, 1000)
    );
    assert_eq!(model.extra_body["topK"], 1);
    let plan = &channels.enabled(&Default::default())[0];
    assert_eq!((plan.owners.join(" "), plan.groups.join(" ")), ("007 8".into(), "-1 -2".into()));
}

#[test]
fn extra_fields_keep_their_case_and_depth() {
    let model = parse("[model.extra_body]\ngenerationConfig = { topK = [1, 'a'] }", &[]).unwrap().model;
    assert_eq!(model.extra_body["generationConfig"], serde_json::json!({"topK": [1, "a"]}));
}

#[test]
fn a_fault_names_its_place_and_its_mend_and_no_secret() {
    const KEY: &str = "sk-0123456789abcdefSECRET";
    for (text, line, mend) in [
        ("[model]\n\napi_kye = 'KEY'", 3, "`api_key`"),
        ("[model]\nkey = 'KEY'", 2, "`api_key`"),
        ("[model]\nmodel = 'KEY'", 2, "`name`"),
        ("[model]\nurl = 'KEY'", 2, "`base_url`"),
        ("[telegram]\nbot_token = 'KEY'", 2, "`token`"),
        ("# mine\n[Telegram]\ntoken = 'KEY'", 2, "`telegram`"),
        ("[modle.extra_body]\na = 1", 1, "`model`"),
        ("token = 'KEY'", 1, "under [telegram]"),
        ("[model]\nKEY = ''", 2, "unknown"),
        ("[model]\napi_key = KEY", 2, "in quotes"),
        ("[model]\napi_key = \"KEY\nname = 'a'", 2, "in quotes"),
        ("[model]\napi_key = “KEY”", 2, "curly quotes"),
        ("[model]\napi_key = 'KEY'\napi_key = 'KEY'", 3, "twice"),
        ("[model]\napi_key = ['KEY']", 2, "text in quotes"),
        ("[model]\nstream = 'KEY'", 2, "true or false"),
        ("[model]\nprovider = 'KEY'", 2, "\"anthropic\""),
        ("[model]\nmax_tokens = 99999999999", 2, "max_tokens"),
        ("model = 'KEY'", 1, "[section]"),
        ("[gateway]\nanswer_minutes = 0", 2, "from 1 to 1440"),
        ("[telegram]\nowners = [1.5]", 2, "a list"),
    ] {
        let Words { en, zh } = parse(&text.replace("KEY", KEY), &[]).unwrap_err();
        assert!(en.starts_with(&format!("my.toml, line {line}: ")) && en.contains(mend), "{text}: {en}");
        assert!(!en.contains("SECRET") && !zh.contains("SECRET"), "{en}");
    }
    for name in ["TAPLINE_MODEL__STREAM", "TAPLINE_MODEL__APIKEY", "TAPLINE_MODLE__NAME"] {
        let why = parse("", &[(name, KEY)]).unwrap_err().en;
        assert!(
            why.starts_with(&format!("Environment variable {name}: ")) && !why.contains("SECRET"),
            "{why}"
        );
    }
}

#[test]
fn a_file_as_other_systems_save_it_reads_the_same() {
    let clean = "[model]\nname = \"通义\"\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', " \r\n"));
    let file = tempfile::NamedTempFile::new().unwrap();
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.into_bytes(), utf16, clean.replace('\n', "\r").into_bytes()] {
        std::fs::write(&file, bytes).unwrap();
        assert_eq!(Source::new(file.path().into(), []).load(&Desktop), parse(clean, &[]));
    }
    std::fs::write(&file, encoding_rs::GBK.encode(clean).0).unwrap();
    let why = Source::new(file.path().into(), []).load::<Settings>(&Desktop).unwrap_err().en;
    assert!(why.contains("line 2") && why.contains("UTF-8"), "{why}");
}

#[test]
fn secrets_and_only_secrets_are_unsealed() {
    struct Reversing;
    impl Host for Reversing {
        fn unseal(&self, stored: &str) -> Result<Secret, Words> {
            Ok(stored.chars().rev().collect::<String>().into())
        }
    }
    let settings: Settings =
        Source::default().parse("[model]\napi_key = 'cba'\nname = 'cba'", &Reversing).unwrap();
    assert_eq!((settings.model.api_key.expose(), &*settings.model.name), ("abc", "cba"));
}

#[test]
fn a_variable_with_one_underscore_is_told_its_right_name() {
    for meant in ["TAPLINE_MODEL__API_KEY", "TAPLINE_TELEGRAM__TOKEN"] {
        let typed = &*meant.replace("__", "_");
        let why = parse("", &[(typed, "SECRET")]).unwrap_err().en;
        assert!(why.contains(typed) && why.contains(meant) && !why.contains("SECRET"), "{why}");
        assert!(parse("", &[(typed, "1:a"), (meant, "1:a")]).is_ok());
        assert!(parse("", &[(typed, ""), ("TAPLINE_TOKEN", "a"), ("TAPLINE_MODEL_FOLDER", "a")]).is_ok());
    }
}

#[test]
fn a_syntax_error_has_its_cause_in_chinese() {
    for (line, cause) in [
        ("name = gpt", "文本没有加引号"),
        ("name", "缺少 = 和值"),
        ("name = \"gpt", "缺少右引号"),
        ("name = 'gpt", "缺少右引号"),
        ("name = [1", "缺少右括号"),
        ("name = [\"a\" \"b\"]", "缺少逗号"),
        (r#"name = "C:\data""#, "反斜杠"),
        (r#"name = "C:\Users""#, "反斜杠"),
        ("name = \"a\" b", "多余的内容"),
    ] {
        let why = parse(&format!("[model]\n{line}\n"), &[]).unwrap_err();
        assert!(why.zh.contains(cause), "{line}: {why:?}");
    }
}
