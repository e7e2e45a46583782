//! `chasm dap`: the Debug Adapter Protocol on standard input and output.
//!
//! The program runs on the main thread, which its window needs. Another reads the editor's requests. It answers those
//! that need no program, and passes the others on to the [`Debugger`], which the program calls between its statements.

mod breakpoints;
mod debugger;
mod lines;
mod reception;
mod stepping;
mod stop;
mod wire;

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, mpsc};

use chasm::{Color, Sources};
use chasm_platform::process;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::arguments::{self, Run};
use crate::home::Home;
use crate::{Failed, launch, options, tell};
use debugger::Debugger;
use reception::Shared;
use wire::Request;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Launch {
    program: PathBuf,
    #[serde(default)]
    args: Vec<String>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    stop_on_entry: bool,
    #[serde(default)]
    no_debug: bool,
}

pub fn serve() -> Result<(), Failed> {
    process::divert(|is_error, bytes| {
        wire::output(if is_error { "stderr" } else { "stdout" }, &String::from_utf8_lossy(bytes))
    });
    let (shared, (sender, requests)) = (Arc::new(Shared::default()), mpsc::channel::<Request>());
    let reception = std::thread::spawn({
        let shared = shared.clone();
        move || reception::receive(&shared, &sender)
    });
    let (mut launched, mut is_configured) = (None, false);
    let (launch_arguments, run) = loop {
        if let Some(launched) = launched.take_if(|_| is_configured) {
            break launched;
        }
        let Ok(request) = requests.recv() else { return Ok(()) };
        request.respond(match request.command.as_str() {
            "launch" if launched.is_none() => {
                prepare(&request).map(|prepared| launched = Some(prepared)).map(|()| Value::Null)
            }
            "configurationDone" => {
                is_configured = true;
                Ok(Value::Null)
            }
            _ => Err("no program is running".into()),
        });
    };
    let Launch { stop_on_entry, no_debug, .. } = launch_arguments;
    let debugger = (!no_debug).then(|| Rc::new(Debugger::new(shared, requests, stop_on_entry)) as _);
    let code = launch(run, debugger).map_or_else(|Failed(code)| code, |()| 0);
    wire::event("exited", json!({ "exitCode": code }));
    wire::event("terminated", json!({}));
    // It ends the process, once the editor has let go.
    _ = reception.join();
    Ok(())
}

fn prepare(request: &Request) -> Result<(Launch, Run), String> {
    let launch: Launch = request.arguments()?;
    if let Some(folder) = &launch.cwd {
        std::env::set_current_dir(folder).map_err(|error| format!("cannot go to {}: {error}", folder.display()))?;
    }
    let file = Home::of(&launch.program).map_err(|_| format!("cannot run {}", launch.program.display()))?.file;
    let sources = Sources::from_file(&file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let report = chasm::check(sources, &options());
    if report.has_errors() {
        tell(&report.render(Color::Never));
        return Err(format!("{} has errors:\n{report}", file.display()));
    }
    let mut run = arguments::parse_run(&file, &launch.args)?;
    // Nobody would see a headless game waiting for a save.
    run.ends_at_fault = run.flags.headless && !run.watch;
    run.watch |= report.is_game() || run.flags.engine.is_some();
    Ok((launch, run))
}
