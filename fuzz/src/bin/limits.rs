//! The processor time and peak memory of each parser on the inputs of `shapes.txt`. It fails if
//! they do not grow in step with the input, or if one past a limit is taken, slow or costly.
//! An argument picks the shapes whose parser it names.

// The crates are built for the fuzzer, and call into it.
use libfuzzer_sys as _;
use peak_alloc::PeakAlloc;
use rustix::{
    process::{Resource, Rlimit, setrlimit},
    time::{ClockId, clock_gettime},
};
use std::{
    env, fs,
    process::{Command, ExitCode},
    time::Duration,
};
use tapline_fuzz::parser;

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

/// For ten times the input. Quadratic growth would give a hundred.
const MAX_GROWTH: f64 = 30.0;
/// Costs below these are noise.
const SMALL: Cost = Cost { taken: false, ms: 20.0, megabytes: 0.5 };
const MAX_PAST_A_LIMIT: Cost = Cost { taken: false, ms: 5000.0, megabytes: 64.0 };

#[derive(Clone, Copy)]
struct Cost {
    taken: bool,
    ms: f64,
    megabytes: f64,
}

fn main() -> ExitCode {
    let shapes = include_str!("../../shapes.txt")
        .lines()
        .filter(|line| line.contains(" | ") && !line.starts_with('#'));
    let only = env::args().nth(1).unwrap_or_default();
    let sound = if let Ok(shape) = env::var("SHAPE") {
        measure(&shape)
    } else {
        println!("{:44}{:>32}{:>32}{:>32}", "", "usual", "ten times", "past the limit");
        let picked = shapes.filter(|shape| shape.starts_with(&only));
        picked.filter(|shape| !measure_apart(shape)).count() == 0
    };
    if sound { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// In a process of its own, which may run out of stack, memory or time.
fn measure_apart(shape: &str) -> bool {
    let status =
        Command::new(env::current_exe().expect("a path")).env("SHAPE", shape).status().expect("a process");
    println!("{}", if status.success() { String::new() } else { format!("  FAILED ({status})") });
    status.success()
}

fn measure(shape: &str) -> bool {
    for (resource, most) in [(Resource::Cpu, 30), (Resource::Data, 1 << 30), (Resource::Core, 0)] {
        setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) }).expect("a limit");
    }
    let [name, what, counts, template] = Vec::from_iter(shape.splitn(4, " | ").map(str::trim))[..] else {
        panic!("a shape has four columns");
    };
    let mut parser = parser(name);
    // This also does what is done only once, such as connecting.
    for seed in fs::read_dir(format!("{}/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).expect("seeds").flatten()
    {
        let taken = parser(&fs::read(seed.path()).expect("a seed"));
        assert_eq!(taken, seed.file_name() != "refused", "{:?} is out of date", seed.path());
    }
    show(&format!("{:44}", format!("{name}: {what}")));
    let mut cost = |count| {
        let input = expand(template, count);
        let now = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).expect("a time");
        MEMORY.reset_peak_usage();
        let (began, held) = (now(), MEMORY.current_usage());
        let taken = parser(&input);
        let (ms, megabytes) =
            ((now() - began).as_secs_f64() * 1e3, (MEMORY.peak_usage() - held) as f64 / 1e6);
        let mark = if taken { ' ' } else { '✗' };
        show(&format!("{:>9.1} kB{mark}{ms:>6.0} ms{megabytes:>7.1} MB", input.len() as f64 / 1e3));
        Cost { taken, ms, megabytes }
    };
    let mut counts = counts.split_whitespace().map(|count| count.parse().expect("a count"));
    let count = counts.next().expect("a count");
    let (usual, large) = (cost(count), cost(10 * count));
    let in_step = large.ms <= MAX_GROWTH * usual.ms.max(SMALL.ms)
        && large.megabytes <= MAX_GROWTH * usual.megabytes.max(SMALL.megabytes);
    let most = MAX_PAST_A_LIMIT;
    counts
        .map(cost)
        .all(|past| past.taken == most.taken && past.ms <= most.ms && past.megabytes <= most.megabytes)
        && in_step
}

fn show(cell: &str) {
    print!("{cell}");
    std::io::Write::flush(&mut std::io::stdout()).expect("an output");
}

fn expand(template: &str, count: usize) -> Vec<u8> {
    let template = template.replace('↵', "\n").replace('∅', "\0").replace('¹', "\x01");
    let pieces = template.split(['«', '»']).enumerate().map(|(at, piece)| match at % 2 {
        0 => piece.replace('№', &count.to_string()),
        _ if piece.contains('№') => (0..count).map(|n| piece.replace('№', &n.to_string())).collect(),
        _ => piece.repeat(count),
    });
    pieces.collect::<String>().into()
}
