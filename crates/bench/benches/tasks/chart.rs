//! The README's chart. It brings its own background, so it reads on any page.

use crate::meter::Cost;
use std::fmt::Write;

const STYLE: &str = "text{font:13px -apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif;fill:#15201d}\
    .card{fill:#f6f8f7;stroke:#d9e0dd}.b{font-weight:600}.m{fill:#596662}.s{font-size:11.5px}\
    .peer{fill:#aab5b1}.ours{fill:#0a7565}\
    @media(prefers-color-scheme:dark){text{fill:#e7eeeb}.card{fill:#161c1a;stroke:#2c3633}\
    .m{fill:#9baaa5}.peer{fill:#55625e}.ours{fill:#5cd9bf}}";
const WIDTH: f64 = 840.0;
const LEFT: f64 = 190.0;
const PANEL: f64 = 215.0;
const LONGEST_BAR: f64 = 140.0;

type Measure = (&'static str, fn(&Cost) -> f64, fn(f64) -> String);

const MEASURES: [Measure; 3] = [
    ("Model calls", |cost| cost.each(cost.calls), |calls| format!("{calls:.1}")),
    ("Input tokens", |cost| cost.each((cost.text + cost.pictures) as f64), |n| format!("{:.1}k", n / 1000.0)),
    ("Seconds", |cost| cost.each(cost.total.as_secs_f64()), |seconds| format!("{seconds:.1}")),
];

/// Each row is a name, a remark on it, and its cost. The first two are the peers.
pub fn svg(rows: &[(&str, &str, Cost)]) -> String {
    let (mut body, height) = (String::new(), 96 + 32 * rows.len());
    for (index, (name, remark, _)) in rows.iter().enumerate() {
        let y = 68 + 32 * index;
        let label = format!("<tspan class=\"b\">{name}</tspan> <tspan class=\"m\">{remark}</tspan>");
        writeln!(body, "<text x=\"24\" y=\"{y}\">{label}</text>").unwrap();
    }
    for (panel, (title, of, shown)) in MEASURES.iter().enumerate() {
        let x = LEFT + PANEL * panel as f64;
        let most = rows.iter().map(|row| of(&row.2)).fold(0.0, f64::max);
        writeln!(body, "<text x=\"{x}\" y=\"35\" class=\"b\">{title}</text>").unwrap();
        for (index, (.., cost)) in rows.iter().enumerate() {
            let (y, length) = (54 + 32 * index, (LONGEST_BAR * of(cost) / most).max(2.0).round());
            let (kind, weight) = if index < 2 { ("peer", "m") } else { ("ours", "b") };
            let (end, baseline, value) = (x + length + 8.0, y + 14, shown(of(cost)));
            writeln!(
                body,
                "<rect x=\"{x}\" y=\"{y}\" width=\"{length}\" height=\"19\" rx=\"3\" class=\"{kind}\"/>\
                 <text x=\"{end}\" y=\"{baseline}\" class=\"{weight}\">{value}</text>"
            )
            .unwrap();
        }
    }
    let (tasks, inner_width, inner_height, foot) = (rows[0].2.tasks, WIDTH - 1.0, height - 1, height - 22);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" width=\"{WIDTH}\" role=\"img\">\n\
         <title>Model calls, input tokens and seconds per task: Tapline and two modelled peers</title>\n\
         <style>{STYLE}</style>\n\
         <rect x=\".5\" y=\".5\" width=\"{inner_width}\" height=\"{inner_height}\" rx=\"12\" class=\"card\"/>\n{body}\
         <text x=\"24\" y=\"{foot}\" class=\"m s\">Per task, mean of {tasks}; less is better. Simulated phone, scripted \
         model, no cache. The peers are modelled from their source, not run.</text>\n</svg>\n"
    )
}
