//! Values as designers' files and plain JSON have them.
//!
//! Numbers fit by the rules of saves, and fields get their defaults through the same [`Loading`]. But a file's value is
//! built as it is read, without a snapshot, which would cost several times the parsing.

mod names;
mod read;
mod write;

use chasm_data::text::line_at;
use chasm_data::{Format, Json, Problem, Sheet, TomlDocument};
use chasm_types::{Slot, Type, TypeKind, Types};
pub(crate) use read::Gap;
use read::{Failure, read};
pub(crate) use write::to_json;

use super::Loading;
use super::restore::blank;
use crate::{Runtime, Stop};

/// What a file is to be read as.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub ty: Type,
    /// The rising numbers of the fields whose default or zero the program has to make.
    pub made_by_code: &'a [Slot],
}

impl Target<'_> {
    /// With a sentence on each name that was probably meant for a field. A sentence or a fault starts with `file`.
    pub fn load(
        self,
        runtime: &mut Runtime,
        (file, format): (&str, Format),
        text: &str,
    ) -> Result<(Loading, Vec<String>), Stop> {
        let mut attempt = || match format {
            Format::Json => read(self, runtime, Json::new(text)),
            Format::Toml => read(self, runtime, TomlDocument::parse(text)?.reader()),
            Format::Sheet(separator) => {
                let sheet = Sheet::new(text, separator, columns(&runtime.types, self.ty, file)?.as_deref())?;
                read(self, runtime, sheet)
            }
        };
        let line = |problem: &Problem| format!("{file}: line {}", line_at(text, problem.offset));
        match attempt() {
            Ok((loading, doubts)) => {
                Ok((loading, doubts.iter().map(|doubt| format!("{}: {}", line(doubt), doubt.cause)).collect()))
            }
            Err(Failure::Stop(stop)) => Err(stop),
            Err(Failure::Misfit(misfit)) => {
                let (line, cause) = (line(&misfit.problem), &misfit.problem.cause);
                let field = misfit.field().map_or(String::new(), |field| format!(", field `{field}`"));
                Err(Stop::fault(format!("cannot load {line}{field}: {cause}")))
            }
        }
    }

    /// The type is an optional, which is `nil` if the text is not JSON that fits.
    pub fn parse_json(self, runtime: &mut Runtime, text: &[u8]) -> Result<Loading, Stop> {
        let text = str::from_utf8(text).unwrap_or_default();
        match read(self, runtime, Json::new(text.trim_start_matches('\u{feff}'))) {
            Ok((loading, _)) => Ok(loading),
            Err(Failure::Stop(stop)) => Err(stop),
            Err(Failure::Misfit(_)) => {
                let mut nil = Vec::new();
                blank(runtime, self.ty, &mut nil)?;
                Ok(Loading::with_gaps(self.ty, nil, Vec::new(), Vec::new()))
            }
        }
    }
}

/// The fields of a sheet's rows, or none if those are maps.
fn columns<'a>(types: &'a Types, ty: Type, file: &str) -> Result<Option<Vec<&'a str>>, Stop> {
    let present = |ty| types.as_optional(ty).unwrap_or(ty);
    let row = if let TypeKind::Array(row) = *types.kind(present(ty)) { present(row) } else { Type::VOID };
    match types.as_struct(types.body(row)) {
        Some(definition) => Ok(Some(definition.fields.iter().map(|field| field.name.as_str()).collect())),
        None if types.is_map(row) => Ok(None),
        None => Err(Stop::fault(format!(
            "cannot load {file}: its rows fill an array of structs, classes or maps, and not `{}`",
            types.name(ty)
        ))),
    }
}

/// Whether a map with such keys is an object. Any other is a list of pairs, as in a save.
fn is_name(types: &Types, key: Type) -> bool {
    matches!(key, Type::STRING | Type::ATOM | Type::INT | Type::FLOAT | Type::BOOL) || types.is_plain_enum(key)
}
