// Three functions with a rare slow path each. The comments mark the lines that the tests expect.
use std::collections::HashMap;

struct Index {
    words: HashMap<u32, u32>,
    log: Vec<u32>,
}

impl Index {
    fn rebalance(&mut self) {
        self.log.sort_unstable();
        self.log.dedup();
        self.log.truncate(8);
    }

    #[inline(never)]
    fn add(&mut self, word: u32) {
        *self.words.entry(word % 50).or_insert(0) += 1;
        self.log.push(word.wrapping_mul(2654435761) >> 20);
        if self.log.len() >= 600 {
            self.rebalance(); // rebalances
        }
    }
}

#[inline(never)]
fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0u32, |sum, &byte| sum.rotate_left(5) ^ u32::from(byte)) // sums
}

#[inline(never)]
fn receive(buffer: &[u8], turn: usize) -> u32 {
    let length = if turn % 700 == 350 { buffer.len() } else { 40 + turn % 16 };
    checksum(&buffer[..length]).wrapping_add(1)
}

#[inline(never)]
fn parse(text: &str) -> usize {
    match text.parse::<usize>() {
        Ok(number) => number,
        Err(error) => format!("{text:?} is no number: {error:?} {:>200.50}", 1.0 / 3.0).len(), // complains
    }
}

fn main() {
    let mut index = Index { words: HashMap::with_capacity(128), log: Vec::with_capacity(1024) };
    let buffer = vec![7u8; 20000];
    let mut sum = 0usize;

    for turn in 0..3000usize {
        index.add(turn as u32);
        sum += receive(&buffer, turn) as usize;
        sum += parse(if turn % 800 == 500 { "12x" } else { "1234" });
    }
    std::process::exit((sum == 1) as i32);
}
