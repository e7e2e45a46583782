//! Writes large Chasm programs, the same ones every time.
//!
//! A program is a tree of systems, each with its own types, attributes and functions. A system calls its two children,
//! so every function is reachable. How deep the calls go depends on `args()`, which no compiler can know; without
//! arguments only the first system runs.

/// What [`MAIN`] prints.
pub const OUTPUT: &str = "true\n";

// In these templates `$id` is the system's number and each `$n` is a new small constant.

const DECLARATIONS: &str = "\
enum State$id { Idle, Moving(float), Hurt(int) }
defstruct Actor$id do
  x :: float = $n.5
  y :: float = 0.0
  hp :: int = $n
  state :: State$id
end
@actors$id = array_fixed(2, Actor$id{})
@score$id = $n
";

/// Pieces of a function body. Each may use the parameters `n` and `dt`, and changes `total`.
const STATEMENTS: &[&str] = &[
    "  for i in 0..n do
    total += (i * $n + total) % $n
  end
",
    "  if total > $n and n != $n do
    total -= n * $n
  elsif dt < 0.$n do
    total = max(total, $n) + @score$id
  else
    @score$id += 1
  end
",
    "  for actor in @actors$id do
    actor.x += cos(actor.y) * dt * $n.0
    if actor.x > $n.0 do actor.state = State$id.Hurt(n) end
    total += actor.hp
  end
",
    "  total += case @actors$id[0].state do
    when Idle -> $n
    when Moving(speed) -> to_int(speed * dt)
    when Hurt(damage) -> damage * $n
  end
",
    r#"  label = "wave #{n}: #{total} of $n"
  if label.contains("$n") do total += label.len end
"#,
    "  moved = @actors$id[1] with { y: lerp(dt, $n.0, 0.25), state: State$id.Moving(dt) }
  @actors$id[1] = moved
  total += to_int(sqrt(moved.x * moved.x + moved.y * moved.y))
",
    "  queue = [n, total % $n, $n]
  while queue.len > 1 do
    total += queue.pop()
    if total % $n == 0 do break end
  end
",
    r#"  @stock["item $n"] += n
  total += @stock.get_or("item $n", $n)
"#,
    "  total = match total % $n { 0 => n, 1 => total + $n, _ => bit_xor(total, $n) }
",
];

const SHARED: &str = "@stock :: map[string]int = map_new()\n";

/// An entry point that runs only the first system.
pub const MAIN: &str = "\
def main() do
  system0(args().len)
  print(@score0 > 0)
end
";

/// A program of at least `lines` lines, and less than one system more. None is blank or a comment.
/// `entry` is its entry points, which call `system0`.
pub fn program(lines: usize, entry: &str) -> String {
    let mut random = Random(1);
    let mut systems = Vec::new();
    let mut written = 1 + entry.lines().count();
    while written < lines {
        let system = open_system(systems.len(), &mut random);
        // Its closing lines, and the line that calls it.
        written += system.lines().count() + 2 + usize::from(!systems.is_empty());
        systems.push(system);
    }

    let mut source = [SHARED, entry].concat();
    for (id, system) in systems.iter().enumerate() {
        source += system;
        for child in (2 * id + 1..systems.len()).take(2) {
            source += &format!("  if depth > 0 do total += system{child}(depth - 1) end\n");
        }
        source += "  total\nend\n";
    }
    source
}

/// A system whose last function is left open, since its children are not known yet.
fn open_system(id: usize, random: &mut Random) -> String {
    let mut template = String::from(DECLARATIONS);
    let steps = 2 + random.below(5);
    for step in 0..steps {
        template += &format!("defp step$id_{step}(n :: int, dt :: float) :: int do\n  total = n + $n\n");
        for _ in 0..1 + random.below(7) {
            template += STATEMENTS[random.below(STATEMENTS.len())];
        }
        template += "  total\nend\n";
    }
    template += "def system$id(depth :: int) :: int do\n  total = depth\n";
    for step in 0..steps {
        template += &format!("  total += step$id_{step}(total % $n, depth * 0.$n)\n");
    }

    let template = template.replace("$id", &id.to_string());
    let mut pieces = template.split("$n");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| text + &(2 + random.below(97)).to_string() + piece)
}

/// The generator that the benchmarks use.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0 * 16807 % 2147483647;
        self.0 as usize % limit
    }
}
