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
    /// Those of the parameters, if a call can name them.
    pub(crate) names: Vec<String>,
    /// For each parameter, the atoms that it takes.
    pub(crate) atom_sets: Vec<Option<&'static AtomSet>>,
}

/// The call that is being typed.
#[derive(Debug)]
pub struct CallHelp {
    pub forms: Vec<Form>,
    /// The one that the arguments choose, or else the first that has a parameter for the cursor's argument.
    pub likely_form: usize,
    /// The position of the parameter that the cursor's argument is for.
    pub parameter: usize,
    /// How many parameters have been given by their position.
    pub(crate) unnamed: usize,
}

impl Analysis {
    /// For the analysis of a program in which `file` is the draft's text.
    pub fn call_help(&self, draft: &Draft, file: FileId) -> Option<CallHelp> {
        let call = draft.call.as_ref()?;
        let callee = self.reference_at(file, call.name_start)?;
        let overload = |&span| self.forms(&Symbol { definition: Some(span), ..callee.symbol.clone() });
        let forms = match &callee.overloads[..] {
            [] => self.forms(&callee.symbol),
            overloads => overloads.iter().flat_map(overload).collect(),
        };
        let position = callee.leading_arguments + call.unnamed;
        let parameter_in = |form: &Form| match (&call.current_name, &call.names[..]) {
            (Some(name), _) => form.names.iter().position(|own| own == name),
            (None, []) => Some(position).filter(|&position| position < form.parameters.len()),
            (None, given) => (position..form.names.len()).find(|&next| !given.contains(&form.names[next])),
        };
        let chosen = callee.overloads.iter().position(|&span| Some(span) == callee.symbol.definition);
        let mut likeliest_first = chosen.into_iter().chain(0..forms.len());
        let likely = likeliest_first.find_map(|form| Some((form, parameter_in(forms.get(form)?)?)));
        let last = forms.last()?.parameters.len();
        let (likely_form, parameter) = likely.unwrap_or((forms.len() - 1, position.max(last)));
        Some(CallHelp { forms, likely_form, parameter, unnamed: position })
    }

    /// Empty for what cannot be called. A method's forms leave its receiver out.
    pub(crate) fn forms(&self, symbol: &Symbol) -> Vec<Form> {
        let (name, types) = (symbol.name.as_str(), &self.index.types);
        match symbol.meaning {
            Meaning::Function => {
                let function = symbol.definition.and_then(|definition| self.index.functions.get(&definition));
                let form = function.zip(self.declaration(symbol)).map(|(function, written)| {
                    let (title, members) = ([name, &written.type_parameters].concat(), written.members.iter());
                    let (parameters, result) = (members.clone().map(|one| &one.text), written.result.as_deref());
                    let form = Form::new(&title, parameters, result.unwrap_or("void"), self.comment(symbol));
                    let names = members.filter(|_| !function.is_extern).map(|one| one.name.text.to_string()).collect();
                    Form { names, atom_sets: function.atom_sets.clone(), ..form }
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
            Meaning::Variant(owner, _) => {
                let payload = self.member(symbol).map(|variant| &variant.payload);
                let form = payload.filter(|payload| !payload.is_empty()).map(|payload| {
                    let name = format!("{}.{name}", self.bare_name(owner));
                    Form::new(&name, payload.iter(), "void", self.comment(symbol))
                });
                form.into_iter().collect()
            }
            Meaning::Variable(..) | Meaning::Attribute(_) | Meaning::Field(..) => {
                let held =
                    self.value_type(symbol).and_then(|ty| types.as_function(types.as_optional(ty).unwrap_or(ty)));
                let form = held.map(|(parameters, result)| {
                    Form::new(
                        name,
                        parameters.iter().map(|&ty| types.name(ty)),
                        &types.name(result),
                        self.comment(symbol),
                    )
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
        let names = parameters().map(|parameter| parameter.name.into()).collect();
        Form { names, atom_sets: parameters().map(|parameter| parameter.atom_set()).collect(), ..form }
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
        Form { text, parameters: places, documentation, names: Vec::new(), atom_sets: Vec::new() }
    }
}

pub(crate) fn typed(name: &str, ty: &str) -> String {
    format!("{name} :: {ty}")
}
