//! The ways in which something can be called.

use std::ops::Range;

use chasm_check::index::{Meaning, Symbol};
use chasm_reference::{Receiver, Reference};
use chasm_syntax::FileId;
use chasm_types::{AtomSet, Signature, Type, TypeKind};

use crate::{Analysis, Draft};

/// One way to call a function, a method or a variant.
#[derive(Debug)]
pub struct Form {
    /// Such as `lerp(a :: float, b :: float, t :: float) :: float`.
    pub text: String,
    /// Where each parameter is in the text.
    pub parameters: Vec<Range<usize>>,
    pub documentation: String,
    /// For each parameter of a builtin, the atoms that it takes.
    pub(crate) atom_sets: Vec<Option<&'static AtomSet>>,
}

/// The call that is being typed.
#[derive(Debug)]
pub struct CallHelp {
    pub forms: Vec<Form>,
    /// The first of the forms that has room for the cursor's argument.
    pub likely_form: usize,
    /// The position of the parameter that the cursor's argument is for.
    pub parameter: usize,
}

impl Analysis {
    /// For the analysis of a program in which `file` is the draft's text.
    pub fn call_help(&self, draft: &Draft, file: FileId) -> Option<CallHelp> {
        let call = draft.call?;
        let callee = self.reference_at(file, call.name_start)?;
        let (forms, parameter) = (self.forms(&callee.symbol), callee.leading_arguments + call.argument);
        let likely_form = forms.iter().position(|form| form.parameters.len() > parameter);
        (!forms.is_empty()).then(|| CallHelp { likely_form: likely_form.unwrap_or(forms.len() - 1), forms, parameter })
    }

    /// Empty for what cannot be called. A method's forms leave its receiver out.
    pub(crate) fn forms(&self, symbol: &Symbol) -> Vec<Form> {
        let (name, types) = (symbol.name.as_str(), &self.index.types);
        match symbol.meaning {
            Meaning::Function => {
                let function = symbol.definition.and_then(|definition| self.index.functions.get(&definition));
                let form = function.map(|function| {
                    let parameters = function.parameters.iter().map(|(name, ty)| typed(name, &types.name(*ty)));
                    Form::new(name, parameters, &types.name(function.result), self.comment(symbol))
                });
                form.into_iter().collect()
            }
            Meaning::Builtin => {
                let generic = Reference::language().function(name).into_iter().flat_map(|entry| &entry.forms);
                let generic = generic.map(|form| {
                    let (parameters, result) = form.parameters_and_result();
                    Form::new(name, parameters.iter(), result.unwrap_or("void"), form.text.clone())
                });
                self.index.overloads(name).map(|builtin| self.builtin_form(name, builtin, 0)).chain(generic).collect()
            }
            Meaning::Method(_, Some(prefix)) => {
                let builtin_name = [prefix, name].concat();
                self.index.overloads(&builtin_name).map(|builtin| self.builtin_form(name, builtin, 1)).collect()
            }
            Meaning::Method(owner, None) => {
                let receiver = if let TypeKind::Map(..) = types.kind(owner) { Receiver::Map } else { Receiver::Array };
                let text = Reference::language().method(receiver, name).map(|entry| entry.forms[0].text.clone());
                let form = self.index.container_method(owner, name).map(|(parameters, result)| {
                    Form::new(
                        name,
                        parameters.iter().map(|(name, ty)| typed(name, ty)),
                        &result,
                        text.unwrap_or_default(),
                    )
                });
                form.into_iter().collect()
            }
            Meaning::Variant(owner, position) => {
                let payload = types.as_enum(owner).map(|definition| &definition.variants[position].payload);
                let form = payload.filter(|payload| !payload.is_empty()).map(|payload| {
                    let name = format!("{}.{name}", types.name(owner));
                    Form::new(&name, payload.iter().map(|&ty| types.name(ty)), "void", self.comment(symbol))
                });
                form.into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// The result of a call, if it does not depend on the arguments.
    pub(crate) fn result(&self, symbol: &Symbol) -> Option<Type> {
        match symbol.meaning {
            Meaning::Function => Some(self.index.functions.get(&symbol.definition?)?.result),
            Meaning::Builtin => Some(self.index.types.declared(self.index.overloads(&symbol.name).next()?.result)),
            _ => None,
        }
    }

    fn builtin_form(&self, name: &str, builtin: &Signature, hidden: usize) -> Form {
        let parameters = || builtin.parameters().skip(hidden);
        let result = self.index.types.name(self.index.types.declared(builtin.result));
        let form = Form::new(name, parameters(), &result, crate::description::unindented(builtin.documentation));
        Form { atom_sets: parameters().map(|parameter| parameter.atom_set()).collect(), ..form }
    }
}

impl Form {
    fn new(name: &str, parameters: impl Iterator<Item: ToString>, result: &str, documentation: String) -> Form {
        let (mut text, mut places) = (format!("{name}("), Vec::new());
        for parameter in parameters {
            text += if places.is_empty() { "" } else { ", " };
            let start = text.len();
            text += &parameter.to_string();
            places.push(start..text.len());
        }
        text.push(')');
        let text = if ["void", "_"].contains(&result) { text } else { typed(&text, result) };
        Form { text, parameters: places, documentation, atom_sets: Vec::new() }
    }
}

pub(crate) fn typed(name: &str, ty: &str) -> String {
    format!("{name} :: {ty}")
}
