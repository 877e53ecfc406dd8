//! Shows pages of the simulated phone, for whoever writes one: prints what a model would read,
//! and saves a screenshot of each in the current folder.
//!
//! `cargo run -p tapline-sim --example look -- settings.display zh shop tv launcher`

use std::{error::Error, fs};
use tapline_base::Clock;
use tapline_phone::Phone;
use tapline_screen::{Marks, Screen, render_screenshot};
use tapline_sim::SimPhone;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut phone = SimPhone::new(Clock::system()).instant();
    for (n, word) in std::env::args().skip(1).enumerate() {
        match word.as_str() {
            "zh" => phone.set_locale("zh-CN"),
            "tv" => phone = SimPhone::tv(Clock::system()).instant(),
            page if phone.show(page) => {
                let screen = Screen::new(phone.tree().await?);
                println!("{}\n", screen.text());
                let image = render_screenshot(&phone.screenshot().await?, &screen, Marks::None, &[])?;
                fs::write(format!("{n:02}-{page}.jpg"), image.jpeg)?;
            }
            page => return Err(format!("there is no page {page}").into()),
        }
    }
    Ok(())
}
