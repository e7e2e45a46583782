//! Refs and loop variables whose elements move and are removed meanwhile.
//!
//! Following an element wherever it goes is what an instance does by itself. So the plain twin's elements are instances,
//! it takes no refs, and its loops search for the first element that has not had its turn.

use crate::generator::Generator;
use crate::twins::either;

const DEEPEST_USE: usize = 3;

#[derive(Clone)]
struct Scene {
    /// The type of the elements, which nothing else in the program moves.
    cell: String,
    is_map: bool,
    /// The names of the refs and loop variables in scope.
    elements: Vec<String>,
    /// Each is a ref to an element's `count`.
    counts: Vec<String>,
    /// Those of the loops that are running, whether or not they are in scope.
    loop_variables: Vec<String>,
    depth: usize,
}

impl Scene {
    fn container(&self) -> String {
        format!("{}{}", if self.is_map { "map[int]" } else { "[]" }, self.cell)
    }
}

impl Generator {
    /// Gives the call of a new function, which uses nothing from the rest of the program.
    pub fn moving_elements(&mut self) -> String {
        let (cell, function) = (self.name("Cell"), self.name("follow"));
        let (elements, counts, loop_variables) = Default::default();
        let scene = Scene { cell: cell.clone(), is_map: self.chance(30), elements, counts, loop_variables, depth: 0 };
        let (container, keyword) = (scene.container(), either("defstruct", "defclass"));
        let (add, ids, empty) = match scene.is_map {
            true => ("cells[cell.id] = cell", "cells.keys()".to_string(), "map_new()"),
            false => ("cells.push(cell)", "ids".to_string(), "[]"),
        };
        let (length, uses) = (self.between(1, 7), self.repeat(1, 3, |this| this.use_of_elements(&scene)).join("\n"));
        self.attributes_first.push(format!("@last_{cell} = 0"));
        self.hoisted.push(format!(
            "{keyword} {cell} do\nid :: int\ntrail :: string\ncount :: int\nend\n\
             defp new_{cell}() :: {cell} do\n@last_{cell} += 1\n{cell}{{ id: @last_{cell} }}\nend\n\
             defp add_{cell}(cells :: {container}) do\ncell = new_{cell}()\n{add}\nend\n\
             defp ids_{cell}(cells :: {container}) :: []int do\n\
             ids :: []int = []\nfor _, cell in cells do ids.push(cell.id) end\n{ids}\nend\n\
             defp {function}() do\ncells :: {container} = {empty}\nfor _ in 0..{length} do add_{cell}(cells) end\n\
             {uses}\nprint(cells)\nend"
        ));
        format!("{function}()")
    }

    fn use_of_elements(&mut self, scene: &Scene) -> String {
        let scene = Scene { depth: scene.depth + 1, ..scene.clone() };
        if self.chance(50) { self.loop_over_elements(scene) } else { self.call_with_refs(scene) }
    }

    /// An index or key that is there, unless the container is empty.
    fn position(&mut self, scene: &Scene) -> String {
        let index = format!("{} % cells.len", self.below(7));
        if scene.is_map { format!("ids_{}(cells)[{index}]", scene.cell) } else { index }
    }

    fn call_with_refs(&mut self, outer: Scene) -> String {
        let (function, cell) = (self.name("take"), &outer.cell);
        let mut scene = Scene { elements: Vec::new(), counts: Vec::new(), ..outer.clone() };
        let (mut parameters, mut arguments) = (vec![format!("cells :: {}", outer.container())], vec!["cells".into()]);
        for _ in 0..self.between(1, 3) {
            let passed_on = self.pick_if_any(&outer.elements).filter(|_| self.chance(50));
            let (name, element) =
                (self.name("place"), passed_on.unwrap_or_else(|| format!("cells[{}]", self.position(&outer))));
            if self.chance(25) {
                parameters.push(format!("{name} :: {}", either("ref int", cell)));
                arguments.push(element + &either(".count", ""));
                scene.counts.push(name + &either("", ".count"));
            } else {
                parameters.push(format!("{name} :: {}{cell}", either("ref ", "")));
                arguments.push(element);
                scene.elements.push(name);
            }
        }
        if self.chance(25) {
            parameters.push("unused :: int".into());
            arguments.push(format!("(if true do\n{}\n0\nelse\n0\nend)", self.movement(&outer)));
        }
        let body = self.actions(&scene);
        self.hoisted.push(format!("defp {function}({}) do\n{body}\nend", parameters.join(", ")));
        format!("if cells.len > 0 do\n{function}({})\nend", arguments.join(", "))
    }

