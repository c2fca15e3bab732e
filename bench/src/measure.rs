use std::time::Instant;

/// What `work` gives, and the milliseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64() * 1e3)
}

/// The quickest of `rounds` results. Noise on a shared machine only ever adds time.
pub fn quickest<T>(rounds: usize, mut round: impl FnMut() -> (T, f64)) -> (T, f64) {
    let first = round();
    (1..rounds).map(|_| round()).fold(first, |best, next| if next.1 < best.1 { next } else { best })
}

/// The least of each time over `rounds` runs that do the same work step for step.
pub fn each_quickest(rounds: usize, mut round: impl FnMut() -> Vec<f64>) -> Vec<f64> {
    let first = round();
    (1..rounds).fold(first, |best, _| quicker_of_each(best, round()))
}

pub fn quicker_of_each(one: Vec<f64>, other: Vec<f64>) -> Vec<f64> {
    assert_eq!(one.len(), other.len(), "runs repeat exactly");
    one.into_iter().zip(other).map(|(one, other)| one.min(other)).collect()
}

pub fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

pub fn median_and_worst(mut times: Vec<f64>) -> String {
    times.sort_by(f64::total_cmp);
    times.last().map_or("none".into(), |worst| format!("{:.2}, {worst:.2}", times[times.len() / 2]))
}

/// The mean, the 99th percentile and the worst.
pub fn spread(mut times: Vec<f64>) -> String {
    times.sort_by(f64::total_cmp);
    let figures = [
        times.iter().sum::<f64>() / times.len() as f64,
        times[(times.len() - 1) * 99 / 100],
        times[times.len() - 1],
    ];
    figures.map(|time| format!("{time:.*}", if time < 1.0 { 2 } else { 1 })).join(", ")
}

/// Starts a Markdown table, whose column names are parted by `|`.
pub fn print_header(title: &str, columns: &str) {
    println!("\n## {title}\n\n| {columns} |\n|{}", "---|".repeat(columns.split('|').count()));
}

/// Prints columns of named cells as the rows of a table.
pub fn print_rows(columns: &[Vec<(String, String)>]) {
    for (row, (name, _)) in columns[0].iter().enumerate() {
        let cells: Vec<_> = columns.iter().map(|column| column[row].1.as_str()).collect();
        println!("| {name} | {} |", cells.join(" | "));
    }
}
