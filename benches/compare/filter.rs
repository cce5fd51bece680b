//! The filter alone, in reads of the size that the kernel hands over.

use std::hint::black_box;

use ray_wrap::internals::Filter;

use crate::rig::{Rig, milliseconds, percentile};
use crate::workloads;

const READ: usize = 4095;

struct Nothing;

impl vte::Perform for Nothing {
    fn print(&mut self, c: char) {
        black_box(c);
    }
}

pub fn speed(_: &Rig) {
    println!("\nThe filter alone (GB/s)\n{:12}{:>10}{:>10}", "", "ray-wrap", "vte");
    for (name, content) in [
        ("plain text", workloads::plain()),
        ("TUI frames", workloads::frames()),
        ("recordings", workloads::recordings()),
    ] {
        let rate = |feed: &mut dyn FnMut(&[u8])| {
            let pass = |_| milliseconds(|| content.chunks(READ).for_each(&mut *feed));
            content.len() as f64 / 1e6 / percentile(&mut (0..31).map(pass).collect::<Vec<_>>(), 50)
        };
        let (mut filter, mut out, mut parser) =
            (Filter::default(), Vec::new(), vte::Parser::<4096>::default());
        let ours = rate(&mut |chunk| {
            out.clear();
            filter.feed(chunk, &mut out, &mut |sighting| _ = black_box(sighting));
            black_box(&out);
        });
        println!(
            "{name:12}{ours:10.2}{:10.2}",
            rate(&mut |chunk| parser.advance(&mut Nothing, chunk))
        );
    }
}
