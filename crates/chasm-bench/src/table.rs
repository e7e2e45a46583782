//! Markdown tables. Rows are printed as they are measured, since a whole table takes minutes.

/// Wide enough for the names and labels in use, so that the columns also line up in a terminal.
const NAME_WIDTH: usize = 16;
const CELL_WIDTH: usize = 12;

pub fn heading(title: &str, corner: &str, labels: impl IntoIterator<Item = impl AsRef<str>>) {
    let labels: Vec<_> = labels.into_iter().collect();
    println!("{title}\n");
    row(corner, &labels);
    row(&"-".repeat(NAME_WIDTH), labels.iter().map(|_| "-".repeat(CELL_WIDTH - 1) + ":"));
}

pub fn row(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) {
    let cells: String = cells.into_iter().map(|cell| format!(" {:>CELL_WIDTH$} |", cell.as_ref())).collect();
    println!("| {name:NAME_WIDTH$} |{cells}");
}
