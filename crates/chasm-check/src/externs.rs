//! `extern fn`: calls to the host's own functions.

use chasm_syntax::tree::Extern;
use chasm_syntax::{Code, Diagnostic};
use chasm_types::{Declared, Routine, Type, TypeKind};

use crate::Checker;
use crate::arguments::Site;
use crate::conversions::Expected;
use crate::names::ItemId;
use crate::typed::{Expression, Kind};

impl<'a> Checker<'a> {
    pub(crate) fn call_extern(&mut self, item: ItemId, external: &'a Extern, site: Site<'a>) -> Expression {
        let bound = external.alias.as_ref().unwrap_or(&external.name).text.as_str();
        if let Some(index) = self.externs.iter().rposition(|signature| signature.name == bound) {
            return self.call_host(index, item, external, site);
        }
        if self.is_builtin(bound) {
            return self.call_builtin(bound, site);
        }
        self.check_in_vain(site.arguments);
        let help = self.suggest(bound, self.externs.iter().map(|signature| signature.name.as_str()));
        // The name to change is the declaration's, so no remedy applies here.
        let help = help.map(|help| help.text);
        let error = Diagnostic::new(
            Code::UnknownFunction,
            format!("the host has no function `{bound}`"),
            site.name.span,
            "called here",
        );
        self.fail(
            error
                .label(external.name.span, "declared here")
                .help(help.unwrap_or("write it in Chasm with `def`, or use a builtin".into())),
        )
    }

    /// The parameters' and the result's.
    pub(crate) fn extern_types(&mut self, item: ItemId, external: &Extern) -> (Vec<Type>, Type) {
        self.within(item, &[], |this| {
            let parameters = external.parameters.iter().map(|(_, written)| this.value_type(written)).collect();
            (parameters, external.result.as_ref().map_or(Type::VOID, |written| this.result_type(written)))
        })
    }

    fn call_host(&mut self, index: usize, item: ItemId, external: &'a Extern, site: Site<'a>) -> Expression {
        let (signature, span) = (self.externs[index], site.span);
        let (parameters, result) = self.extern_types(item, external);
        let pairs = signature.parameters.iter().zip(&parameters).chain([(&signature.result, &result)]);
        let mut agrees = signature.parameters.len() == parameters.len();
        pairs.for_each(|(&declared, &ty)| agrees &= ty == Type::UNKNOWN || self.types.adopt(declared, ty));
        if !agrees {
            let shown: Vec<String> = signature.parameters.iter().map(Declared::to_string).collect();
            let title = format!("the host's `{}` has other types", signature.name);
            let error = Diagnostic::new(Code::TypeMismatch, title, external.name.span, "declared here");
            self.report(error.help(format!("it takes `({})` and gives `{}`", shown.join(", "), signature.result)));
        }
        let written = parameters.iter().zip(&external.parameters);
        let expected: Vec<Expected> = written
            .map(|(&ty, (_, written))| Expected {
                atoms: self.atoms_in(written),
                ..Expected::because(ty, written.span, "the parameter")
            })
            .collect();
        let arguments = self.positional(site, &expected, Some(external.name.span));
        let kind = arguments.map_or(Kind::Error, |mut arguments| {
            arguments.push(Expression::int(index as i64, span));
            Kind::Routine(Routine::CallHost, self.types.intern(TypeKind::Tuple(parameters)), arguments)
        });
        Expression::new(kind, result, span)
    }
}
