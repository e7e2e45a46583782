//! Between the model and its saved form, for the types that forms are made of.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub(super) trait SavedForm {
    type Model;
    fn pack(model: &Self::Model) -> Self;
    fn unpack(self) -> Self::Model;
}

/// Declares the saved form of a struct. Each of the model's fields is either listed, or `unsaved` and so its default.
macro_rules! saved_structs {
    ($(
        struct $name:ident for $model:ty { $($(#[$attribute:meta])* $field:ident: $form:ty,)* }
        $(unsaved { $($unsaved:ident),* })?
    )*) => {$(
        #[derive(Deserialize, Serialize)]
        pub(super) struct $name { $($(#[$attribute])* $field: $form,)* }

        impl SavedForm for $name {
            type Model = $model;

            fn pack(model: &$model) -> $name {
                $name { $($field: SavedForm::pack(&model.$field),)* }
            }

            fn unpack(self) -> $model {
                Self::Model { $($field: self.$field.unpack(),)* $($($unsaved: Default::default(),)*)? }
            }
        }
    )*};
}

/// Declares the saved form of an enum.
macro_rules! saved_enums {
    ($(
        enum $name:ident for $model:ty {$(
            $variant:ident $(($value:ident: $value_form:ty))? $({ $($(#[$attribute:meta])* $field:ident: $form:ty,)* })?,
        )*}
    )*) => {$(
        #[derive(Deserialize, Serialize)]
        #[serde(rename_all = "snake_case")]
        pub(super) enum $name { $($variant $(($value_form))? $({ $($(#[$attribute])* $field: $form,)* })?,)* }

        impl SavedForm for $name {
            type Model = $model;

            fn pack(model: &$model) -> $name {
                type Model = $model;
                match model {$(
                    Model::$variant $(($value))? $({ $($field,)* })? =>
                        $name::$variant $((SavedForm::pack($value)))? $({ $($field: SavedForm::pack($field),)* })?,
                )*}
            }

            fn unpack(self) -> $model {
                type Model = $model;
                match self {$(
                    $name::$variant $(($value))? $({ $($field,)* })? =>
                        Model::$variant $(($value.unpack()))? $({ $($field: $field.unpack(),)* })?,
                )*}
            }
        }
    )*};
}

pub(super) use {saved_enums, saved_structs};

macro_rules! saved_as_they_are {
    ($($plain:ty),*) => {$(
        impl SavedForm for $plain {
            type Model = $plain;

            fn pack(model: &$plain) -> $plain {
                model.to_owned()
            }

            fn unpack(self) -> $plain {
                self
            }
        }
    )*};
}

saved_as_they_are!(bool, u8, u32, usize, i32, i64, f32, f64, String, PathBuf);

impl<T: SavedForm> SavedForm for Option<T> {
    type Model = Option<T::Model>;

    fn pack(model: &Self::Model) -> Self {
        model.as_ref().map(T::pack)
    }

    fn unpack(self) -> Self::Model {
        self.map(T::unpack)
    }
}

impl<A: SavedForm, B: SavedForm> SavedForm for (A, B) {
    type Model = (A::Model, B::Model);

    fn pack((first, second): &Self::Model) -> Self {
        (A::pack(first), B::pack(second))
    }

    fn unpack(self) -> Self::Model {
        (self.0.unpack(), self.1.unpack())
    }
}

impl<T: SavedForm, const COUNT: usize> SavedForm for [T; COUNT] {
    type Model = [T::Model; COUNT];

    fn pack(model: &Self::Model) -> Self {
        model.each_ref().map(T::pack)
    }

    fn unpack(self) -> Self::Model {
        self.map(T::unpack)
    }
}

impl<T: SavedForm> SavedForm for Vec<T> {
    type Model = Vec<T::Model>;

    fn pack(model: &Self::Model) -> Self {
        model.iter().map(T::pack).collect()
    }

    fn unpack(self) -> Self::Model {
        self.into_iter().map(T::unpack).collect()
    }
}

impl<T: SavedForm> SavedForm for Box<[T]> {
    type Model = Arc<[T::Model]>;

    fn pack(model: &Self::Model) -> Self {
        model.iter().map(T::pack).collect()
    }

    fn unpack(self) -> Self::Model {
        self.into_iter().map(T::unpack).collect()
    }
}

impl<T: SavedForm> SavedForm for BTreeMap<u32, T> {
    type Model = BTreeMap<u32, T::Model>;

    fn pack(model: &Self::Model) -> Self {
        model.iter().map(|(&id, item)| (id, T::pack(item))).collect()
    }

    fn unpack(self) -> Self::Model {
        self.into_iter().map(|(id, item)| (id, item.unpack())).collect()
    }
}

/// Is written as what it holds.
#[derive(Deserialize, Serialize)]
pub struct Boxed<T>(T);

impl<T: SavedForm> SavedForm for Boxed<T> {
    type Model = Box<T::Model>;

    fn pack(model: &Self::Model) -> Self {
        Boxed(T::pack(model))
    }

    fn unpack(self) -> Self::Model {
        Box::new(self.0.unpack())
    }
}

pub struct Base64(Arc<[u8]>);

impl SavedForm for Base64 {
    type Model = Arc<[u8]>;

    fn pack(model: &Self::Model) -> Self {
        Base64(model.clone())
    }

    fn unpack(self) -> Self::Model {
        self.0
    }
}

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        STANDARD.encode(&self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Base64, D::Error> {
        STANDARD.decode(String::deserialize(deserializer)?).map(|bytes| Base64(bytes.into())).map_err(de::Error::custom)
    }
}
