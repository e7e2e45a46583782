//! Markdown tables. Rows are printed as they are measured, since a whole table takes minutes.

/// Wide enough for most names and labels, so that the columns also line up in a terminal.
const NAME_WIDTH: usize = 32;
const CELL_WIDTH: usize = 10;

/// It ends when it is dropped.
pub struct Table {
    widths: Vec<usize>,
}

impl Table {
    pub fn new(title: &str, corner: &str, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Table {
        let labels: Vec<_> = labels.into_iter().collect();
        let table =
            Table { widths: labels.iter().map(|label| label.as_ref().chars().count().max(CELL_WIDTH)).collect() };
        println!("{title}\n");
        table.row(corner, &labels);
        table.row(&"-".repeat(NAME_WIDTH), table.widths.iter().map(|width| "-".repeat(width - 1) + ":"));
        table
    }

    /// Cells that are left out at the end stay empty.
    pub fn row(&self, name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut cells = cells.into_iter();
        let cell = |width| format!(" {:>width$} |", cells.next().as_ref().map_or("", AsRef::as_ref));
        println!("| {name:NAME_WIDTH$} |{}", self.widths.iter().copied().map(cell).collect::<String>());
    }

    /// A row of the median and the worst of these seconds, in milliseconds.
    pub fn median_and_worst(&self, name: &str, mut seconds: Vec<f64>) {
        seconds.sort_by(f64::total_cmp);
        self.row(name, [seconds[seconds.len() / 2], seconds[seconds.len() - 1]].map(milliseconds));
    }

    /// A table of two figures a row, whose ratio has a limit.
    pub fn of_targets(title: &str) -> Table {
        Table::new(title, "This, against that", ["This", "That", "Ratio", "At most", "Met"])
    }

    pub fn target(&self, name: &str, [this, that]: [f64; 2], limit: f64) {
        let verdict = if this / that <= limit { "yes" } else { "no" };
        self.row(
            name,
            [figure(this), figure(that), format!("{:.2}", this / that), format!("{limit:.2}"), verdict.into()],
        );
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        println!();
    }
}

/// With three significant digits, or as many as the whole part has.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

pub fn milliseconds(seconds: f64) -> String {
    figure(seconds * 1000.0)
}

pub fn times(ratio: f64) -> String {
    format!("{ratio:.2}x")
}

pub fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}

#[cfg(test)]
mod tests {
    #[test]
    fn figures_keep_three_digits() {
        assert_eq!([1234.6, 12.34, 0.01234, 0.0].map(super::figure), ["1235", "12.3", "0.0123", "0.0000"]);
    }
}
