use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, NumberAny, NumberInt, Peek};

use crate::{Hint, Outcome, Problem, Reader, Value};

pub struct Json<'a> {
    text: &'a str,
    parser: Jiter<'a>,
    /// Of the latest value. For a key, the end of what came before it.
    start: usize,
}

impl<'a> Json<'a> {
    pub fn new(text: &'a str) -> Self {
        Json { text, parser: Jiter::new(text.as_bytes()), start: 0 }
    }

    #[inline(always)]
    fn peek(&mut self) -> Outcome<Peek> {
        let peek = self.parser.peek().map_err(|error| not_json(self.text, error))?;
        self.start = self.parser.current_index();
        Ok(peek)
    }

    #[inline(always)]
    fn number(&mut self, peek: Peek) -> Outcome<Value<'static>> {
        let float = match self.parser.known_number(peek) {
            Ok(NumberAny::Int(NumberInt::Int(int))) => return Ok(Value::Int(int)),
            Ok(number) => number.into(),
            // It may be a whole number that only a float holds.
            Err(_) => self.parser.known_float(peek).map_err(|error| not_json(self.text, error))?,
        };
        match f64::is_finite(float) {
            true => Ok(Value::Float(float)),
            false => Err(Problem::new(self.start, format!("{:.40} is too large a number", self.written()))),
        }
    }
}

impl Reader for Json<'_> {
    #[inline(always)]
    fn take_null(&mut self) -> Outcome<bool> {
        Ok(self.peek()? == Peek::Null && self.skip().map(|()| true)?)
    }

    #[inline(always)]
    fn value(&mut self, _: Hint) -> Outcome<Value<'_>> {
        let (peek, text) = (self.peek()?, self.text);
        let value = match peek {
            Peek::String => self.parser.known_str().map(Value::Text),
            Peek::Array => Ok(Value::List),
            Peek::Object => Ok(Value::Object),
            Peek::True | Peek::False => self.parser.known_bool(peek).map(Value::Bool),
            Peek::Null => self.parser.known_null().map(|()| Value::Null),
            _ => return self.number(peek),
        };
        value.map_err(|error| not_json(text, error))
    }

    fn skip(&mut self) -> Outcome<()> {
        self.parser.next_skip().map_err(|error| not_json(self.text, error))
    }

    #[inline(always)]
    fn has_element(&mut self, is_first: bool) -> Outcome<bool> {
        let next = if is_first { self.parser.known_array() } else { self.parser.array_step() };
        next.map(|next| next.is_some()).map_err(|error| not_json(self.text, error))
    }

    #[inline(always)]
    fn key(&mut self, is_first: bool) -> Outcome<Option<&str>> {
        self.start = self.parser.current_index() + usize::from(is_first);
        let key = if is_first { self.parser.known_object() } else { self.parser.next_key() };
        key.map_err(|error| not_json(self.text, error))
    }

    fn offset(&self) -> usize {
        let between = self.text.as_bytes()[self.start..].iter().take_while(|byte| b" \t\r\n,".contains(byte));
        self.start + between.count()
    }

    fn written(&self) -> &str {
        self.text.get(self.start..self.parser.current_index()).unwrap_or_default()
    }

    fn finish(&mut self) -> Outcome<()> {
        self.parser.finish().map_err(|error| not_json(self.text, error))
    }
}

#[cold]
fn not_json(text: &str, JiterError { error_type, index }: JiterError) -> Box<Problem> {
    let rest = text.get(index..).unwrap_or_default();
    let cause = match error_type {
        JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => {
            return Problem::new(index, format!("it nests deeper than the limit of {}", crate::MAX_DEPTH));
        }
        _ if text.trim().is_empty() => return Problem::new(0, "it is empty"),
        _ if rest.starts_with("//") || rest.starts_with("/*") => "JSON has no comments".into(),
        JiterErrorType::JsonError(JsonErrorType::InvalidNumber) if !rest.starts_with(char::is_numeric) => {
            "expected a value".into()
        }
        error => error.to_string().replace("EOF", "the text ends"),
    };
    let near: String = rest.chars().take_while(|letter| !letter.is_control()).take(20).collect();
    let near = if near.is_empty() { near } else { format!(", at `{near}`") };
    Problem::new(index, format!("this is not JSON: {cause}{near}"))
}
