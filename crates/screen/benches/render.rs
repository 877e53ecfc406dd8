//! `cargo bench -p tapline-screen`: the fastest of many runs, on made-up lists of five-node rows.
#![expect(clippy::disallowed_methods, reason = "a benchmark reads the real time")]

use std::{
    hint::black_box,
    time::{Duration, Instant},
};
use tapline_base::Words;
use tapline_screen::{Marks, Picture, Screen, Selector, Size, read_dump, render_screenshot};

fn dump(rows: usize) -> String {
    let row = |i: usize| {
        let (top, middle, bottom) = (i * 4, i * 4 + 2, i * 4 + 4);
        format!(
            "<node class='android.widget.LinearLayout' clickable='true' bounds='[0,{top}][1080,{bottom}]'>\
             <node class='android.widget.ImageView' bounds='[0,{top}][90,{bottom}]'/>\
             <node class='android.widget.TextView' text='Contact {i}' bounds='[99,{top}][800,{middle}]'/>\
             <node class='android.widget.TextView' text='See you at the station, 明天见' bounds='[99,{middle}][800,{bottom}]'/>\
             <node class='android.widget.Button' content-desc='Call' clickable='true' bounds='[900,{top}][1080,{bottom}]'/></node>"
        )
    };
    let (rows, height): (String, _) = ((0..rows).map(row).collect(), (rows * 4).max(2400));
    format!("<hierarchy><node scrollable='true' bounds='[0,0][1080,{height}]'>{rows}</node></hierarchy>")
}

fn time<I, O>(what: &str, input: impl Fn() -> I, work: impl Fn(I) -> O) {
    let once = |_| {
        let (input, start) = (input(), Instant::now());
        let _output = black_box(work(input));
        start.elapsed()
    };
    println!("  {what}: {:.2?}", (0..30).map(once).min().unwrap_or(Duration::ZERO));
}

fn main() -> Result<(), Words> {
    let picture =
        Picture { size: Size { width: 1080, height: 2400 }, rgba: vec![200; 1080 * 2400 * 4].into() };
    for rows in [40, 400, 3900] {
        println!("{} nodes", rows * 5);
        let xml = dump(rows);
        let tree = read_dump(xml.as_bytes())?;
        let screen = Screen::new(tree.clone());
        let last = &screen.elements()[rows * 2];
        time("read the dump", || xml.as_bytes(), read_dump);
        time("render", || tree.clone(), Screen::new);
        time("find by text", || Selector::Text("contact 7".into()), |text| screen.find(&text).is_ok());
        time("recognise a row's button", || last, |last| screen.same_as(&screen, last));
        time(
            "marked screenshot",
            || &picture,
            |picture| render_screenshot(picture, &screen, Marks::Numbers, &[]),
        );
    }
    Ok(())
}
