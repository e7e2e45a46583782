//! How long `chasm lsp` keeps someone waiting who types in the middle of a large program.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::table::Table;
use crate::{Bench, Result, generate};

const LINES: usize = 5000;
const TYPED: &str = "print(@actors1[0].x + sqrt(dt))";

struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    counts_cpu_time: bool,
}

pub fn report(bench: &Bench) -> Result<()> {
    let mut process = Command::new(&bench.chasm).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let output = BufReader::new(process.stdout.take().ok_or("no output")?);
    let mut server = Server { process, output, counts_cpu_time: bench.timer.counts_cpu_time };
    server.ask("initialize", json!({ "capabilities": {} }))?;
    let text = generate::program(LINES, generate::MAIN);
    let mut lines = text.lines().enumerate().skip(LINES / 2);
    let line = lines.find(|(_, line)| line.starts_with("  for i in")).ok_or("the program has no loop")?.0;
    let document = |version: usize| json!({ "uri": "untitled:large", "version": version });
    let at = |character: usize| json!({ "line": line, "character": character });
    let change = |column: usize, text: &str| {
        let changes = json!([{ "range": { "start": at(column), "end": at(column) }, "text": text }]);
        let parameters = json!({ "textDocument": document(column + text.len()), "contentChanges": changes });
        Notification::new("textDocument/didChange".into(), parameters)
    };
    let opened =
        json!({ "textDocument": { "uri": "untitled:large", "languageId": "chasm", "version": -1, "text": text } });
    server.exchange(Notification::new("textDocument/didOpen".into(), opened))?;
    server.exchange(change(0, "\n"))?;
    let mut rows = [("diagnostics", Vec::new()), ("completion", Vec::new()), ("hover", Vec::new())];
    for column in 0..TYPED.len() {
        let place = json!({ "textDocument": document(0), "position": at(column + 1) });
        rows[0].1.push(server.exchange(change(column, &TYPED[column..=column]))?);
        rows[1].1.push(server.ask("textDocument/completion", place.clone())?);
        rows[2].1.push(server.ask("textDocument/hover", place)?);
    }
    server.ask("shutdown", Value::Null)?;
    server.send(Notification::new("exit".into(), ()))?;
    server.process.wait()?;

    let title =
        format!("Milliseconds until `chasm lsp` has answered, for each key of a line typed into {LINES} lines:");
    let table = Table::new(&title, "Answer", ["Median", "Worst"]);
    for (name, times) in rows {
        table.median_and_worst(name, times);
    }
    Ok(())
}

impl Server {
    fn send(&mut self, message: impl Into<Message>) -> Result<()> {
        Ok(message.into().write(self.process.stdin.as_mut().ok_or("no input")?)?)
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Result<f64> {
        self.exchange(Request::new(1.into(), method.into(), parameters))
    }

    /// The seconds until the server's next message has been read.
    fn exchange(&mut self, message: impl Into<Message>) -> Result<f64> {
        let (start, used) = (Instant::now(), self.cpu_time()?);
        self.send(message)?;
        if let Message::Response(response) = Message::read(&mut self.output)?.ok_or("the server has ended")? {
            response.response_result.map_err(|error| error.message)?;
        }
        let elapsed = start.elapsed().as_secs_f64();
        Ok(self.cpu_time()?.zip(used).map_or(elapsed, |(after, before)| after - before))
    }

    /// Of all its threads so far, if that is what counts. Only Linux tells it for a process that is still running.
    fn cpu_time(&self) -> Result<Option<f64>> {
        let read = || -> Result<f64> {
            let mut nanoseconds = 0.0;
            for thread in std::fs::read_dir(format!("/proc/{}/task", self.process.id()))? {
                let figures = std::fs::read_to_string(thread?.path().join("schedstat"))?;
                nanoseconds += figures.split(' ').next().unwrap_or_default().parse::<f64>()?;
            }
            Ok(nanoseconds / 1e9)
        };
        self.counts_cpu_time.then(read).transpose()
    }
}