    fn loop_over_elements(&mut self, mut scene: Scene) -> String {
        let (index, element, waiting) = (self.name("index"), self.name("element"), self.name("waiting"));
        scene.elements.push(element.clone());
        scene.loop_variables.push(element.clone());
        let body = format!("{}\n{element}.count += 1\nprint({index})", self.actions(&scene));
        let header = format!("for {index}, {element} in cells do");
        let search = format!(
            "{waiting} = cells.copy()\nwhile true do\n{index} = 0\n\
             while {index} < cells.len and not {waiting}.contains(cells[{index}]) do {index} += 1 end\n\
             if {index} == cells.len do break end\n\
             {element} = cells[{index}]\n{waiting}.remove({waiting}.index_of({element}))"
        );
        format!(
            "if cells.len < 12 do\n{}\n{body}\nend\nend",
            if scene.is_map { header } else { either(header, search) }
        )
    }

    fn actions(&mut self, scene: &Scene) -> String {
        let mut lines = self.repeat(1, 5, |this| {
            let action = match this.below(10) {
                0..4 => this.movement(scene),
                4 if scene.depth < DEEPEST_USE => this.use_of_elements(scene),
                5 => format!("if cells.len > 0 do\ncells[{}].count += 100\nend", this.position(scene)),
                _ => this.access(scene),
            };
            match this.pick_if_any(&scene.elements).filter(|_| this.chance(40)) {
                Some(element) => format!("if {element}.id % {} == 0 do\n{action}\nend", this.between(2, 3)),
                None if this.chance(15) => either("[0].any(fn(_) ->\n", "") + &action + &either("\nfalse\nend)", ""),
                None => action,
            }
        });
        lines.extend(scene.elements.iter().chain(&scene.counts).map(|place| format!("print({place})")));
        lines.join("\n")
    }

    fn access(&mut self, scene: &Scene) -> String {
        let Some(element) = self.pick_if_any(&scene.elements).filter(|_| scene.counts.is_empty() || self.chance(50))
        else {
            return format!("{} += {}", self.pick(&scene.counts), self.between(1, 9));
        };
        match self.below(4) {
            0 => format!("{element}.trail += \"{}\"", self.below(10)),
            1 => format!("print({element})"),
            2 => format!("{element}.count += (if true do\n{}\n3\nelse\n0\nend)", self.movement(scene)),
            _ => format!("{element}.count = {element}.count * 3 % 1000 + 1"),
        }
    }

    /// Changes the container, perhaps from where the compiler has to look for it.
    fn movement(&mut self, scene: &Scene) -> String {
        let own = self.pick_if_any(&scene.elements).filter(|_| self.chance(60));
        let change = if scene.is_map { self.map_movement(scene, &own) } else { self.array_movement(scene, &own) };
        let (helper, container) = (self.name("change"), scene.container());
        let change = format!("if cells.len > 0 and cells.len < 30 do\n{change}\nend");
        let id = own.map_or("0".into(), |element| element + ".id");
        let closure = format!("fn(id :: int) ->\n{change}\nreturn\nend");
        match self.below(4) {
            0 => format!("{helper} = {closure}\n{helper}({id})"),
            1 => format!("{helper} = [{closure}]\n{helper}[0]({id})"),
            2 => {
                self.hoisted.push(format!("defp {helper}(cells :: {container}, id :: int) do\n{change}\nend"));
                format!("{helper}(cells, {id})")
            }
            _ => format!("id = {id}\n{change}"),
        }
    }

    fn map_movement(&mut self, scene: &Scene, own: &Option<String>) -> String {
        let add = format!("add_{}(cells)", scene.cell);
        match self.below(10) {
            0..3 if own.is_some() => "cells.del(id)".into(),
            0..5 => format!("cells.del({})", self.position(scene)),
            5..7 => format!("for _ in 0..20 do\n{add}\ncells.del(@last_{})\nend", scene.cell),
            7 => "cells.clear()".into(),
            _ => add,
        }
    }

    /// A loop promises a turn to each element only under some changes, so it gets no others.
    fn array_movement(&mut self, scene: &Scene, own: &Option<String>) -> String {
        let (cell, first, second) = (&scene.cell, self.position(scene), self.position(scene));
        let is_free = scene.loop_variables.is_empty();
        let remove_own = |method: &str| {
            format!("if ids_{cell}(cells).contains(id) do cells.{method}(ids_{cell}(cells).index_of(id)) end")
        };
        match self.below(if is_free { 16 } else { 8 }) {
            0..3 if is_free || scene.loop_variables == own.as_slice() => remove_own("swap_remove"),
            0..5 if own.is_some() => remove_own("remove"),
            5 | 13 => format!("cells.remove_if(fn(cell) -> cell.id % 3 == {} end)", self.below(3)),
            0..5 => format!("cells.remove({first})"),
            6..8 => format!("for _ in 0..{} do add_{cell}(cells) end", self.pick(&[1, 1, 9])),
            8 => format!("cells.insert({first}, new_{cell}())"),
            9 => format!("cells.swap_remove({first})"),
            10 => format!("cells.swap({first}, {second})"),
            11 => "cells.reverse()".into(),
            12 => "cells.pop()".into(),
            14 => "cells.sort_by(fn(cell) -> cell.id * 7 % 5 end)".into(),
            _ => "cells.clear()".into(),
        }
    }
}
