//! The programs in bench/: times, and each back end's speed beside each peer.

use std::fs;
use std::path::Path;

use crate::contender::Contender;
use crate::{Result, table, timing};

const MEAN: &str = "geometric mean";

/// The benchmarks in a folder, sorted.
pub fn names(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("cannot read {}: {error}", folder.display()))? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".chasm").map(String::from));
    }
    names.sort();
    Ok(names)
}

pub fn report(folder: &Path, names: &[String], backends: &[Contender], runs: u32, scratch: &Path) -> Result<()> {
    let peers: Vec<Contender> = Contender::peers().into_iter().filter_map(Contender::if_installed).collect();
    let contenders: Vec<&Contender> = backends.iter().chain(&peers).collect();
    let print_times = |name: &str, times: &[f64]| table::row(name, times.iter().map(|time| format!("{time:.3}")));

    let title = format!("Seconds for the whole process, best of {runs}:");
    table::heading(&title, "benchmark", contenders.iter().map(|contender| &contender.label));
    let mut rows: Vec<(&str, Vec<f64>)> = Vec::new();
    for name in names {
        let stem = folder.join(name);
        let expected = fs::read_to_string(stem.with_added_extension("out"))
            .map_err(|error| format!("cannot read {name}.out: {error}"))?;
        let times = timing::race(&contenders, &stem, &expected, runs, scratch)?;
        let best: Vec<f64> = times.iter().map(|times| times[0]).collect();
        print_times(name, &best);
        rows.push((name, best));
    }
    let means: Vec<f64> =
        (0..contenders.len()).map(|column| geometric_mean(rows.iter().map(|(_, times)| times[column]))).collect();
    print_times(MEAN, &means);
    println!();
    if peers.is_empty() {
        return Ok(());
    }

    // The ratio of two geometric means is the geometric mean of the ratios, so this row needs no special case.
    rows.push((MEAN, means));
    for (column, backend) in backends.iter().enumerate() {
        let title = format!("Speed of `{}` relative to each peer (above 1, Chasm is faster):", backend.label);
        table::heading(&title, "benchmark", peers.iter().map(|peer| &peer.label));
        for (name, times) in &rows {
            table::row(name, times[backends.len()..].iter().map(|peer| format!("{:.2}x", peer / times[column])));
        }
        println!();
    }
    Ok(())
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}
