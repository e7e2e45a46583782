//! How quickly hot reload, the REPL and rewinding answer.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use crate::table::Table;
use crate::{Bench, Result, generate};

const RELOADS: usize = 1000;
const EARLIER_LINES: usize = 2000;
const SAMPLES: usize = 101;

/// Its first frame after each reload prints its version.
const GAME: &str = "\
@has_drawn = false
@frames :: persistent = 0
def on_draw() do
  system0(args().len)
  @frames += 1
  if not @has_drawn do print(VERSION) end
  @has_drawn = true
end
";

const HOT_LOOP: &str = "total = 0  cells = array_fixed(1000, 1)  \
for round in 0..400000 do for i in 0..1000 do total += bit_and(cells[i] * round + i, 1023) end end  print(total)";

const CROWD: &str = "\
defclass Agent do x :: float  speed :: float end
@agents :: []Agent = []
def on_init() do for i in 0..100000 do @agents.push(Agent{ speed: rand() }) end end
def on_draw() do for agent in @agents do agent.x += agent.speed end end
";

const MINUTE: usize = 3600;
const JUMPS: usize = 21;

pub fn report(bench: &Bench) -> Result<()> {
    let table = Table::new("Milliseconds until the answer is read from a pipe:", "What", ["Median", "Worst"]);
    let (times, megabytes) = reload(bench, "watch", 1000, RELOADS)?;
    table.median_and_worst("`watch`: save to first new frame, 1,000 lines", times);
    table.median_and_worst("The same with 10,000 lines", reload(bench, "watch", 10_000, 21)?.0);
    table.median_and_worst("The same in the console, 1,000 lines", reload(bench, "repl", 1000, SAMPLES)?.0);

    let mut repl = Conversation::start(Command::new(&bench.chasm).arg("repl"))?;
    table.median_and_worst("A REPL line", repl.sample("1 + NUMBER")?);
    repl.ask("map = tilemap_new(1000, 1000, 16)  map.fill(:terrain, 0, 0, 1000, 1000, 1)  map.width")?;
    table.median_and_worst("The same beside a 1000 x 1000 map", repl.sample("map.get(:terrain, NUMBER, 7)")?);
    for line in 0..EARLIER_LINES / 4 {
        repl.ask(&format!(
            "v{line} = {line}\n@a{line} = [v{line}]\ndef f{line}(n :: int) :: int do n + @a{line}[0] end\nf{line}(1)"
        ))?;
    }
    table.median_and_worst("The same after 2,000 lines", repl.sample("fNUMBER(vNUMBER)")?);
    let platformer = bench.folder.join("../examples/platformer/main.chasm");
    let mut console = Conversation::console(bench, &platformer)?;
    let before = console.resident_megabytes();
    // Checkpoints follow the real time.
    for _ in 0..60 {
        console.ask(&format!(":tick {}\n:type 0", MINUTE / 60))?;
        std::thread::sleep(Duration::from_secs(1));
    }
    let minute = console.resident_megabytes().zip(before).map_or(f64::NAN, |(after, before)| after - before);
    table.median_and_worst("`:rewind` within a minute of the platformer", console.jumps()?);
    let mut crowd = Conversation::console(bench, &bench.write("crowd.chasm", CROWD)?)?;
    crowd.ask(&format!(":tick {MINUTE}\n:type 0"))?;
    table.median_and_worst("The same with 100,000 instances", crowd.jumps()?);
    drop(table);

    let table = Table::of_targets("Live programming against its baselines:");
    let file = bench.write("loop.chasm", HOT_LOOP)?;
    let run = bench.timer.best(&mut [bench.run(&file)], None)?[0];
    let mut repl = Conversation::start(Command::new(&bench.chasm).arg("repl"))?;
    let [typed] = bench.timer.least(|| Ok([repl.ask(HOT_LOOP)?]))?;
    table.target("A hot loop in the REPL, against `run` (ms)", [typed * 1e3, run * 1e3], 1.5);
    table.target("Resident MB after 1,000 reloads, against 100", [megabytes[RELOADS - 1], megabytes[99]], 1.2);
    table.target("MB for a minute of the platformer's past, against 50", [minute, 50.0], 1.0);
    let mut commands = ["watch", "run"].map(|command| {
        let mut game = Command::new(&bench.chasm);
        game.args([command, "--headless", "--frames", &MINUTE.to_string()]).arg(&platformer);
        game
    });
    let times = bench.timer.best(&mut commands, None)?;
    let added = (times[0] - times[1]).max(0.0) * 1e3 / MINUTE as f64;
    table.target("What `watch` adds to its frame, against a frame (ms)", [added, 1e3 / 60.0], 0.05);
    Ok(())
}

/// The seconds that each reload took, and the resident megabytes after it.
fn reload(bench: &Bench, command: &str, lines: usize, count: usize) -> Result<(Vec<f64>, Vec<f64>)> {
    let source = generate::program(lines, GAME);
    let save = |version: usize| bench.write("live.chasm", source.replace("VERSION", &version.to_string()));
    let mut game = Conversation::start(Command::new(&bench.chasm).args([command, "--headless"]).arg(save(0)?))?;
    game.answer()?;
    let (mut times, mut megabytes) = (Vec::new(), Vec::new());
    for version in 1..=count {
        let began = Instant::now();
        save(version)?;
        while game.answer()? != version.to_string() {}
        times.push(began.elapsed().as_secs_f64());
        megabytes.push(game.resident_megabytes().unwrap_or(f64::NAN));
    }
    Ok((times, megabytes))
}

struct Conversation {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Conversation {
    fn start(command: &mut Command) -> Result<Conversation> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        Ok(Conversation { child, answers })
    }

    /// With a game that runs only when it is told to.
    fn console(bench: &Bench, game: &std::path::Path) -> Result<Conversation> {
        let mut command = Command::new(&bench.chasm);
        let mut console = Conversation::start(command.args(["repl", "--saves"]).arg(bench.scratch.path()))?;
        console.ask(&format!(":load {}\n:type 0", game.display()))?;
        Ok(console)
    }

    /// The seconds for each of some jumps, which go back through a minute.
    fn jumps(&mut self) -> Result<Vec<f64>> {
        let mut random = generate::Random(1);
        (0..JUMPS).map(|_| self.ask(&format!(":rewind {}\n:type 0", 1 + random.below(MINUTE / JUMPS)))).collect()
    }

    fn answer(&mut self) -> Result<String> {
        Ok(self.answers.next().ok_or("chasm has ended")??)
    }

    /// The seconds until one line comes back.
    fn ask(&mut self, code: &str) -> Result<f64> {
        let began = Instant::now();
        self.child.stdin.as_ref().ok_or("no pipe")?.write_all(format!("{code}\n").as_bytes())?;
        self.answer().map(|_| began.elapsed().as_secs_f64())
    }

    fn sample(&mut self, code: &str) -> Result<Vec<f64>> {
        (0..SAMPLES).map(|number| self.ask(&code.replace("NUMBER", &(number % 100).to_string()))).collect()
    }

    /// Only Linux tells.
    fn resident_megabytes(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        Some(line.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
