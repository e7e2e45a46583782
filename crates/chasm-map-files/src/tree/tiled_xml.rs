//! Turns Tiled's XML into the tree that its JSON has, so that one reader serves both.

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use smol_str::SmolStr;

use super::value::{Field, FromValue, Value};
use crate::error::{Outcome, Within, quoted};
use crate::limits::{Budget, MAX_DEPTH};
use crate::pictures;

/// A field of a class property that says which members are files, as `{"art": true, "door": {"sound": true}}`. Tiled's
/// JSON leaves that to the project's file.
pub const FILE_MEMBERS: &str = "chasmfiles";

/// The root's name becomes its `type`.
pub fn parse_xml(text: &str, budget: &mut Budget) -> Outcome<Value> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    build(&mut reader, budget).within(|| {
        let before = text.bytes().take(reader.buffer_position() as usize);
        format!("line {}", before.filter(|&byte| byte == b'\n').count() + 1)
    })
}

struct Element {
    name: SmolStr,
    node: Value,
    text: String,
    /// The ids of its `<tile>` children, in the oldest encoding.
    cells: Vec<u32>,
}

fn build(reader: &mut quick_xml::Reader<&[u8]>, budget: &mut Budget) -> Outcome<Value> {
    let mut open: Vec<Element> = Vec::new();
    loop {
        match (reader.read_event().map_err(bad_xml)?, open.last_mut()) {
            (Event::Start(tag), _) => {
                if open.len() == MAX_DEPTH {
                    return Err(format!("elements are nested deeper than the limit of {MAX_DEPTH}"));
                }
                open.push(start(&tag)?);
            }
            (Event::End(_), _) => {
                let mut element = open.pop().ok_or("an element ends that never began")?;
                match open.last_mut() {
                    Some(parent) if element.name == "tile" && matches!(&*parent.name, "data" | "chunk") => {
                        parent.cells.push(element.node.or("gid", 0)?);
                    }
                    Some(parent) => {
                        budget.spend((element.node.fields().len() + 4) * size_of::<Field>())?;
                        attach(element, parent, budget)?;
                    }
                    None => {
                        element.node.set("type", Value::Text(element.name));
                        return Ok(element.node);
                    }
                }
            }
            (Event::Text(text), Some(element)) => element.text += &text.xml10_content(),
            (Event::CData(text), Some(element)) => element.text += &text.xml10_content(),
            // Only the standard entities are known, so none can multiply.
            (Event::GeneralRef(name), Some(element)) => {
                let reference = format!("&{};", &*name);
                element.text += &quick_xml::escape::unescape(&reference).map_err(bad_xml)?;
            }
            (Event::Eof, _) => return Err("the file is cut short".into()),
            _ => {}
        }
    }
}

fn bad_xml(error: impl std::error::Error) -> String {
    let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    format!("bad XML: {cause:.200}")
}

fn start(tag: &BytesStart) -> Outcome<Element> {
    let mut fields = Vec::new();
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(bad_xml)?;
        let key = SmolStr::new(attribute.key.as_ref());
        let value = typed(&key, &attribute.normalized_value(XmlVersion::Implicit1_0).map_err(bad_xml)?);
        fields.push((key, value));
        if fields.len() > 100 {
            return Err("an element has more than the limit of 100 attributes".into());
        }
    }
    let name = SmolStr::new(tag.name().as_ref());
    Ok(Element { name, node: Value::Node(fields), text: String::new(), cells: Vec::new() })
}

/// An attribute, with the type that JSON gives it.
fn typed(key: &str, text: &str) -> Value {
    match key {
        "name" | "type" | "class" | "source" | "template" | "value" | "default" | "propertytype" | "version"
        | "tiledversion" | "trans" | "color" | "tintcolor" | "backgroundcolor" | "fontfamily" | "points" | "target" => {
            Value::text(text)
        }
        "visible"
        | "infinite"
        | "locked"
        | "repeatx"
        | "repeaty"
        | "wrap"
        | "bold"
        | "italic"
        | "underline"
        | "strikeout"
        | "kerning"
        | "hflip"
        | "vflip"
        | "rotate"
        | "preferuntransformed" => Value::Bool(!matches!(text, "0" | "false")),
        "terrain" | "wangid" if text.contains(',') => {
            Value::List(text.splitn(8, ',').map(|part| Value::Int(part.parse().unwrap_or(-1))).collect())
        }
        _ => number(text),
    }
}

/// What is not a number stays text, for the reader to complain of.
fn number(text: &str) -> Value {
    text.parse().map(Value::Int).unwrap_or_else(|_| {
        let text = Value::text(text);
        f64::from_value(&text).map_or(text, Value::Float)
    })
}

