//! The saved form of a map. It is a released file format, and the model is not: a change to the model stops here at
//! compile time. A renamed field keeps its saved name through `#[serde(rename)]`, and a new one needs a default.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::convert::{Base64, Boxed, SavedForm, saved_enums, saved_structs};
use crate::{rules, view};

type Rgba = [u8; 4];
type Point = [f64; 2];

saved_structs! {
    struct Map for crate::Tilemap {
        width: u32,
        height: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        endless: Option<ChunkStates>,
        tile_size: [u32; 2],
        orientation: Orientation,
        draws_backwards: [bool; 2],
        origin: Option<[i32; 2]>,
        pixel_origin: Point,
        parallax_origin: Point,
        background: Option<Rgba>,
        #[serde(default, skip_serializing_if = "is_default")]
        is_cropped: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        overhang: [u32; 2],
        layers: Vec<Layer>,
        tilesets: Box<[Tileset]>,
        properties: Properties,
        rules: Rules,
        look: Look,
    }
    unsaved { rearrangements, detail_bytes, document }

    struct Stagger for crate::Stagger {
        columns: bool,
        even: bool,
    }

    struct Layer for crate::Layer {
        name: String,
        groups: Vec<String>,
        class: String,
        visible: bool,
        opacity: f64,
        tint: Rgba,
        #[serde(default = "normal", skip_serializing_if = "is_normal")]
        mode: Mode,
        offset: Point,
        parallax: Point,
        #[serde(default, skip_serializing_if = "is_default")]
        scales_with_parallax: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        crop: Option<Area>,
        properties: Properties,
        grid: GridSize,
        cell_size: [u32; 2],
        content: Content,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        auto: Option<Boxed<AutoLayer>>,
    }
    unsaved { loaded_as, is_watched }

    struct AutoLayer for crate::AutoLayer {
        source: Option<usize>,
        blocker: Option<usize>,
        rules: Box<[AutoRule]>,
        inset: [i32; 2],
        crop: Area,
        owners: Box<[[u32; 3]]>,
        redone: BTreeMap<u32, Vec<(u32, PlacedTile)>>,
    }
    unsaved { measures }

    struct AutoRule for crate::AutoRule {
        seed: i64,
        terms: Vec<Term>,
        outside: Option<u32>,
        chance: f64,
        patches: Option<(i64, f64)>,
        may_flip: [bool; 2],
        modulo: [u32; 2],
        phase: [i32; 2],
        checker: Option<usize>,
        breaks: bool,
        stamps: Vec<Stamp>,
        opacity: f32,
        shifts: [[i32; 2]; 2],
    }

    struct Term for crate::Term {
        step: [i32; 2],
        values: Vec<u32>,
        is_wanted: bool,
    }

    struct Stamp for crate::Stamp {
        tiles: Vec<([i32; 2], Cell)>,
        is_opaque: bool,
    }

    struct Area for view::Area {
        min: Point,
        max: Point,
    }

    struct PlacedTile for crate::PlacedTile {
        position: [i64; 2],
        cell: Cell,
        opacity: f32,
    }

    struct Object for crate::Object {
        id: u32,
        name: String,
        class: String,
        position: Point,
        size: Point,
        rotation: f64,
        visible: bool,
        #[serde(default = "opaque", skip_serializing_if = "is_opaque")]
        opacity: f64,
        shape: Shape,
        #[serde(default = "stretched", skip_serializing_if = "is_stretched")]
        fit: Fit,
        properties: Properties,
    }

    struct Image for crate::Image {
        path: PathBuf,
        size: [u32; 2],
        transparent: Option<[u8; 3]>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        embedded: Option<Base64>,
    }
    unsaved { broken }

    struct Tileset for crate::Tileset {
        name: String,
        first_id: u32,
        source: Option<PathBuf>,
        tile_size: [u32; 2],
        atlas: Option<Image>,
        margin: u32,
        spacing: u32,
        offset: [i32; 2],
        object_anchor: Option<Point>,
        fits_cell: bool,
        keeps_aspect: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        isometric_grid: Option<[u32; 2]>,
        tiles: BTreeMap<u32, Tile>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        terrain_sets: Vec<TerrainSet>,
        properties: Properties,
    }

    struct TerrainSet for crate::TerrainSet {
        name: String,
        terrains: Vec<(String, f64)>,
        tiles: Vec<TerrainTile>,
        may_flip: [bool; 2],
        may_turn: bool,
        prefers_unturned: bool,
    }

    struct TerrainTile for crate::TerrainTile {
        tile: u32,
        terrains: [u8; 8],
        probability: f64,
    }

    struct Tile for crate::Tile {
        class: String,
        image: Option<(Image, [u32; 4])>,
        animation: Vec<Frame>,
        shapes: Vec<Object>,
        properties: Properties,
    }

    struct Frame for crate::Frame {
        tile: u32,
        milliseconds: u32,
    }

    struct Rules for rules::Rules {
        kinds: Kinds,
        solid_edges: [[bool; 2]; 2],
        solid_layer: Option<usize>,
        #[serde(default, skip_serializing_if = "is_default")]
        also_solid: Vec<usize>,
        cost_layer: Option<usize>,
        autotiles: Vec<Vec<Autotile>>,
        #[serde(default, skip_serializing_if = "Fields::is_empty")]
        fields: Fields,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        solids: Option<Solids>,
    }
    unsaved { plain_layer, shapes, scratch }

    struct Solids for rules::Solids {
        all: Vec<Solid>,
        last_id: i64,
        round: i64,
        is_open: bool,
    }
    unsaved { tree, removed }

    struct Solid for rules::Solid {
        id: i64,
        position: Point,
        size: Point,
        is_one_way: bool,
        is_removed: bool,
        from: Point,
        round: i64,
    }

    struct Goals for rules::Goals {
        places: Vec<[i64; 2]>,
        ways: Ways,
        max_cost: Option<f64>,
    }

    struct Kind for rules::Kind {
        form: Option<Form>,
        opaque: Option<bool>,
        cost: Option<u8>,
    }

    struct Autotile for rules::Autotile {
        id: u32,
        sheet: Vec<u32>,
        other_ids: Vec<u32>,
        joins_outside: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        is_dual: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        terrain: Option<String>,
    }
    unsaved { brush }

    struct Look for view::Look {
        tints: GridSize,
        #[serde(default, skip_serializing_if = "is_default")]
        base_tint: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        has_smooth_tints: bool,
        animations: BTreeMap<u32, Animation>,
        parallax_from_corner: bool,
    }
    unsaved { atlas_texture, caches }

    struct Animation for view::Animation {
        frames: Vec<u32>,
        milliseconds: f64,
    }
}

