//! The programs in bench/programs: times, and each back end's speed beside its peers.

use crate::contender::Contender;
use crate::table::{self, Table};
use crate::{Bench, Result, inputs};

/// The programs by when they were written, since those that the compiler was never tuned on say the most.
const SETS: [(&str, &str); 4] = [
    ("The first ten", "astar autotile boids cave fib hud_strings inventory particles state_machine tile_collide"),
    ("Written after the VM was tuned", "float_grid frame_arrays game_tree sort_structs tokenizer"),
    (
        "Used to tune the JIT",
        "behaviour_tree card_hands edit_distance event_queue falling_sand field_of_view markov_names match_three \
         polygon_collide raycast save_text skinning spatial_hash verlet_cloth wave_collapse",
    ),
    ("Held out from all tuning", "auto_battle merge_tiles push_puzzle quadtree terrain"),
];
const CLOSURES: (&str, &str) = ("Closures, classes and tasks", "callbacks guards linked_objects pipelines");

pub fn game_workloads() -> impl Iterator<Item = &'static str> {
    SETS.iter().flat_map(|set| set.1.split(' '))
}

pub fn report(bench: &Bench) -> Result<()> {
    let folder = bench.folder.join("programs");
    let names = bench.select(inputs::scripts_in(&folder)?, String::clone)?;
    let peers = [Contender::luajit_interpreter(), Contender::luajit(), Contender::gcc()].map(Contender::if_installed);
    let contenders: Vec<&Contender> = bench.backends.iter().chain(peers.iter().flatten()).collect();
    let labels: Vec<&str> = contenders.iter().map(|contender| &contender.label[..]).collect();
    let pairs = pairs(&labels, bench.backends.len());
    let pair_labels = || pairs.iter().map(|&(ours, peer)| format!("{} against {}", labels[ours], labels[peer]));
    let ratios = |times: &[f64]| -> Vec<f64> { pairs.iter().map(|&(ours, peer)| times[peer] / times[ours]).collect() };

    let title = format!("Milliseconds for the whole process, best of {}. Above 1x, Chasm is faster:", bench.timer.runs);
    let table = Table::new(&title, "Program", labels.iter().map(|label| label.to_string()).chain(pair_labels()));
    let mut rows = Vec::new();
    for name in &names {
        let times = bench.time_program(&contenders, &folder.join(name))?;
        let ratios = ratios(&times);
        table.row(name, times.into_iter().map(table::milliseconds).chain(ratios.iter().copied().map(table::times)));
        rows.push((name, ratios));
    }
    drop(table);

    let table = Table::new("Geometric means:", "Programs", pair_labels());
    let games = Vec::from_iter(game_workloads()).join(" ");
    for (title, members) in SETS.into_iter().chain([("All of these", &games[..]), CLOSURES]) {
        let set: Vec<_> = rows.iter().filter(|row| members.split(' ').any(|member| member == row.0)).collect();
        let mean = |pair: usize| table::geometric_mean(set.iter().map(|row| row.1[pair]));
        if !set.is_empty() {
            table.row(title, (0..pairs.len()).map(mean).map(table::times));
        }
    }
    Ok(())
}

/// The columns to compare: interpreter with interpreter, and machine code with machine code.
fn pairs(labels: &[&str], backend_count: usize) -> Vec<(usize, usize)> {
    let interprets = |column: usize| labels[column].ends_with("vm") || labels[column].ends_with("-joff");
    let all = (0..backend_count).flat_map(|ours| (backend_count..labels.len()).map(move |peer| (ours, peer)));
    all.filter(|&(ours, peer)| interprets(ours) == interprets(peer)).collect()
}
