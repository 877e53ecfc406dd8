//! What an owner says while they drive by hand.

use crate::text;
use tapline_gateway::Wish;
use tapline_steps::Move;

pub fn wish(input: &[u8]) -> bool {
    let said = text(input);
    if !said.trim().is_empty() {
        let secret = Move::Secret(said.as_ref().into());
        assert_eq!(Wish::parse(&format!("secret {said}")), Some(Wish::Move(secret)));
    }
    Wish::parse(&said).is_some()
}
