use super::*;
use tapline_base::Words;
use tapline_model::{Aim, Coordinates, Probe};
use tapline_testkit::model::{FakeReply, Quirks};

async fn probe(fake: &FakeModel, changes: &Value) -> Result<Probe, Words> {
    let description = "Ends the task. ".repeat(100);
    let tools = [ToolSpec { name: "finish".into(), description, parameters: json!({"type": "object"}) }];
    tapline_model::probe(&*Task::new(fake, changes).model, "Drive the phone.", &tools).await
}

#[tokio::test]
async fn it_finds_out_what_a_model_does_with_images() {
    for (_, mut way) in ways() {
        for (text_only, colour, vision, found) in [
            (false, "Green", "auto", Probe::Sees(Aim::Unknown)),
            (false, "none", "auto", Probe::Blind),
            (true, "", "auto", Probe::RefusesImages),
            (true, "", "never", Probe::ImagesOff),
        ] {
            let fake = FakeModel::start_with(Quirks { text_only, ..Quirks::default() }, move |seen| {
                FakeReply::finish(if seen.images == 1 { colour } else { "ready" })
            });
            way["vision"] = vision.into();
            assert_eq!(probe(&fake, &way).await.unwrap(), found, "{way}");
        }
    }
}

#[tokio::test]
async fn it_measures_the_frame_of_a_models_points() {
    let pixels = [[455, 230], [120, 1090]];
    let thousandths = [[799, 172], [208, 859]];
    for (points, setting, aim) in [
        (pixels, "auto", Aim::Hits),
        (thousandths, "auto", Aim::NeedsFrame(Coordinates::Thousandths)),
        (thousandths, "thousandths", Aim::Hits),
        (pixels, "thousandths", Aim::NeedsFrame(Coordinates::Pixels)),
        ([pixels[0], thousandths[1]], "auto", Aim::Misses),
        ([[172, 799], [859, 208]], "auto", Aim::Misses),
    ] {
        let taps = points.map(|[x, y]| FakeReply::call("tap", json!({"x": x, "y": y})));
        let fake = FakeModel::scripted(["ready", "green"].map(FakeReply::finish).into_iter().chain(taps));
        assert_eq!(probe(&fake, &json!({"coordinates": setting})).await.unwrap(), Probe::Sees(aim));
    }
}

#[tokio::test]
async fn it_says_why_no_tool_was_called() {
    for (drops_tools, reply, advice) in [
        (true, FakeReply::say("ready"), "--chat-template-file"),
        (false, FakeReply::say("ready"), "answered in words"),
        (false, FakeReply::say("").cut_off(), "max_tokens"),
        (false, FakeReply::broken_call("finish", "{"), "cannot be read"),
    ] {
        let fake = FakeModel::start_with(Quirks { drops_tools, ..Quirks::default() }, move |_| reply.clone());
        let why = probe(&fake, &json!({})).await.unwrap_err();
        assert!(why.en.contains(advice), "{why}");
    }
}

#[tokio::test]
async fn it_fails_a_server_that_takes_no_results() {
    let fake = FakeModel::start(|seen| match seen.turn {
        0 => FakeReply::finish("ready"),
        _ => FakeReply::error(400, "Unknown role: tool"),
    });
    assert!(probe(&fake, &json!({})).await.unwrap_err().en.contains("Unknown role"));
}
