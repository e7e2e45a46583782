//! Programs of loops that may be vectorised, called with overlapping arrays, odd lengths, NaN and indices that run out.

use fastrand::Rng;

/// The arrays are attributes, so that `on_unload` shows what a fault has left in them.
const PRELUDE: &str = r##"
defstruct Pair do u :: float  n :: int end
defstruct Body do u :: float  v :: float  n :: int end
defclass Tally do n :: int  u :: float end
@ints :: [][]int = [[], [], []]
@floats :: [][]float = [[], [], []]
@pairs :: []Pair = []
@bodies :: []Body = []
@tally = Tally{}
@count = 0
@total = 0.0
@seed = 1

defp roll(n :: int) :: int do
  @seed = @seed * 16807 % 2147483647
  @seed % n
end

defp some_int(rarity :: int) :: int do
  if roll(rarity) > 0 do roll(600) - 200 else [0, -1, 1 << 31, 1 << 51, -(1 << 52) - 1, 1 << 62, 1 << 63][roll(7)] end
end

defp some_float(rarity :: int) :: float do
  if roll(rarity) > 0 do some_int(rarity) / 6.0 else [sqrt(-1.0), 1.0e308 * 9, -0.0, 0.0, 0.5, -2.5, 3.0e18][roll(7)] end
end

defp refill(length :: int, rarity :: int) do
  for row in @ints do row.clear() end
  for row in @floats do row.clear() end
  @pairs.clear()
  @bodies.clear()
  for _ in 0..length do
    for row in @ints do row.push(some_int(rarity)) end
    for row in @floats do row.push(some_float(rarity)) end
    @pairs.push(Pair{ u: some_float(rarity), n: some_int(rarity) })
    @bodies.push(Body{ u: some_float(rarity), v: some_float(rarity), n: some_int(rarity) })
  end
end

defp show() do
  line = "#{@count} #{@total:.20} #{@tally.n} #{@tally.u:.20} #{@ints}"
  for i, body in @bodies do
    line += " #{@pairs[i].n} #{body.n}"
    for x in [@floats[0][i], @floats[1][i], @floats[2][i], @pairs[i].u, body.u, body.v] do line += " #{x:.20}" end
  end
  print(line)
end

def on_unload() do show() end
"##;

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

struct Writer {
    random: Rng,
    /// The values that the turn has named so far, with whether each is a float.
    named: Vec<(String, bool)>,
    /// In percent, how often an index is other than the counter.
    irregularity: u32,
}

pub fn program(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), named: Vec::new(), irregularity: 0 };
    let (functions, calls): (String, String) =
        (0..4).map(|number| (writer.function(number), writer.calls(number))).unzip();
    format!("{PRELUDE}{functions}\ndef on_init() do\n  @seed = {}\n{calls}end\n", 1 + seed % 1_000_000)
}

