//! Finds a target's player in the cache, or has cargo build it from the sources that this command was made of.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use chasm_platform::files;

use super::sources;
use super::target::{Recipe, Target};
use super::toolchain::Toolchain;
use crate::tell;

/// Two commands with one version number may differ, so the sources count too.
const RELEASE: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("CHASM_FINGERPRINT"));

const PROFILE: &str = "player";

/// How many releases have their players kept.
const KEPT_RELEASES: usize = 4;

/// An error is a finished sentence.
pub fn player(target: Target) -> Result<PathBuf, String> {
    let recipe = target.recipe()?;
    let cache = files::user_cache_folder().map(|folder| folder.join("chasm"));
    let cache = cache.ok_or("this user has no cache folder for the player. Set XDG_CACHE_HOME to one")?;
    let cached = cache.join("players").join(RELEASE).join(recipe.triple).join(recipe.file);
    if cached.is_file() {
        return Ok(cached);
    }
    let cannot = |cause: String| format!("cannot build the player for {}: {cause}", target.name());
    let unwritable = |error| cannot(format!("cannot write to {}: {}", cache.display(), files::reworded(error)));
    let toolchain = Toolchain::find(recipe.triple, &cache).map_err(cannot)?;
    let _lock = lock(&cache).map_err(unwritable)?;
    if !cached.is_file() {
        let workspace = unchanged_sources().map_err(cannot)?;
        tell(&format!("chasm: building the player for {}. That takes some minutes, and is done once\n", target.name()));
        let built = build(&toolchain, &recipe, workspace, &cache.join("build")).map_err(cannot)?;
        unchanged_sources().map_err(cannot)?;
        keep(target, &built, &cached).map_err(unwritable)?;
        _ = forget_old_releases(&cache.join("players"));
    }
    Ok(cached)
}

fn lock(cache: &Path) -> io::Result<File> {
    let lock = fs::create_dir_all(cache).and_then(|()| File::create(cache.join("lock")))?;
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        tell("chasm: waiting for another `chasm build` to finish its player\n");
        lock.lock()?;
    }
    Ok(lock)
}

/// A player from other sources might refuse the program that this command has checked, or run it differently.
fn unchanged_sources() -> Result<&'static Path, String> {
    let workspace = Path::new(env!("CHASM_SOURCES"));
    let (folder, otherwise) = (workspace.display(), "or give a player with --runtime FILE");
    match sources::fingerprint(workspace) {
        Ok(fingerprint) if fingerprint == env!("CHASM_FINGERPRINT") => Ok(workspace),
        Ok(_) => Err(format!(
            "the sources in {folder} have changed since this chasm was built. Build or install chasm again, {otherwise}"
        )),
        Err(_) => Err(format!(
            "Chasm's sources are not in {folder}. Install chasm again from a checkout or with --git, {otherwise}"
        )),
    }
}

fn build(toolchain: &Toolchain, recipe: &Recipe, workspace: &Path, folder: &Path) -> Result<PathBuf, String> {
    let run = |command: &mut Command| {
        command.args(["--locked", "--target", recipe.triple, "--profile", PROFILE, "--target-dir"]).arg(folder);
        command.arg("--manifest-path").arg(workspace.join("Cargo.toml"));
        // The author's own flags, such as `target-cpu=native`, would not suit other machines.
        command.env("CARGO_ENCODED_RUSTFLAGS", compiler_flags(recipe).join("\x1f"));
        match command.stdin(Stdio::null()).stdout(io::stderr()).status() {
            Ok(status) if status.success() => Ok(()),
            Ok(_) => Err("cargo failed, as it says above".to_owned()),
            Err(error) => Err(format!("cannot run cargo: {error}")),
        }
    };
    // Cargo goes by the files' times, and would take what it built from another checkout to be up to date.
    run(toolchain.cargo().args(["clean", "--quiet", "--workspace"]))?;
    run(toolchain.cargo().args(["build", "--package", recipe.package]))?;
    Ok(folder.join(recipe.triple).join(PROFILE).join(recipe.file))
}

fn compiler_flags(recipe: &Recipe) -> Vec<String> {
    // The paths of the libraries' sources would give away the author's name.
    let home = std::env::home_dir().map(|home| format!("--remap-path-prefix={}=~", home.display()));
    // Without it, a player's Windows needs Microsoft's C runtime installed.
    let runtime = recipe.triple.ends_with("msvc").then(|| "-Ctarget-feature=+crt-static".into());
    // A player never unwinds, but Windows requires the tables.
    let tables = recipe.triple.contains("linux").then(|| "-Cforce-unwind-tables=no".into());
    home.into_iter().chain(runtime).chain(tables).collect()
}

/// In one step, since another command may be looking for it.
fn keep(target: Target, built: &Path, cached: &Path) -> io::Result<()> {
    let partial = cached.with_extension("partial");
    fs::create_dir_all(cached.with_file_name(""))?;
    match target {
        Target::Web => {
            let unpacker = fs::read(built.with_file_name("chasm-unpacker.wasm"))?;
            fs::write(&partial, chasm_web::packed(unpacker, &fs::read(built)?)?)?;
        }
        Target::Windows | Target::Linux => _ = fs::copy(built, &partial)?,
    }
    fs::rename(&partial, cached)
}

fn forget_old_releases(players: &Path) -> io::Result<()> {
    let mut others: Vec<_> = fs::read_dir(players)?.flatten().filter(|entry| entry.file_name() != RELEASE).collect();
    others.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|folder| folder.modified()).ok()));
    others.iter().skip(KEPT_RELEASES - 1).try_for_each(|entry| fs::remove_dir_all(entry.path()))
}
