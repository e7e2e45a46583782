//! The protocol's messages.

use std::io::{self, Write};

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// A response's body, or why there is none.
pub type Answer = Result<Value, String>;

#[derive(Deserialize)]
pub struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    arguments: Value,
}

impl Request {
    pub fn arguments<Arguments: DeserializeOwned>(&self) -> Result<Arguments, String> {
        let arguments = if self.arguments.is_null() { &json!({}) } else { &self.arguments };
        Arguments::deserialize(arguments)
            .map_err(|error| format!("the arguments of `{}` are wrong: {error}", self.command))
    }

    pub fn respond(&self, answer: Answer) {
        let mut response =
            json!({ "type": "response", "request_seq": self.seq, "command": self.command, "success": answer.is_ok() });
        match answer {
            Ok(Value::Null) => {}
            Ok(body) => response["body"] = body,
            Err(message) => (response["message"], response["body"]) = (message.into(), json!({})),
        }
        send(response);
    }
}

pub fn event(name: &str, body: Value) {
    send(json!({ "type": "event", "event": name, "body": body }));
}

pub fn output(category: &str, text: &str) {
    if !text.is_empty() {
        event("output", json!({ "category": category, "output": text }));
    }
}

fn send(mut message: Value) {
    static SENT: Mutex<u64> = Mutex::new(0);
    let mut sent = SENT.lock();
    *sent += 1;
    message["seq"] = (*sent).into();
    let (body, mut output) = (message.to_string(), io::stdout().lock());
    // If the editor has gone, its end of the input has too.
    _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush());
}