saved_enums! {
    enum Orientation for crate::Orientation {
        Orthogonal,
        Isometric,
        Staggered(stagger: Stagger),
        Hexagonal { stagger: Stagger, side: u32, },
    }

    enum Content for crate::Content {
        Cells,
        Objects { objects: Box<[Object]>, sorted_by_y: bool, },
        Image { image: Image, repeat: [bool; 2], },
        Placed {
            tiles: Box<[PlacedTile]>,
            values: Option<Vec<(u32, Rgba)>>,
            #[serde(default, skip_serializing_if = "is_default")]
            hides_values: bool,
        },
    }

    enum Shape for crate::Shape {
        Rectangle,
        Ellipse,
        Capsule,
        Point,
        Polygon(points: Vec<Point>),
        Polyline(points: Vec<Point>),
        Text(text: String),
        Tile(cell: Cell),
    }

    enum Fit for crate::Fit {
        Stretched,
        Aligned { scale: f64, pivot: Point, is_cropped: bool, },
        Repeated { borders: [[u32; 2]; 2], },
    }

    enum Property for crate::Property {
        Bool(truth: bool),
        Int(number: i64),
        Float(number: f64),
        String(text: String),
        Color(color: Rgba),
        File(path: String),
        Object(id: u32),
        Class { name: String, members: Properties, },
        List(items: Vec<Property>),
    }

    enum Mode for crate::Mode {
        Normal,
        Add,
        Multiply,
        Screen,
    }

    enum Ways for rules::Ways {
        Four,
        Six,
        Eight,
    }

    enum Form for rules::Form {
        Passable,
        Solid,
        OneWay,
        Slope { left: f64, right: f64, },
    }
}

#[derive(Deserialize, Serialize)]
pub(super) struct Cell(u32);

