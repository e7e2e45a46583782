//! A Rust program that leaves a turret's behaviour to a script. Run it with `cargo run -p chasm --example host`.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use chasm::{Error, Instance, Keep, Options, Settings, Sources};

chasm::records! {
    #[derive(Debug)]
    struct Foe { name: String, distance: f64 }
}

const TURRET: &str = r#"
extern fn fire(damage: int)

defstruct Foe do
  name     :: string
  distance :: float
end

@shots :: persistent = 0
@cooldown = 0.0
@foes :: []Foe = []

def nearest() :: Foe do
  @foes.sort_by(:distance)
  @foes[0]
end

def on_tick(dt :: float) do
  @cooldown -= dt
  if @cooldown <= 0.0 and nearest().distance < 50.0 do
    fire(3)
    @shots += 1
    @cooldown = 0.5
  end
end

def think_forever() do
  while true do end
end
"#;

fn main() -> Result<(), Error> {
    let dealt = Rc::new(Cell::new(0));
    let total = dealt.clone();
    let options = Options::default().function("fire", move |damage: i64| total.set(total.get() + damage));
    let limits = Settings { max_memory: 16 << 20, max_time: Some(Duration::from_millis(250)), ..Settings::default() };
    let mut turret = Instance::new(chasm::compile(Sources::from_text("turret.chasm", TURRET), &options)?, limits)?;

    fight(&mut turret)?;
    let target: Foe = turret.call("nearest", ())?;
    println!("{} shots dealt {} to the {}", turret.get::<i64>("@shots")?, dealt.get(), target.name);

    // The count of shots is persistent, so it survives.
    turret.reload(Sources::from_text("turret.chasm", &TURRET.replace("fire(3)", "fire(10)")), Keep::Persistent)?;
    fight(&mut turret)?;
    println!("after an upgrade, {} shots dealt {}", turret.get::<i64>("@shots")?, dealt.get());

    if let Err(error) = turret.call::<_, ()>("think_forever", ()) {
        println!("the host stays in charge: {error}");
    }
    Ok(())
}

fn fight(turret: &mut Instance) -> Result<(), Error> {
    let foes = vec![Foe { name: "ogre".into(), distance: 80.0 }, Foe { name: "bat".into(), distance: 20.0 }];
    turret.set("@foes", foes)?;
    Ok((0..120).try_for_each(|_| turret.tick(1.0 / 60.0))?)
}
