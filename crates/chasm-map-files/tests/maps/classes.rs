use chasm_tilemap::rules::Form;
use chasm_tilemap::{Properties, Property, find_property};

use super::*;

const PROJECT: (&str, &str) = (
    "game.tiled-project",
    r#"{"propertyTypes":[
    {"type":"class","name":"Foe","useAs":["object","map","layer","tileset"],"members":[
        {"name":"hp","type":"int","value":40},{"name":"speed","type":"int","value":1},
        {"name":"arms","type":"class","propertyType":"Arms","value":{"reach":5,"art":"art/claw.png"}}]},
    {"type":"class","name":"Arms","members":[
        {"name":"reach","type":"int","value":1},{"name":"damage","type":"int","value":2},
        {"name":"art","type":"file","value":""},{"name":"sound","type":"file","value":"hit.wav"},
        {"name":"spare","type":"class","propertyType":"Arms","value":{}}]},
    {"type":"class","name":"Grass","useAs":["tile","object"],"members":[
        {"name":"solid","type":"bool","value":false},{"name":"hp","type":"int","value":1}]},
    {"type":"enum","name":"Foe","values":["a"]}]}"#,
);

fn in_folder(attributes: &str, body: &str) -> String {
    tmx(attributes, body).replace("tiles.png", "../../tiles.png")
}

#[track_caller]
fn check(properties: &Properties, expected: &str) {
    for (path, value) in expected.split(' ').map(|pair| pair.split_once('=').unwrap()) {
        let value = Some(value).filter(|value| !value.is_empty());
        let value = value.map(|value| value.parse().map_or(Property::File(value.into()), Property::Int));
        assert_eq!(find_property(properties, path).as_deref(), value.as_ref(), "{path}");
    }
}

#[test]
fn everything_with_a_class_has_its_defaults() {
    let body = r#"<objectgroup class="Foe"><object type="Foe"/><object type="Arms"/><object class="Foe"><properties>
        <property name="hp" type="int" value="7"/><property name="arms" type="class" propertytype="Arms"><properties>
        <property name="damage" type="int" value="9"/></properties></property></properties></object></objectgroup>"#;
    let text = in_folder("class='Foe'", body).replace("name=\"t\"", "class='Foe'");
    let map = try_load(&[("maps/caves/a.tmx", &*text), PROJECT]).unwrap();
    for properties in
        [&map.properties, &map.layers[0].properties, &map.tilesets[0].properties, &objects(&map, 0)[0].properties]
    {
        check(
            properties,
            "hp=40 arms.reach=5 arms.damage=2 arms.art=art/claw.png arms.sound=hit.wav arms.spare.reach=",
        );
    }
    check(&objects(&map, 0)[1].properties, "reach=");
    check(&objects(&map, 0)[2].properties, "hp=7 speed=1 arms.reach=5 arms.damage=9");
}

#[test]
fn a_tiles_own_properties_come_before_a_class_and_its_class_gives_its_kind() {
    let tile = "<tile id='0' type='Grass'><properties><property name='speed' type='int' value='3'/></properties></tile></tileset>";
    let text =
        tmx("", "<objectgroup><object gid='1'/><object gid='1' type='Foe'/></objectgroup>").replace("</tileset>", tile);
    let map = try_load(&[("a.tmx", &*text), PROJECT]).unwrap();
    check(&objects(&map, 0)[0].properties, "hp=1 speed=3");
    check(&objects(&map, 0)[1].properties, "hp=40 speed=3");
    assert_eq!(map.rules.kinds.form(1), Form::Passable);
}

#[test]
fn file_members_lead_from_their_own_file_and_survive_saving() {
    let json = r#"{"width":1,"height":1,"tilewidth":8,"tileheight":8,"properties":[{"name":"foe","type":"list","value":[
        {"type":"class","propertytype":"Arms","value":{"art":"a.png","spare":{"art":"../b.png"}}}]}]}"#;
    let project = ("maps/game.tiled-project", PROJECT.1);
    let map = try_load(&[("maps/a.tmj", json), project]).unwrap();
    for map in [&map, &saved_with(&map, &[project]).1] {
        check(&map.properties, "foe.0.art=maps/a.png foe.0.spare.art=b.png foe.0.sound=maps/hit.wav chasm_project=");
    }
    let member =
        |name, inside| format!("<properties><property name='{name}' type='class'>{inside}</property></properties>");
    let xml = member("a", &*member("b", "<properties><property name='c' type='file' value='c.png'/></properties>"));
    let mut map = try_load(&[("maps/caves/a.tmx", in_folder("", &xml))]).unwrap();
    check(&saved_with(&saved_with(&map, &[]).1, &[]).1.properties, "a.b.c=maps/caves/c.png");
    map.document = None;
    check(&saved_with(&map, &[]).1.properties, "a.b.c=maps/caves/c.png");
}

#[test]
fn the_project_is_the_nearest_and_is_read_only_for_a_class() {
    let with = |attributes, projects: &[(&str, &str)]| {
        try_load(&[&[("maps/caves/a.tmx", &*in_folder(attributes, ""))], projects].concat())
    };
    let broken = ("maps/b.tiled-project", "{");
    assert!(with("", &[broken]).is_ok());
    assert!(with("class='Foe'", &[broken, PROJECT]).unwrap_err().contains("project maps/b.tiled-project: line 1"));
    let own = PROJECT.1.replacen('{', r#"{"folders":["maps"],"#, 1);
    let map = with("class='Foe'", &[("a.tiled-project", r#"{"folders":["other"]}"#), ("b.tiled-project", &own)]);
    check(&map.unwrap().properties, "hp=40");
}

#[test]
fn the_object_types_of_older_projects_are_classes() {
    let xml =
        "<objecttypes><objecttype name='Foe'><property name='hp' type='int' default='12'/></objecttype></objecttypes>";
    for types in [xml, r#"[{"name":"Foe","properties":[{"name":"hp","type":"int","value":12}]}]"#] {
        let text = tmx("", "<objectgroup><object type='Foe'/></objectgroup>");
        let map =
            try_load(&[("a.tmx", &*text), ("a.tiled-project", r#"{"objectTypesFile":"types"}"#), ("types", types)]);
        check(&objects(&map.unwrap(), 0)[0].properties, "hp=12");
    }
}

#[test]
fn classes_that_nest_too_deeply_are_refused() {
    let class = |number: u32| {
        let member = format!(r#"{{"name":"m","type":"class","propertyType":"{}"}}"#, number + 1);
        format!(r#"{{"type":"class","name":"{number}","useAs":["map","property"],"members":[{member}]}}"#)
    };
    let project = format!(r#"{{"propertyTypes":[{}]}}"#, (0..5000).map(class).collect::<Vec<_>>().join(","));
    let error = try_load(&[("a.tmx", tmx("class='0'", "")), ("a.tiled-project", project)]).unwrap_err();
    assert!(error.ends_with("deeper than the limit of 20"), "{error}");
}