impl Writer {
    fn pick<Item: Copy>(&mut self, items: &[Item]) -> Item {
        items[self.random.usize(..items.len())]
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn function(&mut self, number: usize) -> String {
        self.irregularity = self.pick(&[0, 10, 40]);
        self.named.clear();
        let (top, bottom) = self.pick(&[
            ("for i in from..to do", ""),
            ("for i in from..to do", ""),
            ("for i in from..to by 2 do", ""),
            ("i = from\n  while i < to do", "i += 1\n"),
            ("for i, item in a do\nif i < from do continue end\nif i >= to do break end\nsum += item", ""),
        ]);
        let body = self.statements(2, 5);
        format!(
            "\ndefp work{number}(a :: []int, b :: []int, x :: []float, y :: []float, from :: int, to :: int, k :: int, \
             f :: float) do\n  sum = 0\n  best = k\n  place = -1\n  total = f\n  least = 50.0\n  {top}\n{body}{bottom}  end\n  \
             print(\"#{{sum}} #{{best}} #{{place}} #{{total:.20}} #{{least:.20}}\")\nend\n"
        )
    }

    fn calls(&mut self, number: usize) -> String {
        let call = |_| {
            let (length, rarity) = (self.random.i64(30..110), self.pick(&[5, 60, 100_000]));
            let [a, b, x, y] = [(); 4].map(|()| self.random.usize(..3));
            let (from, to) = (self.random.i64(5..9), length + if self.chance(2) { 3 } else { -self.random.i64(5..9) });
            let shift = self.random.i64(-5..6);
            format!(
                "  refill({length}, {rarity})\n  work{number}(@ints[{a}], @ints[{b}], @floats[{x}], @floats[{y}], {from}, \
                 {to}, {shift}, some_float({rarity}))\n  show()\n"
            )
        };
        (0..3).map(call).collect()
    }

    fn statements(&mut self, depth: u32, most: usize) -> String {
        let outer = self.named.len();
        let text = (0..self.random.usize(1..=most)).map(|_| self.statement(depth) + "\n").collect();
        self.named.truncate(outer);
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        let is_float = self.random.bool();
        let (value, kind) = (self.value(is_float, 2), usize::from(is_float));
        match self.random.u32(..100) {
            0..40 => format!("{} {} {value}", self.element(is_float), self.pick(&["=", "=", "+=", "-=", "*="])),
            40..55 => {
                let name = format!("t{}", self.random.u32(..));
                self.named.push((name.clone(), is_float));
                format!("{name} :: {} = {value}", ["int", "float"][kind])
            }
            55..70 if depth > 0 => {
                let (condition, first) = (self.condition(1), self.statements(depth - 1, 2));
                let second =
                    if self.chance(40) { format!("else\n{}", self.statements(depth - 1, 2)) } else { String::new() };
                format!("if {condition} do\n{first}{second}end")
            }
            70..75 => {
                let (kept, limit) = (["best", "least"][kind], self.pick(&["min", "max"]));
                format!("{kept} = {limit}({kept}, {value})")
            }
            75..80 => format!("if {value} < {0} do\n{0} = {value}\nplace = i\nend", ["best", "least"][kind]),
            80..85 => {
                format!("if {} > 395 do {} end", self.element(false), self.pick(&["break", "return", "print(i)"]))
            }
            // As each assignment to a variable does in the REPL.
            85..89 => {
                let (kept, copy) =
                    [(["sum", "best"], ["@count", "b[3]"]), (["total", "least"], ["@total", "y[3]"])][kind];
                let (kept, copy) = (self.pick(&kept), self.pick(&copy));
                let change =
                    if self.chance(70) { format!("{kept} + {value}") } else { format!("max({kept}, {value})") };
                format!("{kept} = {change}\n{copy} = {kept}")
            }
            _ => {
                let sums =
                    [["sum", "sum", "@count", "@tally.n", "b[3]"], ["total", "total", "@total", "@tally.u", "y[3]"]];
                format!("{} {} {value}", self.pick(&sums[kind]), self.pick(&["+=", "+=", "-="]))
            }
        }
    }

    fn element(&mut self, is_float: bool) -> String {
        const INDICES: [&str; 12] = [
            "i + 1",
            "i - 1",
            "i + 4",
            "i - 3",
            "i + k",
            "i + k",
            "2",
            "(i + 9) % to",
            "min(i + 2, to)",
            "max(i - 9, 0)",
            "i * 2 % to",
            "i & 15",
        ];
        let index = if self.chance(self.irregularity) { self.pick(&INDICES) } else { "i" };
        let places: &[&str] = match is_float {
            true => &["x[_]", "x[_]", "y[_]", "y[_]", "@floats[1][_]", "@pairs[_].u", "@bodies[_].u", "@bodies[_].v"],
            false => &["a[_]", "a[_]", "b[_]", "b[_]", "@ints[1][_]", "@pairs[_].n", "@bodies[_].n"],
        };
        self.pick(places).replace('_', index)
    }

    fn condition(&mut self, depth: u32) -> String {
        if depth > 0 && self.chance(35) {
            let joint = self.pick(&["and", "or", "and not"]);
            return format!("({} {joint} ({}))", self.condition(depth - 1), self.condition(depth - 1));
        }
        let is_float = self.random.bool();
        format!("{} {} {}", self.value(is_float, 1), self.pick(&COMPARISONS), self.value(is_float, 0))
    }

    /// In a form, `I` is an int, `F` a float and `C` a condition.
    fn value(&mut self, is_float: bool, depth: u32) -> String {
        const INTS: [&str; 27] = [
            "I + I",
            "I - I",
            "I * I",
            "I * 3",
            "I * 8",
            "I / 7",
            "I / 4",
            "I % 10",
            "I % 16",
            "I / 100000",
            "I / -3",
            "I / (I | 1)",
            "I % (k + 6)",
            "I & I",
            "I | I",
            "I ^ I",
            "I << 5",
            "I >> 3",
            "I >> 8 & 255",
            "(I & 255) * (I & 255) / 255",
            "to_int(min(I, I))",
            "to_int(max(I, I))",
            "to_int(abs(I))",
            "to_int(F)",
            "-I",
            "if C do I else I end",
            "case I & 3 do\nwhen 0 -> I\nwhen 1 -> 5\n_ -> I\nend",
        ];
        const FLOATS: [&str; 17] = [
            "F + F",
            "F - F",
            "F * F",
            "F / F",
            "F * 0.3",
            "-F",
            "abs(F)",
            "sqrt(F)",
            "min(F, F)",
            "max(F, F)",
            "clamp(F, -9.0, 9.0)",
            "floor(F) * 0.5",
            "ceil(F) * 0.5",
            "round(F) * 0.5",
            "to_float(I)",
            "F * sin(f)",
            "if C do F else F end",
        ];
        if depth == 0 || self.chance(20) {
            let named = self.named.iter().filter(|named| named.1 == is_float).map(|named| named.0.clone());
            return match (self.random.u32(..10), self.random.choice(Vec::from_iter(named))) {
                (0..3, Some(name)) => name,
                (3..6, _) if is_float => self.pick(&["f", "f", "1.5", "0.0", "-20.25", "to_float(i)"]).into(),
                (3..6, _) => self.pick(&["k", "i", "i", "0", "1", "100", "from", "best"]).into(),
                _ => self.element(is_float),
            };
        }
        let form = self.pick(if is_float { &FLOATS } else { &INTS });
        let part = |letter| match letter {
            'I' | 'F' => format!("({})", self.value(letter == 'F', depth - 1)),
            'C' => self.condition(depth - 1),
            other => other.into(),
        };
        format!("({})", form.chars().map(part).collect::<String>())
    }
}
