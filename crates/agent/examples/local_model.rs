//! Measures a local model on paraphrases: `cargo run -p tapline-agent --example local_model -- URL`.

use tapline_agent::{LocalModel, LocalModelSettings};
use tapline_base::{Clock, Words};

#[path = "../tests/agent/paraphrases.rs"]
mod paraphrases;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Words> {
    let base_url = std::env::args().nth(1).ok_or(Words::same("Give the server's base URL."))?;
    let settings = LocalModelSettings { base_url, timeout_seconds: 600, ..Default::default() };
    let clock = Clock::system();
    let model =
        tapline_model::connect(&settings.model().unwrap_or_default(), &Default::default(), clock.clone())?;
    let phone = tapline_sim::SimPhone::new(clock.clone()).instant();
    let (mut alone, mut checked) = ([0; 3], [0; 3]);
    for (order, action, step) in paraphrases::cases() {
        let (chosen, _) = LocalModel::new(model.clone(), &settings).choose(order, &clock).await?;
        let did = paraphrases::step_taken(&phone, order, &chosen).await;
        alone[if chosen == "other" {
            1
        } else if chosen == action {
            0
        } else {
            2
        }] += 1;
        checked[did.as_ref().map_or(1, |did| if did == step { 0 } else { 2 })] += 1;
        println!("{order}\t{action}\t{chosen}\t{}", did.unwrap_or_default());
    }
    println!("right, passed on, wrong: the model alone {alone:?}; after the check {checked:?}");
    Ok(())
}
