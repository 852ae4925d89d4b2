// Nearly all of its instructions are the standard library's. serve runs 300 times, and sweep 3.
use std::collections::BTreeMap;

#[inline(always)]
fn sweep(table: &mut [u32]) {
    table.sort();
}

#[inline(always)]
fn serve(table: &mut [u32], seen: &mut BTreeMap<u32, u32>, id: u32) {
    table[id as usize % table.len()] = id.wrapping_mul(2654435761);
    *seen.entry(id % 200).or_insert(0) += 1; // costs the most
    if id % 100 == 7 {
        sweep(table);
    }
}

fn main() {
    let one = std::env::args().count();
    let (mut table, mut seen) = (vec![0; 32 * one], BTreeMap::new());

    for id in 0..300 * one as u32 {
        serve(&mut table, &mut seen, id);
    }
    std::process::exit((table[0] as usize + seen.len() == 1) as i32);
}