/// Puts a finished element where JSON has it.
fn attach(element: Element, parent: &mut Element, budget: &mut Budget) -> Outcome<()> {
    let Element { name, mut node, text, cells } = element;
    let target = &mut parent.node;
    match (&*parent.name, &*name) {
        ("template", "tileset" | "object") | ("tile", "objectgroup") => target.set(&name, node),
        (_, "layer" | "objectgroup" | "imagelayer" | "group") => {
            node.set("type", Value::text(if name == "layer" { "tilelayer" } else { &name }));
            target.push("layers", node);
        }
        (_, "tileset" | "tile" | "object" | "frame" | "terrain" | "wangset" | "wangtile" | "objecttype") => {
            target.push(&format!("{name}s"), node);
        }
        (_, "wangcolor") => target.push("colors", node),
        (_, "wangcornercolor") => target.push("cornercolors", node),
        (_, "wangedgecolor") => target.push("edgecolors", node),
        (_, "property" | "item") => target.push("properties", property(node, &text)),
        (_, "properties") => lift(&mut node, target, &[("properties", "properties")]),
        (_, "animation") => lift(&mut node, target, &[("frames", "animation")]),
        (_, "terraintypes") => lift(&mut node, target, &[("terrains", "terrains")]),
        (_, "wangsets") => lift(&mut node, target, &[("wangsets", "wangsets")]),
        ("image", "data") => target.set("source", Value::text(pictures::url(&text))),
        (_, "data" | "chunk") => {
            if !cells.is_empty() {
                node.set("data", Value::Cells(cells));
            } else if !text.trim_ascii().is_empty() {
                node.set("data", Value::text(text));
            } else if !node.has("chunks") {
                node.set("data", Value::List(Vec::new()));
            }
            match &*name {
                "chunk" => target.push("chunks", node),
                _ => lift(&mut node, target, &["data", "chunks", "encoding", "compression"].map(|key| (key, key))),
            }
        }
        (_, "image") => {
            if let Some(color) = node.get::<&str>("trans")? {
                target.set("transparentcolor", Value::text(format!("#{}", color.trim_start_matches('#'))));
            }
            lift(&mut node, target, &[("source", "image"), ("width", "imagewidth"), ("height", "imageheight")]);
        }
        (_, "ellipse" | "point" | "capsule") => target.set(&name, Value::Bool(true)),
        (_, "polygon" | "polyline") => target.set(&name, points(node.string("points")?, budget)?),
        (_, "text") => {
            node.set("text", Value::text(text));
            target.set("text", node);
        }
        (_, "tileoffset" | "grid" | "transformations" | "editorsettings" | "chunksize" | "export") => {
            target.set(&name, node);
        }
        _ => {}
    }
    Ok(())
}

/// Moves fields from a child to its parent, renaming them.
fn lift(child: &mut Value, parent: &mut Value, keys: &[(&str, &str)]) {
    for (from, to) in keys {
        if let Some(value) = child.remove(from) {
            parent.set(to, value);
        }
    }
}

fn property(mut node: Value, inner_text: &str) -> Value {
    let members = if let Some(Value::List(members)) = node.remove("properties") { members } else { Vec::new() };
    let file_mark = |member: &Value| {
        let mark = if member.says("type", "file") { Value::Bool(true) } else { member.field(FILE_MEMBERS)?.clone() };
        Some((member.string("name").ok()?.into(), mark))
    };
    node.set_unless(FILE_MEMBERS, Value::Node(members.iter().filter_map(file_mark).collect()), Value::Node(Vec::new()));
    // An object type's property has a default in place of a value.
    let text = node.or("default", inner_text).and_then(|text| node.or("value", text)).unwrap_or_default();
    let kind = SmolStr::new(node.or("type", "string").unwrap_or_default());
    let value = match &*kind {
        "int" | "object" => number(text),
        "float" => f64::from_value(&Value::text(text)).map_or(Value::text(text), Value::Float),
        "bool" => Value::Bool(matches!(text, "true" | "1")),
        "list" => Value::List(members),
        "class" => {
            let field = |mut member: Value| Some((member.string("name").ok()?.into(), member.remove("value")?));
            Value::Node(members.into_iter().filter_map(field).collect())
        }
        _ => Value::text(text),
    };
    node.set("type", Value::Text(kind));
    node.set("value", value);
    node
}

fn points(text: &str, budget: &mut Budget) -> Outcome<Value> {
    budget.spend(text.split_ascii_whitespace().count() * 3 * size_of::<Field>())?;
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',').ok_or_else(|| format!("the point {} is not x,y", quoted(pair)))?;
        Ok(Value::Node(vec![("x".into(), number(x)), ("y".into(), number(y))]))
    };
    text.split_ascii_whitespace().map(point).collect::<Outcome<_>>().map(Value::List)
}
