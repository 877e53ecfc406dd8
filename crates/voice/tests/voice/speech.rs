use tapline_base::{Clock, Words};
use tapline_testkit::speech::FakeSpeech;
use tapline_voice::{Speech, SpeechSettings};

async fn transcribe(base_url: &str, key: &str, name: &str) -> Result<String, Words> {
    let settings =
        SpeechSettings { base_url: base_url.into(), api_key: key.into(), ..SpeechSettings::default() };
    Speech::new(&settings, &Default::default(), Clock::system())?.transcribe(name, "sound".into()).await
}

#[tokio::test]
async fn every_way_of_writing_the_address_reaches_the_service() {
    let fake = FakeSpeech::hearing(" 打开设置\n").await;
    for ending in ["", "/v1", "/v1/ ", "/v1/audio/transcriptions"] {
        let heard = transcribe(&format!("{}{ending}", fake.url()), FakeSpeech::KEY, "voice.ogg").await;
        assert_eq!(heard.as_deref(), Ok("打开设置"), "{ending}");
    }
    assert_eq!(fake.recordings(), [b"sound"; 4]);
}

#[tokio::test]
async fn each_failure_names_its_mend() {
    let fake = FakeSpeech::hearing("hello").await;
    for (base_url, key, name, mend) in [
        ("", "", "voice.ogg", "set [speech] base_url"),
        ("http://speech.invalid", "", "voice.ogg", "https://"),
        (fake.url(), "wrong", "voice.ogg", "api_key"),
        (fake.url(), FakeSpeech::KEY, "voice.silk", "Invalid file format"),
    ] {
        let why = transcribe(base_url, key, name).await.unwrap_err();
        assert!(why.en.contains(mend), "{why}");
    }
}

#[tokio::test]
async fn a_probe_tries_the_key_with_a_real_recording() {
    let fake = FakeSpeech::hearing("").await;
    for (key, works) in [(FakeSpeech::KEY, true), ("wrong", false)] {
        let settings =
            SpeechSettings { base_url: fake.url().into(), api_key: key.into(), ..Default::default() };
        let speech = Speech::new(&settings, &Default::default(), Clock::system()).unwrap();
        assert_eq!(speech.probe().await.is_ok(), works);
    }
    assert!(matches!(&fake.recordings()[..], [wav] if wav.starts_with(b"RIFF") && wav.len() == 44 + 16_000));
}
