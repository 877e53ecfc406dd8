//! The fuzz target. It serves every parser, since each link takes long; `PARSER` names the one.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use rand::{Rng, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use serde_json::{Deserializer, Value, json};
use std::cell::RefCell;
use tapline_fuzz::{Parser, parser};

thread_local! {
    // Never dropped: a runtime cannot shut down while its thread does.
    static PARSER: RefCell<&'static mut Parser> =
        RefCell::new(Box::leak(Box::new(parser(&std::env::var("PARSER").expect("PARSER is set")))));
}

fuzz_target!(|input: &[u8]| {
    PARSER.with_borrow_mut(|parser| parser(input));
});

// Nearly any change of bytes spoils JSON, so most changes to an input that has some are to a value.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = SmallRng::seed_from_u64(seed.into());
    match with_changed_json(&data[..size], &mut rng) {
        Some(changed) if changed.len() <= max_size && rng.random_ratio(3, 4) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        _ => fuzzer_mutate(data, size, max_size),
    }
});

fn with_changed_json(input: &[u8], rng: &mut SmallRng) -> Option<Vec<u8>> {
    let start = *Vec::from_iter((0..input.len()).filter(|at| input[*at] == b'{')).choose(rng)?;
    let mut values = Deserializer::from_slice(&input[start..]).into_iter();
    let mut value = values.next()?.ok()?;
    change(&mut value, rng);
    Some([&input[..start], value.to_string().as_bytes(), &input[start + values.byte_offset()..]].concat())
}

fn change(value: &mut Value, rng: &mut SmallRng) {
    let odd = || {
        json!([null, true, 0, 1, -1, 0.5, 1e300, i32::MIN, i32::MAX, i64::MIN, i64::MAX, u64::MAX, "", [], {}])
    };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let key = fields.keys().nth(rng.random_range(0..fields.len())).cloned().unwrap_or_default();
            match rng.random_range(0..8) {
                0 => drop(fields.remove(&key)),
                1 => drop(fields.insert(mutated(&key), fields[&key].clone())),
                2 => fields[&key] = odd()[rng.random_range(0..15)].take(),
                _ => change(&mut fields[&key], rng),
            }
        }
        Value::Array(items) if !items.is_empty() => match (rng.random_range(0..items.len()), rng.random()) {
            (at, true) => change(&mut items[at], rng),
            (at, false) => items.push(items[at].clone()),
        },
        Value::String(text) => {
            let inner = with_changed_json(text.as_bytes(), rng).and_then(|json| String::from_utf8(json).ok());
            *text = inner.unwrap_or_else(|| mutated(text));
        }
        Value::Number(_) if rng.random() => *value = rng.random_range(0..16).into(),
        _ => *value = odd()[rng.random_range(0..15)].take(),
    }
}

fn mutated(text: &str) -> String {
    let mut bytes = [text.as_bytes(), &[0; 64]].concat();
    let size = fuzzer_mutate(&mut bytes, text.len(), text.len() + 64);
    String::from_utf8_lossy(&bytes[..size]).into()
}
