//! The programs in bench/programs, bench/classic and bench/parallel: times, and each back end's speed beside its peers.

use crate::contender::Contender;
use crate::table::{self, Table};
use crate::{Bench, Result, inputs};

const GAMES: &str = "astar auto_battle autotile behaviour_tree boids card_hands cave edit_distance event_queue falling_sand fib \
    field_of_view float_grid frame_arrays game_tree hud_strings inventory markov_names match_three merge_tiles particles \
    polygon_collide push_puzzle quadtree raycast save_text skinning sort_structs spatial_hash state_machine terrain \
    tile_collide tokenizer verlet_cloth wave_collapse";
const CLOSURES: (&str, &str) = ("Closures, classes and tasks", "callbacks guards linked_objects pipelines");

pub fn game_workloads() -> impl Iterator<Item = &'static str> {
    GAMES.split(' ')
}

pub fn report(bench: &Bench) -> Result<()> {
    let peers = vec![Contender::luajit_interpreter(), Contender::luajit(), Contender::gcc()];
    compare(bench, "programs", &bench.backends, peers, &[("Game workloads", GAMES), CLOSURES])
}

pub fn report_classic(bench: &Bench) -> Result<()> {
    beside_c(bench, "classic")
}

pub fn report_parallel(bench: &Bench) -> Result<()> {
    beside_c(bench, "parallel")
}

fn beside_c(bench: &Bench, folder: &str) -> Result<()> {
    let (all, last) = (inputs::scripts_in(&bench.folder.join(folder))?.join(" "), bench.backends.len() - 1);
    compare(bench, folder, &bench.backends[last..], vec![Contender::gcc()], &[("All of these", &all)])
}

/// Each set is a title and the names of its programs.
fn compare(
    bench: &Bench,
    folder: &str,
    ours: &[Contender],
    peers: Vec<Contender>,
    sets: &[(&str, &str)],
) -> Result<()> {
    let folder = bench.folder.join(folder);
    let names = bench.select(inputs::scripts_in(&folder)?, String::clone)?;
    let peers: Vec<Contender> = peers.into_iter().filter_map(Contender::if_installed).collect();
    let contenders: Vec<&Contender> = ours.iter().chain(&peers).collect();
    let labels: Vec<&str> = contenders.iter().map(|contender| &contender.label[..]).collect();
    let pairs = pairs(&labels, ours.len());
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
    for (title, members) in sets {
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