impl SavedForm for Cell {
    type Model = crate::Cell;

    fn pack(cell: &crate::Cell) -> Cell {
        Cell(cell.0)
    }

    fn unpack(self) -> crate::Cell {
        crate::Cell(self.0)
    }
}

#[derive(Deserialize, Serialize)]
pub(super) struct GridSize {
    width: u32,
    height: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    endless: bool,
}

impl SavedForm for GridSize {
    type Model = crate::Grid;

    fn pack(grid: &crate::Grid) -> GridSize {
        GridSize { width: grid.width(), height: grid.height(), endless: grid.is_endless() }
    }

    fn unpack(self) -> crate::Grid {
        if self.endless { crate::Grid::endless() } else { crate::Grid::new(self.width, self.height) }
    }
}

/// Each chunk's column and row of chunks, and whether it has been edited.
#[derive(Default, Deserialize, Serialize)]
pub(super) struct ChunkStates(Vec<(i64, i64, bool)>);

impl SavedForm for ChunkStates {
    type Model = crate::ChunkStates;

    fn pack(states: &crate::ChunkStates) -> ChunkStates {
        ChunkStates(states.iter().map(|(&[x, y], &is_edited)| (x, y, is_edited)).collect())
    }

    fn unpack(self) -> crate::ChunkStates {
        self.0.into_iter().map(|(x, y, is_edited)| ([x, y], is_edited)).collect()
    }
}

/// What each distance field leads to. It is measured again when it is first read.
#[derive(Default, Deserialize, Serialize)]
pub(super) struct Fields(Vec<(FieldName, Goals)>);

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum FieldName {
    Bytes(Vec<u8>),
    Number(i64),
}

impl Fields {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl SavedForm for Fields {
    type Model = rules::Fields;

    fn pack(fields: &rules::Fields) -> Fields {
        let name = |name| match name {
            rules::FieldName::Text(text) => FieldName::Bytes(text.into()),
            rules::FieldName::Number(number) => FieldName::Number(number),
        };
        Fields(fields.all().into_iter().map(|(own, goals)| (name(own), Goals::pack(&goals))).collect())
    }

    fn unpack(self) -> rules::Fields {
        let mut fields = rules::Fields::default();
        for (name, goals) in self.0 {
            match name {
                FieldName::Bytes(text) => fields.insert(rules::FieldName::Text(&text), goals.unpack()),
                FieldName::Number(number) => fields.insert(rules::FieldName::Number(number), goals.unpack()),
            }
        }
        fields
    }
}

/// Pairs, since a JSON object need not keep its order.
#[derive(Deserialize, Serialize)]
pub(super) struct Properties(Vec<(String, Property)>);

impl SavedForm for Properties {
    type Model = crate::Properties;

    fn pack(properties: &crate::Properties) -> Properties {
        Properties(properties.iter().map(|(name, property)| (name.clone(), Property::pack(property))).collect())
    }

    fn unpack(self) -> crate::Properties {
        self.0.into_iter().map(SavedForm::unpack).collect()
    }
}

#[derive(Deserialize, Serialize)]
pub(super) struct Kinds {
    default_form: Form,
    tiles: BTreeMap<u32, Kind>,
}

impl SavedForm for Kinds {
    type Model = rules::Kinds;

    fn pack(kinds: &rules::Kinds) -> Kinds {
        Kinds { default_form: Form::pack(&kinds.default_form()), tiles: SavedForm::pack(&kinds.said().collect()) }
    }

    fn unpack(self) -> rules::Kinds {
        let mut kinds = rules::Kinds::default();
        kinds.set_default_form(self.default_form.unpack());
        self.tiles.into_iter().for_each(|(id, kind)| kinds.set_kind(id, kind.unpack()));
        kinds
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn opaque() -> f64 {
    1.0
}

fn is_opaque(opacity: &f64) -> bool {
    *opacity == opaque()
}

fn normal() -> Mode {
    Mode::Normal
}

fn is_normal(mode: &Mode) -> bool {
    matches!(mode, Mode::Normal)
}

fn stretched() -> Fit {
    Fit::Stretched
}

fn is_stretched(fit: &Fit) -> bool {
    matches!(fit, Fit::Stretched)
}
