//! What a task costs, beside two modelled peers. `scripts/benchmark` runs it, and
//! `docs/performance.md` gives the method.
#![expect(clippy::unwrap_used, reason = "a benchmark may panic")]

mod chart;
mod latency;
mod meter;
mod model;
mod peers;
mod rig;
mod runs;
mod task;

use clap::Parser;
use meter::{CACHES, Cache, Cost, NO_CACHE};
use model::Manner;
use peers::{APKCLAW, POKECLAW, Peer};
use runs::{Learned, Replayed, Run};
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};
use task::Task;

const LONG_TASK: usize = 20;

#[derive(Parser)]
struct Args {
    /// Also follow the recorded episodes in this folder
    #[arg(long)]
    episodes: Option<PathBuf>,
    /// Write the chart to this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Measure only the time from a message to its first action, in real time
    #[arg(long)]
    latency: bool,
    /// Cargo adds this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
    let (args, mut targets) = (Args::parse(), Targets::default());
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().start_paused(!args.latency).build().unwrap().block_on(async {
        if args.latency {
            return latency::measure(&mut targets).await;
        }
        simulated(&mut targets, args.chart.as_deref()).await;
        if let Some(folder) = &args.episodes {
            recorded(&mut targets, folder).await;
        }
    });
    println!("\n| target | measured | limit | |\n|---|---|---|---|\n{}", targets.lines.join("\n"));
    if targets.missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

async fn simulated(targets: &mut Targets, chart: Option<&Path>) {
    let tasks = Task::simulated();
    let (mut single, mut batched, mut again) = (Vec::new(), Vec::new(), Vec::new());
    let mut in_use = Vec::new();
    for task in &tasks {
        single.push(runs::simulated(task, Manner::OneStep, NO_CACHE, &Learned::default()).await);
        let first = runs::simulated(task, Manner::Batches, NO_CACHE, &Learned::default()).await;
        let earlier = in_use.last().map(|run: &Run| run.learned.only_app_maps()).unwrap_or_default();
        in_use.push(runs::simulated(task, Manner::Batches, NO_CACHE, &earlier).await);
        again.push(runs::simulated(&task.again(), Manner::Batches, NO_CACHE, &first.learned).await);
        batched.push(first);
    }
    let any: &dyn Fn(&Task) -> bool = &|_| true;
    let ours = |runs: &[Run], of: &dyn Fn(&Task) -> bool| -> Cost {
        runs.iter().zip(&tasks).filter(|(_, task)| of(task)).map(|(run, _)| run.cost).sum()
    };
    let peer = |peer: &Peer, cache, of: &dyn Fn(&Task) -> bool| modelled(peer, cache, &tasks, &single, of);
    let (apkclaw, pokeclaw) = (peer(&APKCLAW, NO_CACHE, any), peer(&POKECLAW, NO_CACHE, any));
    let rows = [
        (APKCLAW.name, "modelled", apkclaw),
        (POKECLAW.name, "modelled", pokeclaw),
        ("Tapline", "one tap a call", ours(&single, any)),
        ("Tapline", "with batches", ours(&batched, any)),
        ("Tapline", "asked again", ours(&again, any)),
    ];
    print_costs("Simulated tasks", &rows);
    chart.inspect(|file| std::fs::write(file, chart::svg(&rows)).unwrap());
    println!(
        "\n| first runs / PokeClaw's | tasks | time | calls waited for | all calls |\n|---|---|---|---|---|"
    );
    let shares = |runs: &[Run], of: &dyn Fn(&Task) -> bool| {
        let (ours, theirs) = (ours(runs, of), peer(&POKECLAW, NO_CACHE, of));
        let [waited, all] = [ours.calls - ours.opinions_ahead, ours.calls]
            .map(|calls| f64::from(calls) / f64::from(theirs.calls));
        (ours.tasks, ours.total.div_duration_f64(theirs.total), waited, all)
    };
    for (name, (count, time, waited, all)) in [
        ("all", shares(&batched, any)),
        ("the first 24", shares(&batched, &|task| !task.added)),
        ("with a direct action", shares(&batched, &|task| !task.direct.is_empty())),
        ("with none", shares(&batched, &|task| task.direct.is_empty())),
        ("all, knowing the apps from the tasks before", shares(&in_use, any)),
    ] {
        println!("| {name} | {count} | {time:.2} | {waited:.2} | {all:.2} |");
    }
    print_cache_heading("with batches");
    for cache in CACHES {
        let mut costs = Vec::new();
        for task in &tasks {
            costs.push(runs::simulated(task, Manner::Batches, cache, &Learned::default()).await.cost);
        }
        print_cache(
            cache,
            costs.into_iter().sum(),
            [&APKCLAW, &POKECLAW].map(|other| peer(other, cache, any)),
        );
    }

    let not_done = rows.iter().map(|(.., cost)| cost.tasks - cost.done).sum::<u32>();
    targets.at_most("simulated runs not done", not_done.into(), 0.0);
    let with_a_routine = runs::simulated(&tasks[1], Manner::Batches, NO_CACHE, &batched[0].learned).await;
    targets.at_most("system prompt and tools, tokens", with_a_routine.prompt as f64, 2100.0);
    let long: &dyn Fn(&Task) -> bool = &|task| task.steps.len() >= LONG_TASK;
    let leanest = peer(&APKCLAW, NO_CACHE, long).text.min(peer(&POKECLAW, NO_CACHE, long).text);
    targets.at_most(
        "text tokens of the 20-step task / leanest peer's",
        ours(&single, long).text as f64 / leanest as f64,
        0.5,
    );
    let (_, time, waited, _) = shares(&in_use, any);
    targets.at_most("first runs, knowing the apps: time / PokeClaw's", time, 0.5);
    targets.at_most("first runs, knowing the apps: calls waited for / PokeClaw's", waited, 0.4);
    let repeats = ours(&again, &Task::is_routine);
    let (count, acting) = (repeats.tasks, repeats.calls - repeats.opinions);
    targets.at_most(&format!("calls of the acting model in {count} repeats"), acting.into(), 0.0);
    println!("\nOther values led those {count} repeats to {} opinions on new controls.", repeats.opinions);
    let fastest =
        CACHES.map(|cache| peer(&POKECLAW, cache, &Task::is_routine).total).into_iter().min().unwrap();
    targets.at_most(
        "their time / fastest peer's, with its best cache",
        repeats.total.div_duration_f64(fastest),
        0.25,
    );
    let questions = ours(&again, &|task| task.reads.is_some());
    targets.at_most("model calls per repeated question", questions.each(questions.calls), 1.0);

    let waits = single.iter().chain(&batched).chain(&again).flat_map(|run| &run.ran.waits);
    let mut waited: Vec<_> = waits.clone().flatten().collect();
    waited.sort();
    targets.at_most(
        "wait after the screen's last change, median, ms",
        waited[waited.len() / 2].as_millis() as f64,
        300.0,
    );
    let early = waits.filter(|wait| wait.is_none()).count();
    targets.at_most(&format!("screens read too early, of {}", early + waited.len()), early as f64, 0.0);
    opinions(targets, &tasks, &batched).await;
    disturbed(targets, &tasks, &batched).await;
}

/// What second opinions add to a first run, with no stored verdicts, and to the same request again.
async fn opinions(targets: &mut Targets, tasks: &[Task], first: &[Run]) {
    let (mut without, mut repeated) = (Duration::ZERO, 0);
    for (task, first) in tasks.iter().zip(first) {
        without += runs::time_with_instant_opinions(task).await;
        repeated += runs::simulated(task, Manner::Batches, NO_CACHE, &first.learned).await.cost.opinions;
    }
    let cost: Cost = first.iter().map(|run| run.cost).sum();
    targets.at_most("tokens that opinions add to a first run", cost.share_added_by_opinions(), 0.15);
    targets.at_most(
        "time that opinions add to a first run",
        cost.total.div_duration_f64(without) - 1.0,
        0.15,
    );
    targets.at_most("opinions when the same request is repeated", repeated.into(), 0.0);
}

async fn disturbed(targets: &mut Targets, tasks: &[Task], first: &[Run]) {
    let (mut shuffled, mut popped) = (Vec::new(), Vec::new());
    for (task, first) in tasks.iter().zip(first).filter(|(task, _)| task.is_routine()) {
        shuffled.push(runs::disturbed(&task.again(), &first.learned, None, tasks).await);
        let steps = task.with_direct_actions().steps.len();
        for at in [1, steps / 2 + 1, steps] {
            popped.push(runs::disturbed(&task.again(), &first.learned, Some(at), tasks).await);
        }
    }
    println!("\n| disturbed replays | ran whole | handed over | wrong |\n|---|---|---|---|");
    for (name, all) in [
        ("icons moved, lists reversed, switches set", &shuffled),
        ("icons moved, lists reversed, a pop-up", &popped),
    ] {
        let [whole, over, wrong] = [Replayed::Whole, Replayed::HandedOver, Replayed::Wrong]
            .map(|kind| all.iter().filter(|replayed| **replayed == kind).count());
        println!("| {name} | {whole} | {over} | {wrong} |");
        targets.at_most(&format!("wrong replays: {name}"), wrong as f64, 0.0);
    }
}

async fn recorded(targets: &mut Targets, folder: &Path) {
    let entries =
        std::fs::read_dir(folder).expect("the folder of episodes").map(|entry| entry.unwrap().path());
    let folders: Vec<_> = entries.filter(|episode| episode.join("episode.json").exists()).collect();
    assert!(!folders.is_empty(), "{} holds no episodes", folder.display());
    let tasks: Vec<_> = folders.iter().map(|folder| Task::recorded(folder)).collect();
    for (index, cache) in [NO_CACHE].into_iter().chain(CACHES).enumerate() {
        let mut runs = Vec::new();
        for (task, folder) in tasks.iter().zip(&folders) {
            runs.push(runs::recorded(task, folder, cache).await);
        }
        let ours: Cost = runs.iter().map(|run| run.cost).sum();
        let [apkclaw, pokeclaw] =
            [&APKCLAW, &POKECLAW].map(|peer| modelled(peer, cache, &tasks, &runs, &|_| true));
        if index > 0 {
            print_cache(cache, ours, [apkclaw, pokeclaw]);
            continue;
        }
        // A recording draws at once, so only the model's time can be compared.
        let rows = [
            (APKCLAW.name, "modelled", apkclaw),
            (POKECLAW.name, "modelled", pokeclaw),
            ("Tapline", "one step a call", ours),
        ];
        print_costs(
            "Recorded episodes",
            &rows.map(|(name, remark, cost)| (name, remark, Cost { total: cost.thinking, ..cost })),
        );
        targets.at_most("episodes not followed to their end", (ours.tasks - ours.done).into(), 0.0);
        let share = ours.text as f64 / apkclaw.text.min(pokeclaw.text) as f64;
        targets.at_most("text tokens of the episodes / leanest peer's", share, 0.48);
        targets.at_most("tokens that opinions add to the episodes", ours.share_added_by_opinions(), 0.15);
        print_cache_heading("one step a call");
    }
}

fn modelled(peer: &Peer, cache: Cache, tasks: &[Task], runs: &[Run], of: &dyn Fn(&Task) -> bool) -> Cost {
    let chosen = tasks.iter().zip(runs).filter(|(task, _)| of(task));
    chosen.map(|(task, run)| peer.cost(task, &run.ran.screens, cache)).sum()
}

fn print_costs(title: &str, rows: &[(&str, &str, Cost)]) {
    println!(
        "\n| {title}, mean | done | model calls | of them opinions | text tokens | image tokens | waiting, s | total, s |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (name, remark, cost) in rows {
        let done =
            if *remark == "modelled" { "assumed".into() } else { format!("{}/{}", cost.done, cost.tasks) };
        let (calls, text, pictures) =
            (cost.each(cost.calls), cost.each(cost.text as f64), cost.each(cost.pictures as f64));
        let opinions = cost.each(cost.opinions);
        let [waiting, total] =
            [cost.total - cost.thinking, cost.total].map(|time| cost.each(time.as_secs_f64()));
        println!(
            "| {name}, {remark} | {done} | {calls:.1} | {opinions:.1} | {text:.0} | {pictures:.0} | {waiting:.1} | {total:.1} |"
        );
    }
}

fn print_cache_heading(manner: &str) {
    println!(
        "\n| billed input tokens, mean | ApkClaw, modelled | PokeClaw, modelled | Tapline, {manner} | / cheaper peer |"
    );
    println!("|---|---|---|---|---|");
}

fn print_cache(cache: Cache, ours: Cost, peers: [Cost; 2]) {
    let [apkclaw, pokeclaw, ours] = [peers[0], peers[1], ours].map(|cost| cost.each(cost.billed));
    println!(
        "| {} | {apkclaw:.0} | {pokeclaw:.0} | {ours:.0} | {:.2} |",
        cache.name,
        ours / apkclaw.min(pokeclaw)
    );
}

#[derive(Default)]
pub struct Targets {
    lines: Vec<String>,
    missed: bool,
}

impl Targets {
    fn at_most(&mut self, what: &str, measured: f64, limit: f64) {
        let met = measured <= limit;
        self.missed |= !met;
        let measured = (measured * 1000.0).round() / 1000.0;
        self.lines
            .push(format!("| {what} | {measured} | {limit} | {} |", if met { "met" } else { "MISSED" }));
    }
}
