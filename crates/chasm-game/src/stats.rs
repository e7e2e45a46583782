//! What `--stats` measures, in memory that does not grow with the number of frames.

use std::time::Duration;

use chasm_canvas::DrawList;
use hdrhistogram::Histogram;

#[derive(Default)]
pub struct Stats {
    tick: Series,
    draw: Series,
    script: Series,
    gpu: Series,
    draw_calls: Series,
    quads: Series,
}

impl Stats {
    pub(crate) fn add_frame(&mut self, tick: Duration, draw: Duration, draw_list: &DrawList) {
        self.tick.add_time(tick);
        self.draw.add_time(draw);
        self.script.add_time(tick + draw);
        self.draw_calls.add(draw_list.batches().count() as u64);
        self.quads.add(draw_list.quads().len() as u64);
    }

    /// For a host to say how long it took to hand the latest frame to the GPU.
    pub fn add_painting(&mut self, time: Duration) {
        self.gpu.add_time(time);
    }

    pub(crate) fn table(&self) -> Vec<String> {
        let time: fn(u64) -> String = |nanoseconds| format!("{:.3} ms", nanoseconds as f64 / 1e6);
        let count: fn(u64) -> String = |count| count.to_string();
        let rows = [
            ("tick", &self.tick, time),
            ("draw", &self.draw, time),
            ("tick + draw", &self.script, time),
            ("to the GPU", &self.gpu, time),
            ("draw calls", &self.draw_calls, count),
            ("quads", &self.quads, count),
        ];
        let frames = self.tick.values.len();
        let heading = (frames > 0).then(|| row(&format!("frames: {frames}"), ["median", "99.9%", "worst", "in frame"]));
        let rows = rows.into_iter().filter(|row| !row.1.values.is_empty()).map(|(name, series, show)| {
            let [median, high, worst] = [series.quantile(0.5), series.quantile(0.999), series.worst].map(show);
            row(name, [&median, &high, &worst, &series.worst_frame.to_string()])
        });
        heading.into_iter().chain(rows).collect()
    }
}

fn row(name: &str, [median, high, worst, frame]: [&str; 4]) -> String {
    format!("{name:<16} {median:>11} {high:>11} {worst:>11} {frame:>9}")
}

/// One value for each frame, to three significant digits.
struct Series {
    values: Histogram<u64>,
    worst: u64,
    worst_frame: u64,
}

impl Default for Series {
    fn default() -> Self {
        const HOUR_IN_NANOSECONDS: u64 = 3600 * 1_000_000_000;
        let values = Histogram::new_with_max(HOUR_IN_NANOSECONDS, 3).expect("the bounds are valid");
        Series { values, worst: 0, worst_frame: 0 }
    }
}

impl Series {
    fn add(&mut self, value: u64) {
        if value > self.worst {
            (self.worst, self.worst_frame) = (value, self.values.len());
        }
        self.values.saturating_record(value);
    }

    fn add_time(&mut self, time: Duration) {
        self.add(time.as_nanos() as u64);
    }

    /// The histogram rounds up.
    fn quantile(&self, quantile: f64) -> u64 {
        self.values.value_at_quantile(quantile).min(self.worst)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_has_the_median_the_tail_and_the_worst_frame() {
        let mut stats = Stats::default();
        assert!(stats.table().is_empty());
        let draw_list = DrawList::default();
        let adding = allocation_counter::measure(|| {
            for frame in 0..2000 {
                let microseconds = match frame {
                    77 => 9000,
                    100..110 => 200,
                    _ => 100,
                };
                stats.add_frame(Duration::from_micros(microseconds), Duration::from_micros(50), &draw_list);
            }
        });
        assert_eq!(adding.count_total, 0);
        let expected = [
            "frames: 2000          median       99.9%       worst  in frame",
            "tick                0.100 ms    0.200 ms    9.000 ms        77",
            "draw                0.050 ms    0.050 ms    0.050 ms         0",
            "tick + draw         0.150 ms    0.250 ms    9.050 ms        77",
        ];
        assert_eq!(stats.table()[..4], expected);
    }
}
